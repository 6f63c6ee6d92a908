package ui

import (
	"fmt"
	"slices"
	"strings"

	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
)

// footer holds the counter and the keys, or in their place a passing message.
func (m *model) footer() string {
	if m.flashed != "" {
		return " " + m.Theme.Warn.Render(m.flashed)
	}
	hints := m.footerHints()
	room := m.Width - 4
	if m.focus == stepsPane { // its keys matter more than the totals
		room -= theme.Width(m.fitting(room, hints))
	} else if len(hints) > 0 {
		room -= theme.Width(hints[0])
	}
	counter := m.fitting(room, m.counter())
	if theme.Width(counter) > room {
		counter = ""
	}
	return layout.Spread(" "+counter, m.fitting(m.Width-4-theme.Width(counter), hints)+" ", m.Width)
}

func (m *model) counter() []string {
	const cells = 5
	th, usage := m.Theme, m.timeline.Usage
	if usage.Context+usage.Input == 0 {
		return nil
	}
	context := th.Muted.Render("context " + counted(usage.Context, usage))
	if usage.Window > 0 {
		share := min(max(float64(usage.Context)/float64(usage.Window), 0), 1)
		style, full := th.Accent, int(share*cells+0.5)
		if share >= 0.8 {
			style = th.Warn
		}
		context += th.Muted.Render(" / "+short(usage.Window)+" ") +
			style.Render(strings.Repeat("▰", full)) + th.Border.Render(strings.Repeat("▱", cells-full))
	}
	input := "in " + counted(usage.Input, usage)
	if usage.Cached > 0 && usage.Input > 0 {
		input += fmt.Sprintf(" (%d%% cached)", 100*usage.Cached/usage.Input)
	}
	output := "out " + counted(usage.Output, usage)
	return []string{context, th.Muted.Render(input), th.Muted.Render(output), th.Muted.Render(cost(usage))}
}

// fitting joins as many of the parts as fit.
func (m *model) fitting(width int, parts []string) string {
	return m.Dotted(parts[:layout.Fitting(width, parts)]...)
}

// footerHints returns the keys of the pane in use; a dialog shows its own, and a review those that fit its edge.
func (m *model) footerHints() []string {
	tab := keys.Anywhere.Key(keys.NextPane)
	switch m.active() {
	case composerPane:
		if c := &m.completion; c.open() {
			arrows := keys.Composer.Key(keys.Up) + keys.Composer.Key(keys.Down)
			place := fmt.Sprintf("%d of %d", c.selected+1, len(c.choices))
			return []string{m.Hint(tab, "complete"), m.Hint(arrows, place), m.Hint(keys.Anywhere.Key(keys.Escape), "close")}
		}
		if m.question != nil {
			return m.Hints(keys.Composer)
		}
		return slices.Insert(m.Hints(keys.Composer), 1, m.Hints(keys.Anywhere)...)
	case stepsPane:
		if m.replay() {
			leave := []string{m.Hint(keys.Steps.Key(keys.Close), "quit"), m.Hint(tab, "chat")}
			return append(leave, m.Hints(keys.Steps, keys.Rewind)...)
		}
		return m.Hints(keys.Steps)
	case chatPane:
		return []string{m.Hint(keys.Details.Key(keys.Close), "quit"), m.Hint(tab, "steps")}
	case reviewPane:
		return append([]string{m.Hint(keys.Review.Key(keys.Help), "help")}, m.question.spareHints...)
	}
	return nil
}

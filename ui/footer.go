package ui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
)

const flashTime = 4 * time.Second

// footer is the bottom row. It holds the counter and the keys, or in their place a passing message.
type footer struct {
	*display
	flashed string
	flashes int
	expects keys.Action // the key that the message asks to press again
}

// flash shows a passing message.
func (f *footer) flash(text string) tea.Cmd {
	f.flashed, f.expects = oneLine(text), keys.None
	f.flashes++
	count := f.flashes
	return after(flashTime, func() tea.Cmd {
		if f.flashes == count {
			f.clear()
		}
		return nil
	})
}

// askAgain says what a second press of a key would do. That holds for as long as the message is in sight.
func (f *footer) askAgain(action keys.Action, does string) tea.Cmd {
	fade := f.flash("Press " + keys.Anywhere.Label(action) + " again to " + does)
	f.expects = action
	return fade
}

func (f *footer) clear() { f.flashed, f.expects = "", keys.None }

// view shows the keys of the active pane. With keysFirst it is the counter that gives way to them.
func (f *footer) view(active pane, keysFirst bool) string {
	if f.flashed != "" {
		return " " + f.Theme.Warn.Render(f.flashed)
	}
	var hints []string
	if p, ok := active.(hinter); ok {
		hints = p.hints()
	}
	room := f.Width - 4
	if keysFirst {
		room -= theme.Width(f.fitting(room, hints))
	} else if len(hints) > 0 {
		room -= theme.Width(hints[0])
	}
	counter := f.fitting(room, f.counter())
	if theme.Width(counter) > room {
		counter = ""
	}
	return layout.Spread(" "+counter, f.fitting(f.Width-4-theme.Width(counter), hints)+" ", f.Width)
}

func (f *footer) counter() []string {
	const cells = 5
	th, usage := f.Theme, f.timeline.Usage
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
	output := "out " + counted(usage.Output, usage)
	return []string{context, th.Muted.Render(tokensIn(usage)), th.Muted.Render(output), th.Muted.Render(cost(usage))}
}

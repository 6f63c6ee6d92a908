package ui

import (
	"fmt"
	"slices"

	"rein/ui/keys"
	"rein/ui/theme"
)

const dot = " · "

// dotted joins the parts that are not empty.
func (m *model) dotted(parts ...string) (text string) {
	for _, part := range parts {
		if text != "" && part != "" {
			text += m.theme.Muted.Render(dot)
		}
		text += part
	}
	return text
}

// fitting is dotted for as many of the parts as fit.
func (m *model) fitting(width int, parts ...string) string {
	return m.dotted(parts[:fit(width, parts)]...)
}

// fit counts the parts that have room when dotted; the first always has.
func fit(width int, parts []string) (count int) {
	for _, part := range parts {
		if width -= theme.Width(part); width < 0 && count > 0 {
			break
		}
		width -= theme.Width(dot)
		count++
	}
	return count
}

func (m *model) hint(key, does string) string {
	return m.theme.Accent.Render(key) + " " + m.theme.Muted.Render(does)
}

func (m *model) hints(scope keys.Scope, without ...keys.Action) (parts []string) {
	for _, binding := range keys.Hints(scope, without...) {
		parts = append(parts, m.hint(binding.Keys[0], binding.Hint))
	}
	return parts
}

// footerHints returns the keys of the pane in use; a dialog shows its own, and a review those that fit its edge.
func (m *model) footerHints() []string {
	switch m.scopes()[0] {
	case keys.Composer:
		hints := m.hints(keys.Composer)
		if c := &m.completion; c.open() {
			return []string{m.hint("tab", "complete"), m.hint("↑↓", fmt.Sprintf("%d of %d", c.selected+1, len(c.choices))), m.hint("esc", "close")}
		} else if m.question != nil {
			return hints
		}
		return slices.Insert(hints, 1, m.hints(keys.Anywhere)...)
	case keys.Steps:
		if m.replay() {
			return append([]string{m.hint("q", "quit"), m.hint("tab", "chat")}, m.hints(keys.Steps, keys.Rewind)...)
		}
		return m.hints(keys.Steps)
	case keys.Review:
		return append([]string{m.hint("?", "help")}, m.question.spareHints...)
	}
	if m.focus == chatPane && m.pager == nil && m.picker == nil {
		return []string{m.hint("q", "quit"), m.hint("tab", "steps")}
	}
	return nil
}

package layout

import (
	"slices"

	"rein/ui/keys"
	"rein/ui/theme"
)

// Dot stands between the parts of a row of hints or facts.
const Dot = " · "

// Hint draws a key, as the key table names it, and what it does.
func (s *Screen) Hint(key, does string) string {
	return s.Theme.Accent.Render(key) + " " + s.Theme.Muted.Render(does)
}

// Hints draws the standing hints of a scope, but for the given actions.
func (s *Screen) Hints(scope keys.Scope, without ...keys.Action) (hints []string) {
	for _, binding := range keys.Table {
		if binding.Scope == scope && binding.Hint != "" && !slices.Contains(without, binding.Action) {
			hints = append(hints, s.Hint(binding.Key(), binding.Hint))
		}
	}
	return hints
}

// Dotted joins the parts that are not empty.
func (s *Screen) Dotted(parts ...string) (text string) {
	for _, part := range parts {
		if text != "" && part != "" {
			text += s.Theme.Muted.Render(Dot)
		}
		text += part
	}
	return text
}

// Fitting counts the parts that have room when dotted; the first always has.
func Fitting(width int, parts []string) (count int) {
	for _, part := range parts {
		if width -= theme.Width(part); width < 0 && count > 0 {
			break
		}
		width -= theme.Width(Dot)
		count++
	}
	return count
}

package ui

import (
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
)

// welcome is the empty screen, which teaches the first things to try.
func welcome(e *env, width int) []string {
	if e.timeline.Begun || e.replay() {
		return nil
	}
	th := e.Theme
	lines := []string{""}
	if e.Height >= 22 {
		lines = append(lines, th.Accent.Render("┏━┓┏━╸╻┏┓╻"), th.Accent.Render("┣┳┛┣╸ ┃┃┗┫"), th.Accent.Render("╹┗╸┗━╸╹╹ ╹"))
	}
	lines = append(lines, theme.Wrap(th.Bold.Render("See every step. Approve every change. Undo anything."), width)...)
	lines = append(lines, "")
	tips := [][2]string{
		{keys.Composer.Label(keys.Enter), "Ask in your own words; @ attaches a file"},
		{keys.Anywhere.Label(keys.TogglePlan), "Plan first: nothing changes until you approve"},
		{"/undo", "Take back a turn, even what a command did"},
	}
	if e.Suggestion != "" {
		tips[0][1] = "Send the suggested prompt below"
	}
	column := max(theme.Width(tips[0][0]), theme.Width(tips[1][0])) + 2 // the user's own keys may be long
	for _, tip := range tips {
		lines = append(lines, layout.Hang(theme.Fit(th.Accent.Render(tip[0]), column), theme.Wrap(th.Muted.Render(tip[1]), width-column))...)
	}
	if p := e.protection; p != nil && p.Seal != nil {
		lines = append(append(lines, ""), layout.Clamp(th.Muted.Render("Commands ask first, since there is no seal: "+oneLine(p.Seal.Error())), width, 4)...)
	}
	return lines
}

package setup

import (
	"context"
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/internal/safetext"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
)

const (
	margin   = 2
	maxWidth = 100
)

// A frame is the outline that both screens share.
type frame struct{ layout.Screen }

func newFrame() frame {
	f := frame{layout.NewScreen()}
	f.Width, f.Height = 80, 24
	return f
}

// action returns what a key does here: the keys are those of the main screen's lists.
func action(key tea.KeyPressMsg) keys.Action {
	return keys.Find(key.String(), keys.Picker, keys.Anywhere).Action
}

// move returns the rows by which an action moves through a list, or 0.
func move(action keys.Action, page int) int {
	return map[keys.Action]int{keys.Up: -1, keys.Down: 1, keys.PageUp: -page, keys.PageDown: page}[action]
}

// run shows a screen until it ends. Ctrl+C is context.Canceled, as it is everywhere else.
func run(ctx context.Context, model tea.Model) error {
	interrupted := false
	_, err := tea.NewProgram(layout.Traced{Model: model}, tea.WithContext(ctx), tea.WithFilter(func(_ tea.Model, msg tea.Msg) tea.Msg {
		if key, ok := msg.(tea.KeyPressMsg); ok && action(key) == keys.Cancel {
			interrupted = true
			return tea.Quit()
		}
		return msg
	})).Run()
	if interrupted || errors.Is(err, tea.ErrInterrupted) {
		return context.Canceled
	}
	return err
}

func (f *frame) inner() int { return max(10, min(f.Width-2*margin, maxWidth)) }

// room is the number of lines between the title and the keys.
func (f *frame) room() int { return max(1, f.Height-4) }

// prose wraps text that may come from outside.
func (f *frame) prose(style theme.Style, text string) []string {
	if text == "" {
		return nil
	}
	return theme.Wrap(style.Render(safetext.Clean(text)), f.inner())
}

// view puts the body on the third line, between the title and the keys.
func (f *frame) view(title string, body []string, hints ...string) tea.View {
	lines := []string{f.Theme.Heading.Render("rein") + "  " + f.Theme.Bold.Render(safetext.Clean(title)), ""}
	lines = append(append(lines, body[:min(len(body), f.room())]...), "", f.Dotted(hints...))
	for i, line := range lines {
		lines[i] = theme.Spaces(margin) + theme.Cut(line, f.inner())
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = true
	return view
}

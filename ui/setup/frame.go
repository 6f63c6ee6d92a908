package setup

import (
	"context"
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"rein/internal/safetext"
	"rein/ui/theme"
)

const (
	margin   = 2
	maxWidth = 100
)

// A frame is what both screens know of the terminal, and their common outline.
type frame struct {
	width, height int
	dark          bool
	profile       colorprofile.Profile
	theme         *theme.Theme
	interrupted   bool
}

func newFrame() frame {
	return frame{width: 80, height: 24, dark: true, profile: colorprofile.TrueColor, theme: theme.New(true)}
}

// update follows the terminal, and returns a command on Ctrl+C.
func (f *frame) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		f.width, f.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		f.dark = msg.IsDark()
		f.theme = theme.ForProfile(f.dark, f.profile)
	case tea.ColorProfileMsg:
		f.profile = msg.Profile
		f.theme = theme.ForProfile(f.dark, f.profile)
	case tea.KeyPressMsg:
		if msg.String() == "ctrl+c" {
			f.interrupted = true
			return tea.Quit
		}
	}
	return nil
}

// run shows a screen until it ends. Ctrl+C is context.Canceled, as it is everywhere else.
func (f *frame) run(ctx context.Context, model tea.Model) error {
	_, err := tea.NewProgram(model, tea.WithContext(ctx)).Run()
	if f.interrupted || errors.Is(err, tea.ErrInterrupted) {
		return context.Canceled
	}
	return err
}

func (f *frame) inner() int { return max(10, min(f.width-2*margin, maxWidth)) }

// room is the number of lines between the title and the keys.
func (f *frame) room() int { return max(1, f.height-4) }

// prose wraps text that may come from outside.
func (f *frame) prose(style theme.Style, text string) []string {
	if text == "" {
		return nil
	}
	return theme.Wrap(style.Render(safetext.Clean(text)), f.inner())
}

// keys draws pairs of a key and what it does.
func (f *frame) keys(pairs ...string) string {
	var parts []string
	for i := 0; i < len(pairs); i += 2 {
		parts = append(parts, f.theme.Accent.Render(pairs[i])+" "+f.theme.Muted.Render(pairs[i+1]))
	}
	return strings.Join(parts, f.theme.Muted.Render(" · "))
}

// view puts the body on the third line, between the title and the keys.
func (f *frame) view(title string, body []string, keys string) tea.View {
	lines := []string{f.theme.Heading.Render("rein") + "  " + f.theme.Bold.Render(safetext.Clean(title)), ""}
	lines = append(append(lines, body[:min(len(body), f.room())]...), "", keys)
	for i, line := range lines {
		lines[i] = theme.Spaces(margin) + theme.Cut(line, f.inner())
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = true
	return view
}

package layout

import (
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"rein/ui/theme"
)

// Screen is what is known of the terminal.
type Screen struct {
	Width, Height int // zero until the terminal has told them
	Theme         *theme.Theme

	dark    bool
	profile colorprofile.Profile
}

// NewScreen returns a screen that is dark and has full colour, until the terminal says otherwise.
func NewScreen() Screen {
	return Screen{Theme: theme.New(true), dark: true, profile: colorprofile.TrueColor}
}

// Track takes in what the terminal says of itself. It reports whether text that was drawn before is now out of date.
func (s *Screen) Track(msg tea.Msg) (restyled bool) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.Width, s.Height = msg.Width, msg.Height
		return false
	case tea.BackgroundColorMsg:
		s.dark = msg.IsDark()
	case tea.ColorProfileMsg:
		s.profile = msg.Profile
	case tea.ModeReportMsg:
		if msg.Mode != ansi.ModeUnicodeCore {
			return false
		}
		theme.UseGraphemes(msg.Value.IsSet() || msg.Value == ansi.ModeReset)
	default:
		return false
	}
	s.Theme = theme.ForProfile(s.dark, s.profile)
	return true
}

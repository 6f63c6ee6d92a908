// Package theme holds rein's colours and lays styled text out in terminal cells.
package theme

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
)

// Style is the escape sequence that starts a look. The empty Style is the terminal's own text.
// Styles add up: Muted+Bold is both, and the later of two colours wins.
type Style string

const reset = ansi.ResetStyle

// Render draws text in the style, each line on its own. Styled parts inside text keep their look on top of it.
func (s Style) Render(text string) string {
	if s == "" || text == "" {
		return text
	}
	text = strings.ReplaceAll(text, reset, reset+string(s))
	return string(s) + strings.ReplaceAll(text, "\n", reset+"\n"+string(s)) + reset
}

// Theme names every look on the screen. The background stays the terminal's own.
type Theme struct {
	Text, Muted, Accent             Style
	Bold, Italic, Underline, Struck Style
	Good, Warn, Bad                 Style
	Border, Selected, Match         Style
	Thought, Action, Observation    Style
	Heading, Code, Link             Style

	// Added and Removed colour signs and counts. The Line styles go under a changed line's syntax colour,
	// the Word styles over its changed words, and Hidden over a character that is spelt out.
	Added, AddedLine, AddedWord       Style
	Removed, RemovedLine, RemovedWord Style
	Hidden                            Style
	// Tinted tells that the Line styles are backgrounds, which leave room for syntax colour.
	Tinted bool
	// Colorless tells that the terminal shows no colour, so a look that is only a colour needs a sign too.
	Colorless bool

	Keyword, Type, Function, String, Number, Comment Style
}

// New returns the theme for a dark or light terminal with full colour.
func New(dark bool) *Theme { return ForProfile(dark, colorprofile.TrueColor) }

// ForProfile returns the theme for a terminal with the given colours. Each colour is picked by hand for
// 256 and for 16, because the nearest match turns soft tints grey or black.
func ForProfile(dark bool, profile colorprofile.Profile) *Theme {
	pick := func(basic ansi.BasicColor, dark256, light256 ansi.IndexedColor, darkHex, lightHex string) color.Color {
		complete := lipgloss.Complete(profile)
		if dark {
			return complete(basic, dark256, lipgloss.Color(darkHex))
		}
		return complete(basic, light256, lipgloss.Color(lightHex))
	}
	var (
		grey    = pick(ansi.BrightBlack, 246, 242, "#8b93a1", "#656d78")
		faint   = pick(ansi.BrightBlack, 240, 249, "#4b5261", "#b4bac4")
		blue    = pick(ansi.Blue, 111, 26, "#7aa9f7", "#1f5fc4")
		cyan    = pick(ansi.Cyan, 80, 30, "#63c5d0", "#0b7285")
		green   = pick(ansi.Green, 114, 28, "#8fce85", "#1a7535")
		yellow  = pick(ansi.Yellow, 179, 130, "#e3b96b", "#935f00")
		red     = pick(ansi.Red, 210, 160, "#f2858c", "#c4262e")
		magenta = pick(ansi.Magenta, 183, 91, "#c3a0f2", "#7d42c8")
	)
	if dark && profile == colorprofile.ANSI {
		blue = ansi.BrightBlue // plain blue can hardly be read on black
	}
	look := lipgloss.NewStyle()
	fg := func(c color.Color) Style { return compile(look.Foreground(c)) }
	bg := func(dark256, light256 ansi.IndexedColor, darkHex, lightHex string) Style {
		return compile(look.Background(pick(0, dark256, light256, darkHex, lightHex)))
	}
	bold, reverse := compile(look.Bold(true)), compile(look.Reverse(true))

	t := &Theme{
		Muted: fg(grey), Accent: fg(blue), Border: fg(faint),
		Bold: bold, Italic: compile(look.Italic(true)),
		Underline: compile(look.Underline(true)), Struck: compile(look.Strikethrough(true)),
		Good: fg(green), Warn: fg(yellow), Bad: fg(red),
		Selected: reverse, Match: fg(yellow) + reverse, Hidden: fg(yellow) + reverse,
		Thought: fg(magenta), Action: fg(blue), Observation: fg(cyan),
		Heading: fg(blue) + bold, Code: fg(cyan),
		Added: fg(green), AddedLine: fg(green), AddedWord: reverse,
		Removed: fg(red), RemovedLine: fg(red), RemovedWord: reverse,
		Keyword: fg(magenta), Type: fg(cyan), Function: fg(blue), String: fg(green), Number: fg(yellow), Comment: fg(grey),
	}
	t.Colorless = profile < colorprofile.ANSI
	t.Link = t.Accent + t.Underline
	if profile >= colorprofile.ANSI256 {
		t.Tinted = true
		word := fg(pick(0, 231, 16, "#f4f6fa", "#14171c")) + bold     // syntax colours fade on the stronger tints
		t.Hidden += Style(ansi.Style{}.BackgroundColor(nil).String()) // reversed, a tint would become its ink
		t.Comment = fg(pick(0, 250, 241, "#8b93a1", "#656d78"))       // the tints of 256 colours are strong, and swallow grey
		t.Selected = bg(237, 254, "#2f3646", "#dfe6f3")
		t.AddedLine, t.AddedWord = bg(22, 194, "#1b3324", "#e2f7e4"), bg(28, 157, "#27603a", "#a9e8b4")+word
		t.RemovedLine, t.RemovedWord = bg(52, 224, "#3d2027", "#ffe9e8"), bg(88, 217, "#792f3a", "#ffbdba")+word
	} else {
		// Some 16-colour schemes draw bright black as the background; faint text is always there.
		t.Muted = compile(look.Faint(true))
		t.Comment, t.Border = t.Muted, t.Muted
	}
	return t
}

// compile asks Lip Gloss once for a style's escape sequence, since its Render is too slow to call per word.
func compile(style lipgloss.Style) Style {
	open, _, _ := strings.Cut(style.Render("x"), "x")
	return Style(open)
}

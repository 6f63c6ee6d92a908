package termtest

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/vt"
)

// keys holds what a terminal sends for each named key. The emulator's SendKey knows no names, and no Shift or Ctrl with
// Enter or an arrow. Esc and the modified Enters use the kitty form: a bare Esc would join the next key as Alt,
// and the others have no older form.
var keys = map[string]string{
	"enter": "\r", "shift+enter": "\x1b[13;2u", "ctrl+enter": "\x1b[13;5u", "esc": "\x1b[27u",
	"tab": "\t", "shift+tab": "\x1b[Z", "space": " ", "backspace": "\x7f", "delete": "\x1b[3~",
	"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D",
	"shift+up": "\x1b[1;2A", "shift+down": "\x1b[1;2B", "shift+right": "\x1b[1;2C", "shift+left": "\x1b[1;2D",
	"ctrl+up": "\x1b[1;5A", "ctrl+down": "\x1b[1;5B", "ctrl+right": "\x1b[1;5C", "ctrl+left": "\x1b[1;5D",
	"home": "\x1b[H", "end": "\x1b[F", "ctrl+home": "\x1b[1;5H", "ctrl+end": "\x1b[1;5F",
	"pgup": "\x1b[5~", "pgdown": "\x1b[6~", "f1": "\x1bOP",
}

// Type sends text as it is, as if typed.
func (term *Terminal) Type(text string) {
	term.send(func(e *vt.Emulator) { e.SendText(text) })
}

// Press sends keys by their Bubble Tea names, such as "y", "enter", "ctrl+c", "alt+b" or "shift+tab".
func (term *Terminal) Press(names ...string) {
	term.t.Helper()
	for _, name := range names {
		sequence, ok := encode(name)
		if !ok {
			term.t.Fatalf("no key is named %q", name)
		}
		term.Type(sequence)
	}
}

func encode(name string) (sequence string, ok bool) {
	if rest, ok := strings.CutPrefix(name, "alt+"); ok {
		sequence, ok = encode(rest)
		return "\x1b" + sequence, ok
	}
	if letter, ok := strings.CutPrefix(name, "ctrl+"); ok && len(letter) == 1 {
		return string(letter[0] & 0x1f), true
	}
	if utf8.RuneCountInString(name) == 1 {
		return name, true
	}
	sequence, ok = keys[name]
	return sequence, ok
}

// Paste pastes text, bracketed if the program asked for that.
func (term *Terminal) Paste(text string) {
	term.send(func(e *vt.Emulator) { e.Paste(text) })
}

// Click clicks the left button on a cell. Like a real terminal, it sends nothing unless the program asked for the mouse.
func (term *Terminal) Click(x, y int) {
	term.send(func(e *vt.Emulator) {
		e.SendMouse(vt.MouseClick{X: x, Y: y, Button: vt.MouseLeft})
		e.SendMouse(vt.MouseRelease{X: x, Y: y, Button: vt.MouseLeft})
	})
}

// Wheel turns the wheel over a cell: down for positive notches, up for negative ones.
func (term *Terminal) Wheel(x, y, notches int) {
	button := vt.MouseWheelDown
	if notches < 0 {
		button, notches = vt.MouseWheelUp, -notches
	}
	for range notches {
		term.send(func(e *vt.Emulator) { e.SendMouse(vt.MouseWheel{X: x, Y: y, Button: button}) })
	}
}

// Blur tells the program that the terminal has lost the focus, if it asked to know.
func (term *Terminal) Blur() { term.send((*vt.Emulator).Blur) }

func (term *Terminal) send(input func(*vt.Emulator)) {
	term.mu.Lock()
	defer term.mu.Unlock()
	input(term.emulator)
}

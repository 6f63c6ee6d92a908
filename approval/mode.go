package approval

import (
	"fmt"
	"slices"
	"strings"

	"rein/internal/words"
)

// Mode says how much runs without asking.
type Mode string

// The modes.
const (
	ModeAsk   Mode = "ask"
	ModeEdits Mode = "edits"
	ModeAll   Mode = "all"
)

// noMode stands where no mode lifts an ask.
const noMode Mode = ""

// Modes are in order, from the most careful.
var Modes = []Mode{ModeAsk, ModeEdits, ModeAll}

// About says what the mode does, for the user who chooses one.
func (m Mode) About() string {
	return map[Mode]string{
		ModeAsk:   "asks before every change",
		ModeEdits: "edits files unasked, asks for the rest",
		ModeAll:   "asks only for sensitive things",
	}[m]
}

// ParseMode reads a mode's name.
func ParseMode(name string) (Mode, error) {
	mode := Mode(strings.ToLower(strings.TrimSpace(name)))
	if mode.rank() < 0 {
		return "", fmt.Errorf("unknown approval mode %q: use %s", name, words.Either(Modes))
	}
	return mode, nil
}

func (m Mode) rank() int { return slices.Index(Modes, m) }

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

// modes are in order, from the most careful.
var modes = []Mode{ModeAsk, ModeEdits, ModeAll}

// ParseMode reads a mode's name.
func ParseMode(name string) (Mode, error) {
	mode := Mode(strings.ToLower(strings.TrimSpace(name)))
	if mode.rank() < 0 {
		return "", fmt.Errorf("unknown approval mode %q: use %s", name, words.Either(modes))
	}
	return mode, nil
}

func (m Mode) rank() int { return slices.Index(modes, m) }

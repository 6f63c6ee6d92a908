// Package composer is where the user writes: the text, folded pastes, earlier prompts and completion.
package composer

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"rein/internal/safetext"
)

const (
	// Text beyond either size is shown folded.
	foldLines, foldBytes = 12, 2000
	// tabSign stands for a tab, which the text area would turn into spaces.
	tabSign = "␉"
)

// Input is a text field that grows with its text and has the terminal's real cursor. Its text area only
// edits: drawn by itself, it would hide a wide character at the end of a row and not break Chinese text.
type Input struct {
	area       textarea.Model
	folds      []fold
	rows       []row // nil when stale
	width, top int
}

// A fold is text that the field shows as a label, such as [paste 1: 40 lines].
type fold struct {
	label, text string
	typed       bool // it is the user's own writing, and not a paste
}

// NewInput returns an empty field.
func NewInput() *Input {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers = "", false
	k := &area.KeyMap
	for _, unused := range []*key.Binding{
		&k.Paste, &k.CopySelection, &k.InsertNewline, &k.SelectAll, &k.SelectLineUp, &k.SelectLineDown,
		&k.SelectCharacterForward, &k.SelectCharacterBackward, &k.SelectWordForward, &k.SelectWordBackward,
	} {
		unused.SetEnabled(false)
	}
	area.SetStyles(textarea.Styles{})
	area.SetWidth(area.MaxWidth)
	area.SetHeight(1)
	area.SetVirtualCursor(false)
	area.Focus()
	return &Input{area: area}
}

// Empty reports whether nothing is written.
func (in *Input) Empty() bool { return in.area.LineCount() == 1 && in.area.Length() == 0 }

// Text returns what is written, with pastes unfolded.
func (in *Input) Text() string { return in.unfolded(func(fold) bool { return true }) }

// Typed returns what is written, with pastes left folded.
func (in *Input) Typed() string { return in.unfolded(func(f fold) bool { return f.typed }) }

func (in *Input) unfolded(opens func(fold) bool) string {
	pairs := []string{tabSign, "\t"}
	for _, f := range in.folds {
		if opens(f) {
			pairs = append(pairs, f.label, f.text)
		}
	}
	return strings.NewReplacer(pairs...).Replace(in.area.Value())
}

// CountAsTyped says that the text just set is the user's own writing, even if it is folded.
func (in *Input) CountAsTyped() {
	for i := range in.folds {
		in.folds[i].typed = true
	}
}

// Set replaces the text.
func (in *Input) Set(text string) {
	in.area.Reset()
	in.folds = nil
	in.Insert(text)
}

// Insert puts text at the cursor. Text that is large, or that the field could not hold as it is, is folded.
func (in *Input) Insert(text string) {
	text = safetext.Newlines(text)
	lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	if lines > foldLines || len(text) > foldBytes || strings.ContainsAny(text, tabSign+"\ufffd") || safetext.Clean(text) != text {
		size := fmt.Sprintf("%d lines", lines)
		if lines == 1 {
			size = fmt.Sprintf("%d bytes", len(text))
		}
		label := fmt.Sprintf("[paste %d: %s]", len(in.folds)+1, size)
		in.folds, text = append(in.folds, fold{label: label, text: text}), label
	}
	in.area.InsertString(strings.ReplaceAll(text, "\t", tabSign))
	in.rows = nil
}

// InsertImage puts a label at the cursor that stands for an image's path.
func (in *Input) InsertImage(path string) {
	label := fmt.Sprintf("[image %d]", len(in.folds)+1)
	in.folds = append(in.folds, fold{label: label, text: path})
	in.Insert(label + " ")
}

// Key edits the text. Backspace takes a folded paste away whole.
func (in *Input) Key(pressed tea.KeyPressMsg) {
	switch {
	case key.Matches(pressed, in.area.KeyMap.LinePrevious):
		in.moveRows(-1)
		return
	case key.Matches(pressed, in.area.KeyMap.LineNext):
		in.moveRows(1)
		return
	case pressed.Text != "":
		in.area.InsertString(safetext.Clean(pressed.Text))
		in.rows = nil
		return
	case pressed.String() == "backspace":
		for _, fold := range in.folds {
			if strings.HasSuffix(in.BeforeCursor(), fold.label) {
				in.Replace(fold.label, "")
				return
			}
		}
	}
	in.update(pressed)
}

// BeforeCursor returns the cursor's line up to the cursor.
func (in *Input) BeforeCursor() string {
	line := in.currentLine()
	return string(line[:min(in.area.Column(), len(line))])
}

func (in *Input) currentLine() []rune {
	return []rune(strings.Split(in.area.Value(), "\n")[in.area.Line()])
}

// Replace swaps the text that ends at the cursor for another.
func (in *Input) Replace(old, text string) {
	start := max(in.area.Column()-utf8.RuneCountInString(old), 0)
	for in.area.Column() > start { // one Backspace may take several code points
		in.update(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
	in.Insert(text)
}

func (in *Input) update(msg tea.Msg) {
	in.area, _ = in.area.Update(msg)
	in.rows = nil
}

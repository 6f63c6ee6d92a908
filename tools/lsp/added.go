package lsp

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf16"

	"rein/internal/change"
	"rein/internal/change/diff"
	"rein/internal/lazy"
	"rein/internal/safetext"
	"rein/internal/textfile"
	"rein/internal/words"
)

// Error is an error that a change adds.
type Error struct {
	Path         string // from the workspace, with slashes
	Line, Column int    // from 1; the column counts characters
	Message      string // one masked line
}

func (e Error) String() string {
	return fmt.Sprintf("%s:%d:%d: %s", safetext.OneLine(e.Path), e.Line, e.Column, e.Message)
}

// maxTold is how many errors the model is told of.
const maxTold = 8

// Describe returns the lines that follow a write's result, or nothing if it added no error.
func Describe(errors []Error) string {
	if len(errors) == 0 {
		return ""
	}
	lines := []string{"", "[This change added " + words.Count(len(errors), "error") + ":"}
	for _, e := range errors[:min(len(errors), maxTold)] {
		lines = append(lines, e.String())
	}
	if len(errors) > maxTold {
		lines = append(lines, fmt.Sprintf("and %d more", len(errors)-maxTold))
	}
	return strings.Join(lines, "\n") + "]"
}

// snapshot is the errors of each file at one moment.
type snapshot map[string]fileState

type fileState struct {
	faults  []fault
	open    bool
	text    string // if it is open
	unknown bool   // the server has not reported on this text
}

// added returns the faults of now that the file did not have before. An old fault excuses one new one with its message:
// first the one on its own line, wherever the change has pushed that, then one on a line that was moved or rewritten.
func added(before, now fileState) []fault {
	if before.unknown || now.unknown {
		return nil
	}
	if len(before.faults) == 0 || len(now.faults) == 0 {
		return now.faults
	}
	d := diff.Compare(before.text, now.text)
	edits := slices.Concat(d.Hunks...)
	sameLine := func(old, line int) bool {
		to, kept := lineAfter(edits, old)
		return kept && to.Start == line
	}
	likeLine := func(old, line int) bool {
		to, _ := lineAfter(edits, old)
		moved := strings.TrimSpace(lineAt(d.Old, old)) == strings.TrimSpace(lineAt(d.New, line))
		return moved || to.Start <= line && line < to.End || old == line // a server may repeat an old report until a save
	}
	olds := map[string][]int{}
	for _, old := range before.faults {
		key := withoutLineNumbers(old.message)
		olds[key] = append(olds[key], old.Line)
	}
	faults := slices.Clone(now.faults)
	for _, same := range []func(old, line int) bool{sameLine, likeLine} {
		faults = slices.DeleteFunc(faults, func(f fault) bool {
			key := withoutLineNumbers(f.message)
			at := slices.IndexFunc(olds[key], func(old int) bool { return same(old, f.Line) })
			if at >= 0 {
				olds[key] = slices.Delete(olds[key], at, at+1)
			}
			return at >= 0
		})
	}
	return faults
}

// lineAfter returns where a line is after the edits or, if it was not kept, the lines that replace it.
func lineAfter(edits []diff.Edit, line int) (to diff.Span, kept bool) {
	shift := 0
	for _, edit := range edits {
		if line < edit.Old.Start {
			break
		}
		if line < edit.Old.End {
			return edit.New, false
		}
		shift = edit.New.End - edit.Old.End
	}
	return diff.Span{Start: line + shift, End: line + shift + 1}, true
}

var lineNumbers = lazy.Regexp(`(:|\bline )\d+`)

// withoutLineNumbers makes "already declared at a.go:12:6" the same message after that line has moved.
func withoutLineNumbers(message string) string { return lineNumbers().ReplaceAllString(message, "") }

// missesNewFile reports whether an error says only that a proposed file is not on disk yet, where most servers look for imports.
func missesNewFile(e Error, proposed []change.File) bool {
	says := func(text string) bool { return strings.Contains(e.Message, text) }
	if !slices.ContainsFunc([]string{"could not be resolved", "Cannot find module", "file not found", "unresolved module"}, says) {
		return false
	}
	names := strings.FieldsFunc(e.Message, func(r rune) bool { return strings.ContainsRune(` ./,"'`, r) })
	return slices.ContainsFunc(proposed, func(file change.File) bool {
		stem, _, _ := strings.Cut(path.Base(file.Path), ".")
		if stem == "__init__" || stem == "index" { // it is imported by its folder's name
			stem = path.Base(path.Dir(file.Path))
		}
		return (!file.Before.Exists() || file.From != "") && slices.Contains(names, stem)
	})
}

func lineAt(lines []string, index int) string {
	if index >= len(lines) {
		return ""
	}
	return lines[index]
}

// toErrors turns faults into errors. One that lies past the last line, as a missing bracket does, is put at its end.
func toErrors(rel, text string, faults []fault) (errors []Error) {
	lines := slices.Collect(strings.Lines(text))
	for _, f := range faults {
		e := Error{Path: rel, Line: f.Line + 1, Column: max(f.Character, 0) + 1, Message: f.message}
		if len(lines) > 0 {
			e.Line = min(e.Line, len(lines))
			units := utf16.Encode([]rune(textfile.WithoutEnding(lines[e.Line-1])))
			if f.Line < len(lines) {
				units = units[:min(e.Column-1, len(units))]
			}
			e.Column = len(utf16.Decode(units)) + 1
		}
		errors = append(errors, e)
	}
	slices.SortStableFunc(errors, func(a, b Error) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return errors
}

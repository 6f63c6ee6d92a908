// Package argv describes a command's arguments as far as they are known before it runs, and sorts out their options.
package argv

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands in a text for a part that cannot be known before the command runs. No command holds a NUL.
const Unknown = "\x00"

// Word is an argument after expansion.
type Word struct {
	Text     string
	Pattern  string   // if it is a glob
	Matches  []string // what the glob finds now
	Split    bool     // it may become any number of words
	Computed bool     // its text is only a forecast of a substitution's output
	Content  string   // what reading it gives, if it is a process substitution
	Names    []string // if it stands for what find finds: patterns, one of which each file's name matches
}

// AnyWords stands for any number of words, of which nothing is known.
var AnyWords = Word{Text: Unknown, Split: true}

// HasUnknown reports whether a part of the text is missing.
func (w Word) HasUnknown() bool { return strings.Contains(w.Text, Unknown) }

// IsUnsure reports whether a part of the text is missing or only forecast.
func (w Word) IsUnsure() bool { return w.Computed || w.HasUnknown() }

// Varies reports whether the word may reach the program as another text.
func (w Word) Varies() bool { return w.IsUnsure() || w.Pattern != "" }

// IsOption reports whether the word starts with a dash, and is more than that.
func (w Word) IsOption() bool { return len(w.Text) > 1 && w.Text[0] == '-' }

// CouldBeOption reports whether the word's start is not known.
func (w Word) CouldBeOption() bool { return strings.HasPrefix(w.Text, Unknown) }

// IsAssignment reports whether the word has the form NAME=VALUE.
func (w Word) IsAssignment() bool {
	name, _, ok := strings.Cut(w.Text, "=")
	return ok && syntax.ValidName(name)
}

// IsStream reports whether the word names /dev/null, a standard stream or a process substitution.
func (w Word) IsStream() bool {
	return In(w.Text, "/dev/null /dev/stdin /dev/stdout /dev/stderr /dev/fd/0 /dev/fd/1 /dev/fd/2 /dev/fd/63")
}

// Values are the texts that the word may become.
func (w Word) Values() []string {
	if len(w.Matches) > 0 {
		return w.Matches
	}
	return []string{w.Text}
}

// Values returns the values of all the words.
func Values(words []Word) (values []string) {
	for _, w := range words {
		values = append(values, w.Values()...)
	}
	return values
}

// Join puts spaces between the texts of words.
func Join(words []Word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.Text
	}
	return strings.Join(texts, " ")
}

// AnyUnsure reports whether any of the words is unsure.
func AnyUnsure(words []Word) bool { return slices.ContainsFunc(words, Word.IsUnsure) }

// AnySplit reports whether any of the words may become several, or none.
func AnySplit(words []Word) bool {
	return slices.ContainsFunc(words, func(w Word) bool { return w.Split })
}

// AnyIn reports whether any of the words is in a list, as for [In].
func AnyIn(words []Word, list string) bool {
	return slices.ContainsFunc(words, func(w Word) bool { return In(w.Text, list) })
}

// AllIn reports whether each of the words is in a list, as for [In].
func AllIn(words []Word, list string) bool {
	return !slices.ContainsFunc(words, func(w Word) bool { return !In(w.Text, list) })
}

// CommandStart returns the index of the first word that is no assignment, or -1.
func CommandStart(words []Word) int {
	return slices.IndexFunc(words, func(w Word) bool { return !w.IsAssignment() })
}

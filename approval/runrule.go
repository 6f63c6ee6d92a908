package approval

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/bash"
)

// ruleWords splits the pattern of a run rule as the shell would.
func ruleWords(pattern string) ([]argv.Word, error) {
	words, err := bash.Split(pattern)
	if err != nil {
		return nil, err
	}
	if len(words) == 0 || len(words) == 1 && strings.Contains(words[0].Text, " ") && !strings.Contains(words[0].Text, "/") {
		return nil, errors.New("it takes a command, with no quotes around it")
	}
	return words, nil
}

// holds reports whether a rule has this very word, and not just a wildcard that matches it.
func (r *Rule) holds(w argv.Word, home string) bool {
	return slices.ContainsFunc(r.words, func(own argv.Word) bool { return !own.IsStar() && argv.Word{Text: own.Text}.Fits(w.Text, home) })
}

// catches matches a deny or ask rule: the program by its name, and its arguments widely.
// With maybe, what is not known yet counts as matching.
func (r *Rule) catches(call *bash.Call, home string, maybe bool) bool {
	words := r.wideWords()
	if words[0].IsStar() {
		return words.Catches(call.Args, home, maybe)
	}
	return argv.Wildcard(argv.ProgramName(cmp.Or(words[0].Pattern, words[0].Text)), call.Name) && words[1:].Catches(call.Args, home, maybe)
}

// wideWords are a rule's words without its leading variables, and with a last "push*" or "push:*" read as "push* *".
func (r *Rule) wideWords() argv.Pattern {
	words := r.words[max(0, argv.CommandStart(r.words)):]
	last := words[len(words)-1]
	if last.IsStar() || !strings.HasSuffix(last.Pattern, "*") {
		return words
	}
	last.Pattern = strings.TrimSuffix(strings.TrimSuffix(last.Pattern, "*"), ":") + "*"
	return append(slices.Clone(words[:len(words)-1]), last, argv.Word{Pattern: "*"})
}

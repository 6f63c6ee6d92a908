package plan

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// report applies the model's account of its progress. While an approved plan is unfinished,
// the model can tick its steps, but cannot reword them or bring back one that the user dropped.
func (s State) report(reported State) State {
	pairs := match(s.Steps, reported.Steps)
	if !s.Approved || len(pairs) == 0 && s.Done() == len(s.Steps) {
		if reported.Planning = s.Planning; len(pairs) > 0 {
			reported.Summary = cmp.Or(reported.Summary, s.Summary)
		}
		return reported
	}
	s.Steps = slices.Clone(s.Steps)
	for _, p := range pairs {
		s.Steps[p.planned].Done = reported.Steps[p.reported].Done
	}
	return s
}

// pair is a reported step, and the step of the plan that it stands for.
type pair struct{ planned, reported int }

// match finds the steps that a report speaks of by their words, never by their place. A step in doubt has no pair.
func match(planned, reported []Step) (pairs []pair) {
	ours, theirs := wordsOfEach(planned), wordsOfEach(reported)
	same := func(p pair) bool { return slices.Equal(ours[p.planned], theirs[p.reported]) }
	literal := func(p pair) bool { return planned[p.planned].Text == reported[p.reported].Text }
	sameBefore := func(p pair) bool { return p.planned > 0 && p.reported > 0 && same(pair{p.planned - 1, p.reported - 1}) }
	pairedOurs, pairedTheirs := make([]bool, len(planned)), make([]bool, len(reported))
	candidates := func(fits func(pair) bool) (found []pair) {
		for i := range planned {
			for j := range reported {
				if !pairedOurs[i] && !pairedTheirs[j] && fits(pair{i, j}) {
					found = append(found, pair{i, j})
				}
			}
		}
		return found
	}
	// The surest first. Twins, such as "Run the tests" twice, are told apart by the step before them, or else by their tick.
	for _, fits := range []func(pair) bool{
		func(p pair) bool { return literal(p) && sameBefore(p) },
		func(p pair) bool { return literal(p) && planned[p.planned].Done && reported[p.reported].Done },
		func(p pair) bool { return literal(p) && !planned[p.planned].Done && reported[p.reported].Done },
		func(p pair) bool { return literal(p) && !planned[p.planned].Done },
		literal,
		same,
	} {
		for _, p := range candidates(fits) {
			if !pairedOurs[p.planned] && !pairedTheirs[p.reported] {
				pairs, pairedOurs[p.planned], pairedTheirs[p.reported] = append(pairs, p), true, true
			}
		}
	}
	reworded := candidates(func(p pair) bool { return rewords(ours[p.planned], theirs[p.reported]) })
	for _, p := range reworded {
		rival := func(other pair) bool {
			return other != p && (other.planned == p.planned || other.reported == p.reported)
		}
		if !slices.ContainsFunc(reworded, rival) {
			pairs = append(pairs, p)
		}
	}
	return pairs
}

// rewords reports whether one step is the other, told at up to twice the length. A word in place of another is
// too much: "Test the parser" is not "Test the lexer".
func rewords(a, b []string) bool {
	a, b = stems(a), stems(b)
	if len(a) > len(b) {
		a, b = b, a
	}
	missing := func(word string) bool { return !slices.Contains(b, word) }
	denies := func(word string) bool { return !slices.Contains(a, word) && slices.Contains(denials, word) }
	return len(a) > 0 && 2*len(a) >= len(b) && !slices.ContainsFunc(a, missing) && !slices.ContainsFunc(b, denies)
}

var (
	fillers = []string{"a", "an", "the", "的", "了", "已"}
	denials = []string{"no", "not", "don't", "never", "skip", "skipp", "undo", "revert", "不", "未", "无", "跳", "撤"}
)

// stems drops fillers and endings, so that "Added the tests" is "Add test".
func stems(words []string) (stems []string) {
	for _, word := range words {
		if slices.Contains(fillers, word) {
			continue
		}
		for _, ending := range []string{"ing", "ed", "s", "e"} {
			if stem := strings.TrimSuffix(word, ending); len(stem) >= 3 {
				word = stem
			}
		}
		stems = append(stems, word)
	}
	return stems
}

// wordsOfEach returns the words of each step, without case or the marks around them. A Chinese character is a word.
func wordsOfEach(steps []Step) [][]string {
	all := make([][]string, len(steps))
	for i, step := range steps {
		var spaced strings.Builder
		for _, r := range strings.ToLower(step.Text) {
			if unicode.Is(unicode.Han, r) {
				spaced.WriteString(" " + string(r) + " ")
			} else {
				spaced.WriteRune(r)
			}
		}
		for word := range strings.FieldsSeq(spaced.String()) {
			if word = strings.TrimFunc(word, func(r rune) bool { return unicode.IsPunct(r) || r == '`' }); word != "" {
				all[i] = append(all[i], word)
			}
		}
	}
	return all
}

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

func isStar(w argv.Word) bool { return w.Pattern == "*" }

// fits reports whether a word of a rule matches this text.
func fits(w argv.Word, text, home string) bool {
	if rest, ok := strings.CutPrefix(text, home); ok && strings.HasPrefix(w.Text, "~") && w.Text != text {
		text = "~" + rest
	}
	return w.Text == text || w.Pattern != "" && argv.Wildcard(w.Pattern, text)
}

// align reports whether a rule's words, where * stands for any number, can be laid over args.
// Any argument that skip accepts may be passed over.
func align(words, args []argv.Word, matches func(w, arg argv.Word) bool, skip func(i int) bool) bool {
	reached := make([]bool, len(args)+1) // reached[i]: the words so far can cover args[:i]
	reached[0] = true
	passOver := func(all bool) {
		for i := range args {
			reached[i+1] = reached[i+1] || reached[i] && (all || skip(i))
		}
	}
	for _, w := range words {
		passOver(isStar(w))
		if isStar(w) {
			continue
		}
		for i := len(args); i >= 0; i-- {
			stays := reached[i] && i < len(args) && args[i].Split && matches(w, args[i]) // it may hold the next word too
			reached[i] = stays || i > 0 && reached[i-1] && matches(w, args[i-1])
		}
	}
	passOver(false)
	return reached[len(args)]
}

// allows matches an allow rule, word for word.
func (r *Rule) allows(words []argv.Word, home string) bool {
	matches := func(w, arg argv.Word) bool {
		climbsOut := strings.Contains(arg.Text, "../") && !strings.Contains(w.Text, "..")
		return fits(w, arg.Text, home) && !climbsOut
	}
	return align(r.words, words, matches, func(int) bool { return false })
}

// spells reports whether a rule holds this very word, with no wildcard on either side.
func (r *Rule) spells(w argv.Word, home string) bool {
	return w.Pattern == "" && slices.ContainsFunc(r.words, func(own argv.Word) bool { return own.Pattern == "" && fits(own, w.Text, home) })
}

// catches matches a deny or ask rule: the program by its name, the rule's options anywhere, and its other words in
// order with any options between them. With maybe, what is not known yet counts as matching.
func (r *Rule) catches(program string, args []argv.Word, home string, maybe bool) bool {
	words := r.wideWords()
	if !isStar(words[0]) {
		if !argv.Wildcard(argv.ProgramName(cmp.Or(words[0].Pattern, words[0].Text)), program) {
			return false
		}
		words = words[1:]
	}
	matches := func(w, arg argv.Word) bool {
		return fits(w, arg.Text, home) || fits(w, strings.TrimPrefix(arg.Text, "./"), home) ||
			slices.Contains(arg.Matches, w.Text) || maybe && couldFit(w, arg)
	}
	var operands []argv.Word
	for _, w := range words {
		if !w.IsOption() {
			operands = append(operands, w)
		} else if !argv.HasOption(args, w.Text) && !slices.ContainsFunc(args, func(arg argv.Word) bool { return matches(w, arg) }) {
			return false
		}
	}
	couldBeOption := func(arg argv.Word) bool { return maybe && strings.HasPrefix(arg.Text, argv.Unknown) }
	return align(operands, args, matches, func(i int) bool {
		isValue := i > 0 && (args[i-1].IsOption() && !strings.Contains(args[i-1].Text, "=") || couldBeOption(args[i-1]))
		return isValue || args[i].IsOption() || strings.HasPrefix(args[i].Text, "+") || couldBeOption(args[i])
	})
}

// wideWords are a rule's words without its leading variables, and with a last "push*" or "push:*" read as "push* *".
func (r *Rule) wideWords() []argv.Word {
	words := r.words[max(0, argv.CommandStart(r.words)):]
	last := words[len(words)-1]
	if isStar(last) || !strings.HasSuffix(last.Pattern, "*") {
		return words
	}
	last.Pattern = strings.TrimSuffix(strings.TrimSuffix(last.Pattern, "*"), ":") + "*"
	return append(slices.Clone(words[:len(words)-1]), last, argv.Word{Pattern: "*"})
}

// couldFit reports whether an argument may yet turn out to match a word of a rule.
func couldFit(w, arg argv.Word) bool {
	if known, _, vague := strings.Cut(arg.Text, argv.Unknown); vague {
		return arg.Split || w.Pattern != "" || strings.HasPrefix(w.Text, known)
	}
	return arg.Pattern != "" && argv.Wildcard(arg.Pattern, w.Text)
}

package argv

import (
	"slices"
	"strings"
)

// Pattern describes commands word by word, as in "git push *". A lone * stands for any number of words.
// Its methods take the home folder, so that ~/bin in a pattern matches /home/ann/bin.
type Pattern []Word

// IsStar reports whether a word of a pattern is a lone *.
func (w Word) IsStar() bool { return w.Pattern == "*" }

// Fits reports whether a word of a pattern matches this text.
func (w Word) Fits(text, home string) bool {
	if rest, ok := strings.CutPrefix(text, home); ok && strings.HasPrefix(w.Text, "~") && w.Text != text {
		text = "~" + rest
	}
	return w.Text == text || w.Pattern != "" && Wildcard(w.Pattern, text)
}

// Matches is the narrow match, word for word. No wildcard climbs out: "rm build/*" does not match rm build/../app.go.
func (p Pattern) Matches(words []Word, home string) bool {
	matches := func(w, arg Word) bool {
		climbsOut := strings.Contains(arg.Text, "../") && !strings.Contains(w.Text, "..")
		return w.Fits(arg.Text, home) && !climbsOut
	}
	return p.align(words, matches, func(int) bool { return false })
}

// Catches is the wide match: the pattern's options may stand anywhere, and others are passed over with their values.
// So "push -f *" catches -C sub push origin -uf. With maybe, what is not known yet counts as matching.
func (p Pattern) Catches(args []Word, home string, maybe bool) bool {
	matches := func(w, arg Word) bool {
		return w.Fits(arg.Text, home) || w.Fits(strings.TrimPrefix(arg.Text, "./"), home) ||
			slices.Contains(arg.Matches, w.Text) || maybe && couldFit(w, arg)
	}
	var operands Pattern
	for _, w := range p {
		if !w.IsOption() {
			operands = append(operands, w)
		} else if !HasOption(args, w.Text) && !slices.ContainsFunc(args, func(arg Word) bool { return matches(w, arg) }) {
			return false
		}
	}
	couldBeOption := func(arg Word) bool { return maybe && arg.CouldBeOption() }
	return operands.align(args, matches, func(i int) bool {
		isValue := i > 0 && (args[i-1].IsOption() && !strings.Contains(args[i-1].Text, "=") || couldBeOption(args[i-1]))
		return isValue || args[i].IsOption() || strings.HasPrefix(args[i].Text, "+") || couldBeOption(args[i])
	})
}

// align reports whether the pattern can be laid over args, passing over any argument that skip accepts.
func (p Pattern) align(args []Word, matches func(w, arg Word) bool, skip func(i int) bool) bool {
	reached := make([]bool, len(args)+1) // reached[i]: the words so far can cover args[:i]
	reached[0] = true
	passOver := func(all bool) {
		for i := range args {
			reached[i+1] = reached[i+1] || reached[i] && (all || skip(i))
		}
	}
	for _, w := range p {
		passOver(w.IsStar())
		if w.IsStar() {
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

// couldFit reports whether an argument may yet turn out to match a word of a pattern, as pu$REST may match push.
func couldFit(w, arg Word) bool {
	if known, _, vague := strings.Cut(arg.Text, Unknown); vague {
		return arg.Split || w.Pattern != "" || strings.HasPrefix(w.Text, known)
	}
	return arg.Pattern != "" && Wildcard(arg.Pattern, w.Text)
}

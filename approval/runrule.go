package approval

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/tools"
)

// ruleWords splits the pattern of a run rule as the shell would.
func ruleWords(pattern string) ([]word, error) {
	var words []word
	for w, err := range syntax.NewParser().WordsSeq(strings.NewReader(pattern)) {
		if err != nil {
			return nil, errors.New("it takes the words of one command, with no pipe, list, redirection or open quote")
		}
		var b builder
		if !b.literal(w.Parts) {
			return nil, errors.New("it takes plain words and *, with no variable or substitution")
		}
		words = append(words, b.finish()...)
	}
	if len(words) == 0 || len(words) == 1 && strings.Contains(words[0].text, " ") && !strings.Contains(words[0].text, "/") {
		return nil, errors.New("it takes a command, with no quotes around it")
	}
	return words, nil
}

func (w word) isStar() bool { return w.pattern == "*" }

// fits reports whether a word of a rule matches this text.
func (w word) fits(text, home string) bool {
	if rest, ok := strings.CutPrefix(text, home); ok && strings.HasPrefix(w.text, "~") && w.text != text {
		text = "~" + rest
	}
	return w.text == text || w.pattern != "" && wildcard(w.pattern, text)
}

// align reports whether a rule's words, where * stands for any number, can be laid over args.
// Any argument that skip accepts may be passed over.
func align(words, args []word, fits func(w, arg word) bool, skip func(i int) bool) bool {
	reached := make([]bool, len(args)+1) // reached[i]: the words so far can cover args[:i]
	reached[0] = true
	spread := func(star bool) {
		for i := range args {
			reached[i+1] = reached[i+1] || reached[i] && (star || skip(i))
		}
	}
	for _, w := range words {
		if spread(w.isStar()); w.isStar() {
			continue
		}
		for i := len(args); i >= 0; i-- {
			reached[i] = reached[i] && i < len(args) && args[i].split && fits(w, args[i]) || i > 0 && reached[i-1] && fits(w, args[i-1])
		}
	}
	spread(false)
	return reached[len(args)]
}

// allows matches an allow rule, word for word.
func (r *Rule) allows(words []word, home string) bool {
	return align(r.words, words, func(w, arg word) bool {
		return w.fits(arg.text, home) && (strings.Contains(w.text, "..") || !strings.Contains(arg.text, "../"))
	}, func(int) bool { return false })
}

// catches matches a deny or ask rule: the program by its name, the rule's options anywhere, and its other words in
// order with any options between them. With maybe, what is not known yet counts as matching.
func (r *Rule) catches(program string, args []word, home string, maybe bool) bool {
	words := r.words[max(0, slices.IndexFunc(r.words, func(w word) bool { return !isAssignment(w.text) })):]
	if last := words[len(words)-1]; !last.isStar() && strings.HasSuffix(last.pattern, "*") { // "push*" and "push:*"
		last.pattern = strings.TrimSuffix(strings.TrimSuffix(last.pattern, "*"), ":") + "*"
		words = append(slices.Clone(words[:len(words)-1]), last, word{pattern: "*"})
	}
	if !words[0].isStar() {
		if !wildcard(programName(cmp.Or(words[0].pattern, words[0].text)), program) {
			return false
		}
		words = words[1:]
	}
	fits := func(w, arg word) bool {
		prefix, _, vague := strings.Cut(arg.text, unknown)
		switch {
		case w.fits(arg.text, home), w.fits(strings.TrimPrefix(arg.text, "./"), home), slices.Contains(arg.matches, w.text):
			return true
		case vague:
			return maybe && (arg.split || w.pattern != "" || strings.HasPrefix(w.text, prefix))
		}
		return maybe && arg.pattern != "" && wildcard(arg.pattern, w.text)
	}
	var operands []word
	for _, w := range words {
		if !w.isOption() {
			operands = append(operands, w)
		} else if !hasOption(args, w.text) && !slices.ContainsFunc(args, func(arg word) bool { return fits(w, arg) }) {
			return false
		}
	}
	return align(operands, args, fits, func(i int) bool {
		return args[i].isOption() || strings.HasPrefix(args[i].text, "+") ||
			i > 0 && args[i-1].isOption() && !strings.Contains(args[i-1].text, "=") ||
			maybe && (strings.HasPrefix(args[i].text, unknown) || i > 0 && strings.HasPrefix(args[i-1].text, unknown))
	})
}

// routines are commands that people repeat with changing arguments. A number is how many more words name the task.
var routines = map[string]int{
	"go test": 0, "go build": 0, "go vet": 0, "go fmt": 0, "go list": 0, "go doc": 0, "gofmt": 0, "golangci-lint run": 0,
	"cargo test": 0, "cargo build": 0, "cargo check": 0, "cargo clippy": 0, "cargo fmt": 0,
	"npm test": 0, "npm run": 1, "pnpm test": 0, "pnpm run": 1, "yarn test": 0, "yarn run": 1, "bun test": 0, "tsc": 0,
	"pytest": 0, "ruff": 1, "mypy": 0, "dotnet test": 0, "dotnet build": 0, "git add": 0, "git commit": 0, "mkdir": 0,
}

// runRule returns a narrow allow rule for a command: the command itself, or a routine with any arguments.
func runRule(env, args []word) string {
	open := false
	for n := 1; n <= min(2, len(args)) && !open; n++ {
		more, ok := routines[joinWords(args[:n])]
		if open = ok && n+more <= len(args) && !args[n+more-1].isOption(); open {
			args = args[:n+more]
		}
	}
	var texts []string
	for _, w := range slices.Concat(env, args) {
		if w.text == "" || strings.ContainsAny(w.text, " \t\n\"'\\$`*?[]{}()<>|&;#!") {
			w.text = "'" + strings.ReplaceAll(w.text, "'", `'\''`) + "'"
		}
		texts = append(texts, w.text)
	}
	if open {
		texts = append(texts, "*")
	}
	return exactRule(tools.Run, strings.Join(texts, " "))
}

package approval

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"rein/approval/argv"
	"rein/tools"
)

// offer is the text of an allow rule that would lift an ask.
type offer string

// noRule is the offer where no rule would, or where it could not be shown plainly.
const noRule offer = ""

// maxOffered is the longest pattern that is offered as a rule.
const maxOffered = 300

// routines are commands that people repeat with changing arguments. A number is how many more words name the task.
var routines = map[string]int{
	"go test": 0, "go build": 0, "go vet": 0, "go fmt": 0, "go list": 0, "go doc": 0, "gofmt": 0, "golangci-lint run": 0,
	"cargo test": 0, "cargo build": 0, "cargo check": 0, "cargo clippy": 0, "cargo fmt": 0,
	"npm test": 0, "npm run": 1, "pnpm test": 0, "pnpm run": 1, "yarn test": 0, "yarn run": 1, "bun test": 0, "tsc": 0,
	"pytest": 0, "ruff": 1, "mypy": 0, "dotnet test": 0, "dotnet build": 0, "git add": 0, "git commit": 0, "mkdir": 0,
}

// runRule returns a narrow allow rule for a command: the command itself, or a routine with any arguments.
func runRule(env, args []argv.Word) offer {
	args, isRoutine := routine(args)
	var texts []string
	for _, w := range slices.Concat(env, args) {
		if w.Text == "" || strings.ContainsAny(w.Text, " \t\n\"'\\$`*?[]{}()<>|&;#!") {
			w.Text = "'" + strings.ReplaceAll(w.Text, "'", `'\''`) + "'"
		}
		texts = append(texts, w.Text)
	}
	if isRoutine {
		texts = append(texts, "*")
	}
	return exactRule(tools.Run, strings.Join(texts, " "))
}

// routine returns the words that name a routine, or all of them if the command is none.
func routine(args []argv.Word) (words []argv.Word, found bool) {
	for n := 1; n <= min(2, len(args)); n++ {
		more, listed := routines[argv.Join(args[:n])]
		if end := n + more; listed && end <= len(args) && !args[end-1].IsOption() {
			return args[:end], true
		}
	}
	return args, false
}

// exactRule returns the rule that matches just this name.
func exactRule(kind tools.Kind, name string) offer {
	unprintable := strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
	if name == "" || name != strings.TrimSpace(name) || len(name) > maxOffered || unprintable {
		return noRule
	}
	if kind != tools.Run {
		if strings.Contains(name, `\`) || filepath.Separator != '/' && strings.ContainsAny(name, "*?[{") {
			return noRule
		}
		name = strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(name)
	}
	rule, _ := ParseRule(string(kind)+"("+name+")", "")
	return offer(rule.Text)
}

// folderRule returns the rule for all that lies in a folder.
func folderRule(kind tools.Kind, dir string) offer {
	if rule, offered := strings.CutSuffix(string(exactRule(kind, dir)), ")"); offered {
		return offer(rule + "/**)")
	}
	return noRule
}

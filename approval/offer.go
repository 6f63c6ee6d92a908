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

// runRule returns the allow rule to offer for a command: a routine with any arguments, or else the command itself.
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

// exactRule returns the rule that matches just this name.
func exactRule(kind tools.Kind, name string) offer { return ruleAround(kind, "", name, "") }

// ruleAround returns the rule for a name with wildcards before or after it. Any in the name itself are escaped.
func ruleAround(kind tools.Kind, before, name, after string) offer {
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
	rule, _ := ParseRule(string(kind)+"("+before+name+after+")", "") // an invalid one has no text
	return offer(rule.Text)
}

package program

import (
	"strings"

	"mvdan.cc/sh/v3/expand"

	"rein/approval/argv"
)

// Stream is what flows from one command to the next. The zero value is no input at all.
type Stream struct {
	Text  string
	Files []argv.Word // if it holds just the paths that find found
}

// UnknownStream may hold anything.
var UnknownStream = Stream{Text: argv.Unknown}

// Output is what a call in folder prints, for the few programs whose output is often taken for code or for a path.
func Output(name string, args []argv.Word, input Stream, folder string) Stream {
	values, text := argv.Values(args), argv.Unknown
	switch {
	case name == "find":
		return parseFind(args).output()
	case argv.In(name, "cd true false : set export"):
		text = ""
	case name == "pwd":
		text = folder + "\n"
	case name == "mktemp" && argv.AllIn(args, "-d"): // a new name, which no rule can mean
		text = "/tmp/tmp.XXXXXXXXXX\n"
	case name == "mktemp":
		text = "/tmp/tmp." + argv.Unknown
	case name == "nproc":
		text = "1\n"
	case name == "which" && len(values) == 1:
		text = "/usr/bin/" + values[0] + "\n"
	case name == "cat" && len(values) == 0:
		text = input.Text
	case name == "echo":
		for len(values) > 0 && argv.In(values[0], "-n -e -E -ne -en") {
			values = values[1:]
		}
		if text = strings.Join(values, " ") + "\n"; strings.Contains(text, `\`) { // some shells' echo reads escapes
			text = argv.Unknown + "\n" + strings.ReplaceAll(text, `\n`, "\n")
		}
	case name == "printf" && len(values) > 0 && !strings.Contains(strings.ReplaceAll(values[0], "%s", ""), "%"):
		// A format is used again for arguments that are left over.
		if formatted, used, err := expand.Format(&expand.Config{}, values[0], values[1:]); err == nil && used >= len(values)-1 {
			text = formatted
		}
	}
	return Stream{Text: text}
}

// KeepsLines reports whether a filter prints only whole lines of its input. A secret's value is masked where it
// stands whole, so it stays masked through head or grep, but not through rev, cut or grep -o.
func KeepsLines(name string, args []argv.Word) bool {
	parsed := argv.Parse(args, readers[name].options)
	switch name {
	case "cat", "nl", "sort", "uniq", "wc", "echo", "true":
		return true
	case "head", "tail":
		return !parsed.Has("c bytes")
	case "grep", "egrep", "fgrep":
		return !parsed.Has("o only-matching color colour")
	case "rg":
		return !parsed.Has("o only-matching color r replace p json")
	case "sed":
		scripts, _ := splitScripts(name, parsed)
		return selectingSed().MatchString(strings.Join(argv.Values(scripts), "\n"))
	}
	return false
}

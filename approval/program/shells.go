package program

import (
	"slices"
	"strings"

	"rein/approval/argv"
)

const shells = "sh bash dash zsh ksh ash mksh fish csh tcsh"

// IsShell reports whether a program is a shell.
func IsShell(name string) bool { return argv.In(name, shells) }

// Script is the code that a shell is started with.
type Script struct {
	Why       string // leaving aside what the code does
	Visible   bool   // it is Code or the input; a shell that runs a file is a program like any other
	Code      string
	FromInput bool
	Arguments []argv.Word // $0, $1 and so on
	WideGlobs bool        // its options may change what globs match
}

// ParseShell describes a call of a shell.
func ParseShell(name string, args []argv.Word) Script {
	parsed := argv.ParseLeading(plusAsDash(args), "ceuxo:O: rcfile: init-file:")
	operands := parsed.Operands
	if len(operands) > 0 && operands[0].Text == "-" {
		operands = operands[1:]
	}
	s := Script{Why: "it runs a script with " + name, Visible: true, WideGlobs: parsed.Has("O")}
	switch {
	case parsed.Has("c") && len(operands) > 0:
		s.Code, s.Arguments = operands[0].Text, operands[1:]
		if readsLikeBash(name, s.Code) && parsed.Stray == "" && !parsed.Has("o O rcfile init-file") && !operands[0].Varies() {
			s.Why = ""
		}
	case parsed.Has("version help"):
		s.Visible = false
	case parsed.Has("s") || len(operands) == 0:
		s.FromInput = true
	case operands[0].IsStream() || strings.HasPrefix(operands[0].Text, "/proc/"):
		s.Code, s.FromInput = operands[0].Content, operands[0].Content == ""
	case operands[0].Text == argv.Unknown:
		s.Code = argv.Unknown
	default:
		s.Visible = false
	}
	return s
}

// readsLikeBash is false where a shell may read some of the code's syntax in another way.
func readsLikeBash(name, code string) bool {
	return name == "bash" || name == "sh" && !argv.ContainsAny(code, "$", "`", "{", "[[", "((", "&>", "<<")
}

// plusAsDash rewrites a leading +x as -+x, since to a shell that is an option too.
func plusAsDash(args []argv.Word) []argv.Word {
	args = slices.Clone(args)
	for i, arg := range args {
		isValue := i > 0 && strings.ContainsAny(args[i-1].Text, "oO")
		if strings.HasPrefix(arg.Text, "+") {
			args[i].Text = "-" + arg.Text
		} else if !arg.IsOption() && !isValue {
			break
		}
	}
	return args
}

package program

import (
	"cmp"
	"slices"

	"rein/approval/argv"
)

// wrapper describes a program that runs the command in its arguments.
type wrapper struct {
	options argv.Spec
	skip    int    // operands before the command
	neutral bool   // with these options it adds no effect of its own
	code    string // the options whose value is shell code
	folder  string // the options whose value is where the command runs
	joins   bool   // its operands are joined and given to a shell
	login   bool   // with no command, it starts a shell
	builtin bool   // the command runs in the shell itself
}

var wrappers = map[string]wrapper{
	"env":     {options: "iu:C:S:0va: unset: chdir: split-string: argv0:", folder: "C chdir"},
	"command": {options: "p", neutral: true, builtin: true},
	"builtin": {neutral: true, builtin: true},
	"exec":    {options: "a:"},
	"time":    {options: "f:o: format: output:"},
	"timeout": {options: "k:s:v kill-after: signal: foreground preserve-status verbose", skip: 1, neutral: true},
	"nice":    {options: "#n: adjustment:", neutral: true},
	"nohup":   {},
	"stdbuf":  {options: "i:o:e: input: output: error:", neutral: true},
	"sudo": {folder: "D chdir", login: true, options: "C:D:g:h:p:R:r:T:t:U:u: chdir: group: host: prompt: chroot: role: type: user: " +
		"other-user: close-from: command-timeout:"},
	"doas":        {options: "C:u:", login: true},
	"su":          {options: "c:s:g:G: command: shell: group:", skip: 1, code: "c command", login: true},
	"pkexec":      {options: " user:"},
	"run0":        {options: "u:g:D: user: group: chdir:", folder: "D chdir"},
	"runuser":     {options: "c:s:g:G:u: command: shell: group: user:", code: "c command"},
	"script":      {options: "c:T:B:I:O:E:m:o: command:", skip: 1, code: "c command"},
	"flock":       {options: "c:w:E: command: timeout: wait:", skip: 1, code: "c command"},
	"watch":       {options: "n:q: interval:", joins: true},
	"parallel":    {options: "j:n:N:I:a:S: jobs:", joins: true},
	"xargs":       {options: "0rta:d:E:I:L:n:P:s: null no-run-if-empty arg-file: delimiter: max-args: max-procs: max-chars:"},
	"setsid":      {},
	"busybox":     {},
	"toybox":      {},
	"unbuffer":    {},
	"fakeroot":    {options: "s:i:"},
	"caffeinate":  {options: "t:w:"},
	"proxychains": {options: "f:"},
	"ionice":      {options: "c:n: class: classdata:"},
	"chrt":        {skip: 1},
	"taskset":     {skip: 1},
	"chroot":      {options: " userspec: groups:", skip: 1},
	"unshare":     {options: "S:G:R:w: setuid: setgid: root: wd:"},
	"nsenter":     {options: "t:S:G: target:"},
	"setpriv":     {options: " reuid: regid: groups:"},
	"systemd-run": {options: "u:p:E: unit: property: setenv:"},
	"strace":      {options: "e:o:p:s:u:E:P:a:"},
	"ltrace":      {options: "e:o:p:s:u:"},
	"xvfb-run":    {options: "e:f:n:p:s:w:"},
	"npx":         {options: "p:c: package: call:", code: "c call"},
	"bunx":        {},
	"uvx":         {options: " from: with:"},
	"uv run":      {options: "p: with: python: project: extra: group: env-file:"},
	"poetry run":  {},
	"pipenv run":  {},
	"bundle exec": {},
	"npm exec":    {options: "c: package: call:", code: "c call"},
	"pnpm exec":   {},
}

// Launch is how a wrapper starts its command.
type Launch int

// The ways to launch.
const (
	Nothing     Launch = iota // it is no wrapper, or has no command
	Direct                    // as the words stand
	Joined                    // a shell gets the words as one text
	SplitString               // env -S, which splits a text by rules of its own
	Shell                     // there are no words: it starts a shell, which reads its input
	Xargs                     // with further words from its input
)

// Wrapping is a call of a wrapper.
type Wrapping struct {
	Why     string // leaving aside what the command does
	Launch  Launch
	Command []argv.Word // with any assignments before it
	Own     []argv.Word // the arguments before Command
	Code    []argv.Word // shell code that it runs besides
	Folders []argv.Word // where it runs them
	Builtin bool        // what the command does to the shell lasts

	// These are for xargs.
	PlainInput  bool   // it appends what it reads, as find prints it, and that is all
	OtherInput  bool   // it reads a file, or splits at something else than blanks
	Placeholder string // it puts what it reads in place of this
}

// Unwrap describes a call of a wrapper. For any other program, its Launch is Nothing.
func Unwrap(name string, args []argv.Word) Wrapping {
	row, known := wrappers[name]
	if !known && len(args) > 0 {
		row, known = wrappers[name+" "+args[0].Text]
		args = args[1:]
	}
	if !known || name == "command" && len(args) > 0 && argv.In(args[0].Text, "-v -V") {
		return Wrapping{}
	}
	w := Wrapping{Why: "it runs a command through " + name, Builtin: row.builtin}
	parsed := argv.ParseLeading(args, row.options)
	if name == "env" {
		if split := parsed.Values("S split-string"); len(split) > 0 {
			w.Launch, w.Command = SplitString, slices.Concat(split, parsed.Operands)
			return w
		}
		if len(parsed.Operands) > 0 && parsed.Operands[0].Text == "-" { // the same as -i
			parsed.Operands, parsed.Stray = parsed.Operands[1:], "-"
		}
	}
	w.Command = parsed.Operands[min(row.skip, len(parsed.Operands)):]
	w.Own = args[:len(args)-len(w.Command)]
	w.Code, w.Folders = argv.Parse(args, row.options).Values(row.code), parsed.Values(row.folder)

	start := argv.CommandStart(w.Command)
	switch {
	case start < 0 && len(w.Code) == 0 && !row.login:
		w.Launch = Nothing
	case start < 0:
		w.Launch = Shell
	case row.joins:
		w.Launch = Joined
	case name == "xargs":
		w.Launch = Xargs
		w.PlainInput = argv.AllIn(w.Own, "-0 -r --null --no-run-if-empty")
		w.OtherInput = parsed.Has("a arg-file d delimiter")
		if marks := parsed.Values("I i replace"); len(marks) > 0 {
			w.Placeholder = cmp.Or(marks[0].Text, "{}")
		}
	default:
		w.Launch = Direct
	}
	// Variables that env sets are judged with the command that gets them.
	neutral := row.neutral && start == 0 || name == "env" && len(parsed.Options) == 0
	if neutral && parsed.Stray == "" && !slices.ContainsFunc(w.Own, argv.Word.Varies) {
		w.Why = ""
	}
	return w
}

package program

import (
	"cmp"
	"slices"
	"strings"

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
	"pnpm dlx":    {},
	"yarn dlx":    {},
	"pipx run":    {},
}

const shells = "sh bash dash zsh ksh ash mksh fish csh tcsh"

// IsInterpreter reports whether a program may take its arguments or its input for code.
func IsInterpreter(name string) bool {
	const interpreters = "python node deno bun perl ruby php lua awk gawk mawk sed pwsh powershell cmd " + shells
	return argv.In(strings.TrimRight(name, "0123456789."), interpreters)
}

// Past these, what xargs or find adds to a command counts as unknown, or is cut.
const (
	maxItems    = 256
	maxFilledIn = 1000 // bytes in place of a {}
)

// Script is shell code that a call runs.
type Script struct {
	Code      string
	Arguments []argv.Word // $0, $1 and so on
}

// Scope says what the code that a call runs shares with the shell that made the call.
type Scope int

// The scopes.
const (
	NewProcess Scope = iota // only the folder, as with sh -c
	Subshell                // the variables too, as with trap
	SameShell               // and what it changes lasts, as with eval
)

// describeWrapper takes a program that runs other code. wraps is false for any other, and if there is no code.
func describeWrapper(name string, args []argv.Word, input Stream) (e Effects, wraps bool) {
	e.Concern = Concern("it runs a command through " + name)
	if argv.In(name, "eval trap") && len(args) > 0 && args[0].Text == "--" {
		args = args[1:]
	}
	row, listed := wrappers[name]
	switch {
	case name == "eval":
		e.Scripts, e.Scope = []Script{{Code: argv.Join(args)}}, SameShell
	case name == "trap" && len(args) > 1:
		e.Scripts, e.Scope = []Script{{Code: args[0].Text}}, Subshell
	case argv.In(name, "source .") && len(args) > 0 && args[0].IsStream():
		e.Scripts, e.Scope, e.TakesInput = []Script{{Code: cmp.Or(args[0].Content, input.Text)}}, SameShell, args[0].Content == ""
	case argv.In(name, shells):
		return describeShell(name, args, input)
	case len(args) > 0 && name == "command" && argv.In(args[0].Text, "-v -V"):
	case listed:
		e = row.describe(e, name, args, input)
	case len(args) > 0:
		if row, listed = wrappers[name+" "+args[0].Text]; listed {
			e = row.describe(e, name, args[1:], input)
		}
	}
	return e, e.RunsCode() || e.HidesCommand
}

func (row wrapper) describe(e Effects, name string, args []argv.Word, input Stream) Effects {
	parsed := argv.ParseLeading(args, row.options)
	command := parsed.Operands[min(row.skip, len(parsed.Operands)):]
	if split := parsed.Values("S split-string"); name == "env" && len(split) > 0 {
		e.Unseen, e.Scripts = "env -S splits a command by rules of its own", []Script{{Code: argv.Join(slices.Concat(split, command))}}
		return e
	}
	if name == "env" && len(command) > 0 && command[0].Text == "-" { // the same as -i
		command = command[1:]
	}
	own, start := args[:len(args)-len(command)], argv.CommandStart(command)
	e.Others, e.HidesCommand, e.Folders = own, argv.AnySplit(own), parsed.Values(row.folder)
	for _, code := range argv.Parse(args, row.options).Values(row.code) {
		e.Scripts = append(e.Scripts, Script{Code: code.Text})
	}
	if row.builtin {
		e.Scope = SameShell
	}
	// Variables that env sets are judged with the command that gets them.
	neutral := row.neutral && start == 0 || name == "env" && len(own) == 0
	switch {
	case start < 0:
		if row.login || e.Scripts != nil { // it starts a shell, which reads its input
			e.Scripts, e.TakesInput = append(e.Scripts, Script{Code: input.Text}), true
		}
	case row.joins:
		e.Scripts = append(e.Scripts, Script{Code: argv.Join(command)})
	case name == "xargs":
		e.Commands, e.TakesInput = xargsCommands(command, parsed, input), true
		neutral = input.Files != nil && startsReader(command) && argv.AllIn(own, "-0 -r --null --no-run-if-empty")
	default:
		e.Commands = [][]argv.Word{command}
	}
	if neutral && parsed.Unlisted == "" && !slices.ContainsFunc(own, argv.Word.Varies) {
		e.Concern = ReadOnly
	}
	return e
}

// xargsCommands adds what is known of the input to a command.
func xargsCommands(command []argv.Word, parsed argv.Parsed, input Stream) [][]argv.Word {
	items, fields := slices.Clone(input.Files), strings.Fields(input.Text)
	switch {
	case len(fields) > maxItems || parsed.Has("a arg-file d delimiter") || strings.ContainsAny(input.Text, `"'\`):
		items = []argv.Word{argv.AnyWords}
	case items == nil:
		for _, field := range fields {
			items = append(items, argv.Word{Text: field, Computed: true})
		}
	}
	if marks := parsed.Values("I i replace"); len(marks) > 0 {
		if len(items) == 0 || items[0].Names == nil {
			items = []argv.Word{{Text: cmp.Or(argv.Join(items), argv.Unknown)}}
		}
		return fillIn(command, cmp.Or(marks[0].Text, "{}"), items)
	}
	for i := range items {
		items[i].Split = items[i].HasUnknown()
	}
	if input.Files != nil { // if find finds nothing, the command runs all the same
		return [][]argv.Word{command, slices.Concat(command, items)}
	}
	return [][]argv.Word{slices.Concat(command, items)}
}

// fillIn returns the command once for each item, with that in place of a mark such as {}.
func fillIn(command []argv.Word, mark string, items []argv.Word) (commands [][]argv.Word) {
	for _, item := range items {
		var filled []argv.Word
		for _, w := range command {
			switch {
			case w.Text == mark && item.Names != nil: // with "{} +", one call gets the files of all roots
				filled = append(filled, items...)
			case strings.Contains(w.Text, mark):
				text := strings.ReplaceAll(w.Text, mark, item.Text[:min(len(item.Text), maxFilledIn)])
				filled = append(filled, argv.Word{Text: text, Computed: true})
			default:
				filled = append(filled, w)
			}
		}
		commands = append(commands, filled)
	}
	return commands
}

// describeShell finds the code that a shell is started with. One that runs a file is a program like any other.
func describeShell(name string, args []argv.Word, input Stream) (e Effects, wraps bool) {
	parsed := argv.ParseLeading(plusAsDash(args), "ceuxo:O: rcfile: init-file:")
	operands := parsed.Operands
	if len(operands) > 0 && operands[0].Text == "-" {
		operands = operands[1:]
	}
	e = Effects{Concern: Concern("it runs a script with " + name), WideGlobs: parsed.Has("O")}
	script := Script{Code: input.Text}
	switch {
	case parsed.Has("c") && len(operands) > 0:
		script = Script{Code: operands[0].Text, Arguments: operands[1:]}
		if name == "bash" && len(args) == 2 && args[0].Text == "-c" && !operands[0].Varies() { // other shells read some syntax otherwise
			e.Concern = ReadOnly
		}
	case parsed.Has("version help"):
		return e, false
	case parsed.Has("s") || len(operands) == 0:
	case operands[0].IsStream() || strings.HasPrefix(operands[0].Text, "/proc/"):
		script.Code = cmp.Or(operands[0].Content, input.Text)
	case operands[0].Text == argv.Unknown:
		script.Code = argv.Unknown
	default:
		return e, false
	}
	e.Scripts, e.TakesInput = []Script{script}, script.Code == input.Text
	return e, true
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

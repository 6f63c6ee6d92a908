package approval

import (
	"cmp"
	"slices"
	"strings"

	"rein/tools"
)

const shells = "sh bash dash zsh ksh ash mksh fish csh tcsh"

// wrapper describes a program that runs the command in its arguments.
type wrapper struct {
	options string // as for parseOptions
	skip    int    // operands before the command
	neutral bool   // with these options it adds no effect of its own
	code    string // the options whose value is shell code
	folder  string // the options whose value is where the command runs
	joins   bool   // its operands are joined and given to a shell
}

var wrappers = map[string]wrapper{
	"env":         {options: "iu:C:S:0va: unset: chdir: split-string: argv0:", folder: "C chdir"},
	"command":     {options: "p", neutral: true},
	"builtin":     {neutral: true},
	"exec":        {options: "a:"},
	"time":        {options: "f:o: format: output:"},
	"timeout":     {options: "k:s:v kill-after: signal: foreground preserve-status verbose", skip: 1, neutral: true},
	"nice":        {options: "#n: adjustment:", neutral: true},
	"nohup":       {},
	"stdbuf":      {options: "i:o:e: input: output: error:", neutral: true},
	"sudo":        {options: "C:D:g:h:p:R:r:T:t:U:u: chdir: group: host: prompt: chroot: role: type: user: other-user: close-from: command-timeout:", folder: "D chdir"},
	"doas":        {options: "C:u:"},
	"pkexec":      {options: " user:"},
	"run0":        {options: "u:g:D: user: group: chdir:", folder: "D chdir"},
	"su":          {options: "c:s:g:G: command: shell: group:", skip: 1, code: "c command"},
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

// unwrap returns, for a program that runs other code, a function that judges that code,
// and why the program is not read-only even if the code is.
func (j *judge) unwrap(name string, args []word) (inner func(), why string) {
	why = "it runs a command through " + name
	switch {
	case name == "eval":
		return func() { j.script(strings.TrimPrefix(joinWords(args), "-- ")) }, why
	case name == "trap" && len(args) > 1:
		code := args[0]
		if code.text == "--" {
			code = args[1]
		}
		return func() { j.subshell(func() { j.script(code.text) }) }, why
	case (name == "source" || name == ".") && len(args) > 0 && isStream(args[0].text):
		return func() { j.script(cmp.Or(args[0].content, j.input)) }, why
	case listed(name, shells):
		return j.shell(name, args)
	case name == "find":
		return j.findCommand(args)
	case name == "command" && len(args) > 0 && listed(args[0].text, "-v -V"):
		return nil, ""
	}
	w, ok := wrappers[name]
	if !ok && len(args) > 0 {
		if w, ok = wrappers[name+" "+args[0].text]; ok {
			args = args[1:]
		}
	}
	if !ok {
		return nil, ""
	}
	c := parseOptions(args, w.options, true)
	if split := c.values("S split-string"); name == "env" && len(split) > 0 {
		return func() {
			j.conceals("env -S splits a command by rules of its own")
			j.newShell(joinWords(slices.Concat(split, c.operands)), nil)
		}, why
	}
	code := parseOptions(args, w.options, false).values(w.code)
	if name == "env" && len(c.operands) > 0 && c.operands[0].text == "-" {
		c.operands, c.stray = c.operands[1:], "-"
	}
	words := c.operands[min(w.skip, len(c.operands)):]
	own := args[:len(args)-len(words)]
	j.couldRun(own)
	start := slices.IndexFunc(words, func(w word) bool { return !isAssignment(w.text) })
	if start < 0 && len(code) == 0 && !listed(name, "sudo su doas") {
		return nil, ""
	}
	// Variables that env sets are judged with the command that gets them.
	neutral := w.neutral && start == 0 || name == "env" && len(c.options) == 0
	if neutral && c.stray == "" && !slices.ContainsFunc(own, word.varies) {
		why = ""
	}
	var files *word
	altersInput := func(w word) bool { return !listed(w.text, "-0 -r --null --no-run-if-empty") }
	if name == "xargs" && j.piped != nil && isReader(words) && !slices.ContainsFunc(own, altersInput) {
		if files = j.piped(); files != nil {
			why = ""
		}
	}
	j.piped = nil
	run := func() {
		for _, arg := range own {
			j.guess(arg, false)
		}
		for _, folder := range c.values(w.folder) {
			j.enter(folder, true)
		}
		for _, text := range code {
			j.newShell(text.text, nil)
		}
		switch {
		case start < 0: // it starts a shell, which reads its input
			j.newShell(j.input, nil)
		case w.joins:
			j.newShell(joinWords(words), nil)
		case files != nil: // with none of them, it runs all the same
			j.input = ""
			j.command(nil, words)
			j.command(nil, slices.Concat(words, []word{*files}))
		case name == "xargs":
			j.xargs(c, words)
		default:
			j.command(words[:start], words[start:])
		}
	}
	if listed(name, "command builtin") {
		return run, why
	}
	return func() { j.subshell(run) }, why
}

// couldRun notes that a wrapper's own arguments may split into words that hold a command.
func (j *judge) couldRun(args []word) {
	if slices.ContainsFunc(args, func(w word) bool { return w.split }) {
		j.couldMatch(j.anyRule(tools.Run))
	}
}

func (j *judge) newShell(code string, arguments []word) {
	j.subshell(func() {
		j.forget()
		j.set("IFS", defaultIFS)
		j.arguments = arguments
		if code == j.input {
			j.input = ""
		}
		j.script(code)
	})
}

// shell unwraps sh -c and a shell that reads its input. One that runs a file is a program like any other.
func (j *judge) shell(name string, args []word) (inner func(), why string) {
	args = slices.Clone(args)
	for i := 0; i < len(args) && (strings.HasPrefix(args[i].text, "+") || args[i].isOption() || i > 0 && strings.ContainsAny(args[i-1].text, "oO")); i++ {
		if strings.HasPrefix(args[i].text, "+") { // +x is an option too
			args[i].text = "-+" + args[i].text[1:]
		}
	}
	c := parseOptions(args, "ceuxo:O: rcfile: init-file:", true)
	if len(c.operands) > 0 && c.operands[0].text == "-" {
		c.operands = c.operands[1:]
	}
	j.wideGlobs = j.wideGlobs || c.has("O")
	why = "it runs a script with " + name
	switch {
	case c.has("c") && len(c.operands) > 0:
		code := c.operands[0]
		// Other shells read some of bash's syntax in another way.
		if (name == "bash" || name == "sh" && !containsAny(code.text, "$", "`", "{", "[[", "((", "&>", "<<")) &&
			c.stray == "" && !c.has("o O rcfile init-file") && !code.varies() {
			why = ""
		}
		return func() { j.newShell(code.text, c.operands[1:]) }, why
	case c.has("version help"):
	case c.has("s") || len(c.operands) == 0:
		return func() { j.newShell(j.input, nil) }, why
	case isStream(c.operands[0].text) || strings.HasPrefix(c.operands[0].text, "/proc/"):
		return func() { j.newShell(cmp.Or(c.operands[0].content, j.input), nil) }, why
	case c.operands[0].text == unknown:
		return func() { j.script(unknown) }, why
	}
	return nil, ""
}

// xargs judges the command with what is known of its input as further arguments.
func (j *judge) xargs(c call, words []word) {
	items := []word{anyWords}
	if fields := strings.Fields(j.input); len(fields) <= maxAlternatives && !c.has("a arg-file d delimiter") && !strings.ContainsAny(j.input, `"'\`) {
		items = nil
		for _, field := range fields {
			items = append(items, word{text: field, computed: true, split: strings.Contains(field, unknown)})
		}
	}
	j.input = ""
	if !c.has("I i replace") {
		j.command(nil, slices.Concat(words, items))
		return
	}
	j.command(nil, fillIn(words, cmp.Or(c.values("I i replace")[0].text, "{}"), cmp.Or(joinWords(items), unknown)))
}

func fillIn(words []word, mark, text string) []word {
	words = slices.Clone(words)
	for i, w := range words {
		if strings.Contains(w.text, mark) {
			words[i] = word{text: strings.ReplaceAll(w.text, mark, text[:min(len(text), 1000)]), computed: true}
		}
	}
	return words
}

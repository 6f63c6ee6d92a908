package bash

import (
	"cmp"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/program"
	"rein/tools"
)

// maxFilledIn is the most bytes that take the place of a {}.
const maxFilledIn = 1000

// unwrap returns, for a program that runs other code, a function that follows that code,
// and why the program is not read-only even if the code is. For any other, inner is nil.
func (r *reader) unwrap(name string, args []argv.Word) (inner func(), why string) {
	why = "it runs a command through " + name
	switch {
	case name == "eval":
		return func() { r.script(strings.TrimPrefix(argv.Join(args), "-- ")) }, why
	case name == "trap" && len(args) > 1:
		code := args[0]
		if code.Text == "--" {
			code = args[1]
		}
		return func() { r.shell.subshell(func() { r.script(code.Text) }) }, why
	case (name == "source" || name == ".") && len(args) > 0 && args[0].IsStream():
		return func() { r.script(cmp.Or(args[0].Content, r.input)) }, why
	case name == "find":
		return r.find(args)
	case program.IsShell(name):
		return r.unwrapShell(program.ParseShell(name, args))
	}
	return r.unwrapListed(program.Unwrap(name, args))
}

func (r *reader) unwrapShell(script program.Script) (inner func(), why string) {
	r.wideGlobs = r.wideGlobs || script.WideGlobs
	if !script.Visible {
		return nil, ""
	}
	if script.FromInput {
		script.Code = r.input
	}
	return func() { r.newShell(script.Code, script.Arguments) }, script.Why
}

func (r *reader) unwrapListed(w program.Wrapping) (inner func(), why string) {
	r.couldHoldCommand(w.Own)
	if w.Launch == program.Nothing {
		return nil, ""
	}
	var files *argv.Word // that a find pipes to this xargs
	if w.PlainInput && r.piped != nil && program.StartsReader(w.Command) {
		if files = r.piped(); files != nil {
			w.Why = ""
		}
	}
	r.piped = nil
	launch := func() { r.launch(w, files) }
	if w.Builtin {
		return launch, w.Why
	}
	return func() { r.shell.subshell(launch) }, w.Why
}

func (r *reader) launch(w program.Wrapping, files *argv.Word) {
	for _, arg := range w.Own {
		r.mayRead(arg, false)
	}
	for _, folder := range w.Folders {
		r.enter(folder, true)
	}
	for _, code := range w.Code {
		r.newShell(code.Text, nil)
	}
	switch w.Launch {
	case program.Direct:
		start := argv.CommandStart(w.Command)
		r.command(w.Command[:start], w.Command[start:])
	case program.Joined:
		r.newShell(argv.Join(w.Command), nil)
	case program.SplitString:
		r.conceals("env -S splits a command by rules of its own")
		r.newShell(argv.Join(w.Command), nil)
	case program.Shell:
		r.newShell(r.input, nil)
	case program.Xargs:
		r.xargs(w, files)
	}
}

// couldHoldCommand reports a Gap if a wrapper's own arguments may split into more words.
func (r *reader) couldHoldCommand(args []argv.Word) {
	if slices.ContainsFunc(args, splits) {
		r.report(Gap{tools.Run})
	}
}

func (r *reader) newShell(code string, arguments []argv.Word) {
	r.shell.subshell(func() {
		r.shell.forget()
		r.shell.set("IFS", defaultIFS)
		r.shell.arguments = arguments
		if code == r.input {
			r.input = ""
		}
		r.script(code)
	})
}

// xargs follows the command with further arguments: files, or else what is known of the input.
func (r *reader) xargs(w program.Wrapping, files *argv.Word) {
	input := r.input
	r.input = ""
	switch {
	case files != nil:
		r.command(nil, w.Command) // with none of them, it runs all the same
		r.command(nil, slices.Concat(w.Command, []argv.Word{*files}))
	case w.Placeholder != "":
		r.command(nil, fillIn(w.Command, w.Placeholder, cmp.Or(argv.Join(xargsItems(w, input)), argv.Unknown)))
	default:
		r.command(nil, slices.Concat(w.Command, xargsItems(w, input)))
	}
}

func xargsItems(w program.Wrapping, input string) (items []argv.Word) {
	fields := strings.Fields(input)
	if len(fields) > maxAlternatives || w.OtherInput || strings.ContainsAny(input, `"'\`) {
		return []argv.Word{argv.AnyWords}
	}
	for _, field := range fields {
		items = append(items, argv.Word{Text: field, Computed: true, Split: strings.Contains(field, argv.Unknown)})
	}
	return items
}

func fillIn(words []argv.Word, mark, text string) []argv.Word {
	words = slices.Clone(words)
	for i, w := range words {
		if strings.Contains(w.Text, mark) {
			words[i] = argv.Word{Text: strings.ReplaceAll(w.Text, mark, text[:min(len(text), maxFilledIn)]), Computed: true}
		}
	}
	return words
}

package bash

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/approval/argv"
	"rein/approval/program"
	"rein/tools"
)

func (r *interpreter) inspector() inspector { return inspector{r.disk, r.call} }

func (r *interpreter) simple(c *syntax.CallExpr) program.Stream {
	args := r.words.fields(c.Args...)
	var env []argv.Word
	for _, a := range c.Assigns {
		value := r.assignment(a)
		if len(args) == 0 {
			r.assign(a.Name.Value, value)
			continue
		}
		value.Text = a.Name.Value + "=" + value.Text
		env = append(env, value)
	}
	return r.command(env, args)
}

// command follows a program with its arguments, and the variables that are set for it alone.
func (r *interpreter) command(env, args []argv.Word) program.Stream {
	outer, output := r.surroundings, program.UnknownStream
	if len(args) == 0 {
		return program.Stream{}
	}
	var relevant []argv.Word // the variables that can change what the program does
	for _, w := range env {
		name, value, _ := strings.Cut(w.Text, "=")
		defer r.shell.save(name)()
		r.remember(name, argv.Word{Text: value, Computed: w.Computed})
		if !harmless(name) {
			relevant = append(relevant, w)
			r.inspector().mayRead(argv.Word{Text: value}, false)
		}
	}
	r.limit.nest(func() { output = r.start(relevant, args) })
	r.call, r.inChange = outer.call, outer.inChange
	return output
}

// start reports a Call, and then what it does.
func (r *interpreter) start(env, args []argv.Word) program.Stream {
	r.limit.spend(len(args) / 8)
	first, text := args[0], args[0].Values()[0]
	call := &Call{Name: argv.ProgramName(text), Args: args[1:], Words: slices.Concat(env, args), Outer: r.call, Outside: r.outside()}
	if strings.Contains(call.Name, argv.Unknown) || len(first.Matches) > 1 || first.Pattern != "" && first.Matches == nil {
		r.found.unseen("the program to run is not known until then")
		return r.command(nil, call.Args) // it may be nothing at all, or a wrapper
	}
	if subcommand, ok := strings.CutPrefix(call.Name, "git-"); ok {
		call.Name, call.Args = "git", slices.Concat([]argv.Word{{Text: subcommand}}, call.Args)
	}
	if strings.Contains(text, "/") {
		call.Paths = r.resolve(text)
	}
	r.found.Call(call)
	for _, body := range r.functions[text] {
		r.invoke(body, slices.Concat([]argv.Word{{Text: argv.Unknown}}, call.Args))
	}
	r.call = call
	isOwnScript := slices.ContainsFunc(call.Paths, func(p tools.Path) bool { return r.inWorkspace(p) && exists(p) })
	if what := program.Destroys(call.Name, call.Args); what != "" && (what != program.Halts || !isOwnScript) {
		r.found.destroys(what)
	}

	output := program.Output(call.Name, call.Args, r.input, r.shell.variable("PWD"))
	effects := r.describe(call)
	if effects.Folders == nil {
		r.perform(effects, env, args)
	} else {
		r.shell.subshell(func() { r.perform(effects, env, args) })
	}
	return output
}

// perform follows what the current call does itself, and then the code that it runs.
func (r *interpreter) perform(e program.Effects, env, args []argv.Word) {
	if e.Unseen != "" {
		r.found.unseen(e.Unseen)
	}
	if e.HidesCommand {
		r.found.Unnamed(tools.Run)
	}
	r.wideGlobs = r.wideGlobs || e.WideGlobs
	masked := r.found.maskedReads
	concern := r.inspector().files(e)
	concern = cmp.Or(r.impostor(env, args[0]), concern)
	getsMasked := r.inputMasked || r.found.maskedReads > masked && (e.Git == nil || e.Git.Reshapes)
	if getsMasked && !e.RunsCode() && !program.KeepsLines(r.call.Name, r.call.Args) {
		concern = program.CutsMasks // before any other, since no seal stops it
	}
	if e.Git != nil && e.Git.Unnamed {
		r.found.maskedReads++
	}
	if concern != program.ReadOnly {
		r.change(concern, env, args)
		r.inChange = true
	}
	if e.TakesInput {
		r.input = program.Stream{}
	}
	if e.Scope == program.SameShell {
		r.runInner(e)
	} else if e.RunsCode() {
		r.shell.subshell(func() { r.runInner(e) })
	}
}

func (r *interpreter) runInner(e program.Effects) {
	unchanged := r.found.concern == program.ReadOnly
	for _, words := range e.Commands {
		if unchanged { // after a change, find may find other files
			words = r.withFound(words)
		}
		if start := argv.CommandStart(words); start >= 0 {
			r.command(words[:start], words[start:])
		}
	}
	for _, script := range e.Scripts {
		if e.Scope == program.NewProcess {
			r.shell.forget()
			r.shell.set("IFS", defaultIFS)
			r.shell.arguments = script.Arguments
		}
		r.script(script.Code)
	}
}

// impostor returns a concern if the current call may not be the program that the tables know, as with ./ls or PATH=. ls.
func (r *interpreter) impostor(env []argv.Word, first argv.Word) program.Concern {
	text := first.Values()[0]
	dir, base := path.Split(text)
	if base != r.call.Name || dir != "" && dir != "/bin/" && dir != "/usr/bin/" || first.IsUnsure() {
		return program.Unlisted(text)
	}
	if len(env) > 0 {
		variable, _, _ := strings.Cut(env[0].Text, "=")
		return program.Concern("it sets " + variable)
	}
	return program.ReadOnly
}

// change reports a call or an assignment that is not read-only.
func (r *interpreter) change(concern program.Concern, env, args []argv.Word) {
	if argv.AnyUnsure(env) || argv.AnyUnsure(args) {
		r.found.uncertain(concern)
		return
	}
	change := Change{Concern: concern, Env: env, Args: args, Wrapped: r.inChange, Outside: r.call != nil && r.call.Outside}
	change.Scripted = r.input.Text != "" && program.IsInterpreter(argv.ProgramName(args[0].Text))
	r.found.notReadOnly(concern)
	r.found.Change(change)
}

package bash

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/approval/argv"
	"rein/approval/program"
)

func (r *reader) simple(c *syntax.CallExpr) {
	args := r.fields(c.Args...)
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
	r.command(env, args)
}

// command follows a program with its arguments, and the variables that are set for it alone.
func (r *reader) command(env, args []argv.Word) {
	if len(args) == 0 {
		return
	}
	var loaded []argv.Word // those that can change what the program does
	for _, w := range env {
		name, value, _ := strings.Cut(w.Text, "=")
		defer r.shell.save(name)()
		r.remember(name, argv.Word{Text: value, Computed: w.Computed})
		if !harmless(name) {
			loaded = append(loaded, w)
			r.mayRead(argv.Word{Text: value}, false)
		}
	}
	call, wrapped := r.call, r.wrapped
	r.nest(func() { r.start(loaded, args) })
	r.call, r.wrapped = call, wrapped
}

// start reports a Call, then what the program does itself, then the code that it runs.
func (r *reader) start(env, args []argv.Word) {
	r.spend(len(args) / 8)
	first, text := args[0], args[0].Values()[0]
	call := &Call{Name: argv.ProgramName(text), Args: args[1:], Words: slices.Concat(env, args), Outer: r.call}
	if strings.Contains(call.Name, argv.Unknown) || len(first.Matches) > 1 || first.Pattern != "" && first.Matches == nil {
		r.conceals("the program to run is not known until then")
		r.command(nil, call.Args) // it may be nothing at all, or a wrapper
		return
	}
	if subcommand, ok := strings.CutPrefix(call.Name, "git-"); ok {
		call.Name, call.Args = "git", slices.Concat([]argv.Word{{Text: subcommand}}, call.Args)
	}
	r.hazards(text, call)
	r.report(call)
	for _, body := range r.functions[text] {
		r.invoke(body, slices.Concat([]argv.Word{{Text: argv.Unknown}}, call.Args))
	}
	r.call = call
	inner, why := r.unwrap(call.Name, call.Args)
	if inner == nil {
		why = r.effects(call.Name, call.Args)
	}
	if why = cmp.Or(unvouched(call.Name, env, first), why); why != "" {
		r.needsApproval(why, env, args)
		r.wrapped = true
	}
	if inner != nil {
		inner()
	}
}

// unvouched returns why a call may not do what the tables say of its name, or "".
func unvouched(name string, env []argv.Word, first argv.Word) string {
	text := first.Values()[0]
	dir, base := path.Split(text)
	if base != name || dir != "" && dir != "/bin/" && dir != "/usr/bin/" || first.IsUnsure() {
		return program.Unlisted(text)
	}
	if len(env) > 0 {
		variable, _, _ := strings.Cut(env[0].Text, "=")
		return "it sets " + variable
	}
	return ""
}

// needsApproval reports a call or an assignment as a Change.
func (r *reader) needsApproval(why string, env, args []argv.Word) {
	if argv.AnyUnsure(env) || argv.AnyUnsure(args) {
		r.uncertain(why)
		return
	}
	r.notReadOnly(why)
	scripted := r.input != "" && program.IsInterpreter(argv.ProgramName(args[0].Text))
	r.report(Change{Reason: why, Env: env, Args: args, Wrapped: r.wrapped, Scripted: scripted, Outside: r.outside()})
}

// declarations are the builtins that take assignments as arguments.
const declarations = "export declare typeset local readonly"

// effects follows what a program does to the shell and to files. It returns why that is not read-only, or "".
func (r *reader) effects(name string, args []argv.Word) string {
	r.print(program.Forecast(name, args, r.input, r.shell.variable("PWD")))
	why := program.Unlisted(name)
	printsToVariable := name == "printf" && len(args) > 0 && strings.HasPrefix(args[0].Text, "-v")
	switch {
	case argv.In(name, "cd pushd popd"):
		return r.changeFolder(name, args)
	case argv.In(name, declarations+" read mapfile readarray getopts unset let wait"), printsToVariable:
		r.setsVariables(name, args)
		return "it changes variables with " + name
	case argv.In(name, "alias hash enable bind complete compgen fc") && !argv.AllIn(args, "-r"):
		r.conceals(name + " can make a word run something else")
	case name == "shopt":
		r.wideGlobs = true
	case name == "set" && setsSafeOptions(args):
		return ""
	case name == "set", name == "shift":
		r.shell.arguments = nil
	case name == "git":
		why = r.git(args)
	default:
		why = r.knownReads(name, args)
	}
	if why != "" {
		r.otherAccess(name, args)
	}
	return why
}

func setsSafeOptions(args []argv.Word) bool {
	parsed := argv.Parse(args, "euxo:")
	return len(parsed.Options) > 0 && parsed.Stray == "" && len(parsed.Operands) == 0 &&
		argv.AllIn(parsed.Values("o"), "pipefail errexit nounset xtrace")
}

// changeFolder follows cd, pushd and popd. It returns why that is not read-only, or "".
func (r *reader) changeFolder(name string, args []argv.Word) string {
	parsed := argv.ParseLeading(args, "LP")
	target := argv.Word{Text: r.shell.variable("HOME")}
	if len(parsed.Operands) > 0 {
		target = parsed.Operands[0]
	}
	fromStack := name != "cd" && (len(parsed.Operands) == 0 || strings.HasPrefix(target.Text, "+"))
	if parsed.Stray != "" || fromStack || target.Text == "-" || r.shell.variables["CDPATH"] != nil {
		target = argv.Word{Text: argv.Unknown}
	}
	r.enter(target, parsed.Has("P"))
	if target.IsUnsure() || len(parsed.Operands) > 1 {
		r.shell.stranded = union(r.shell.stranded, r.shell.visited)
		return "the folder it goes to is not known"
	}
	return ""
}

// enter follows a change of folder. Unless that is physical, ".." undoes the last name even if it was a link.
func (r *reader) enter(target argv.Word, physical bool) {
	var folders []string
	entered := Access{Use: Lists, By: r.call}
	for _, path := range r.paths(target) {
		logical := r.options.Workspace.Resolve(path.Given)
		if !physical {
			folders, entered.Paths = append(folders, path.Given), append(entered.Paths, logical)
		}
		if physical || logical.Real != path.Real {
			folders, entered.Paths = append(folders, path.Real), append(entered.Paths, path)
		}
	}
	r.report(entered)
	if r.blind(target) || len(folders) == 0 {
		folders = append(folders, argv.Unknown)
	}
	r.shell.moveTo(folders, !r.removes)
}

package bash

import (
	"strings"

	"rein/approval/argv"
	"rein/approval/program"

	"mvdan.cc/sh/v3/syntax"
)

// declarations are the builtins that take assignments as arguments.
const declarations = "export declare typeset local readonly"

// describe follows what a call does to the shell itself, and returns what else it does.
func (r *interpreter) describe(call *Call) program.Effects {
	name, args := call.Name, call.Args
	printsToVariable := name == "printf" && len(args) > 0 && strings.HasPrefix(args[0].Text, "-v")
	switch {
	case argv.In(name, "cd pushd popd"):
		return program.Effects{Concern: r.changeFolder(name, args)}
	case argv.In(name, declarations+" read mapfile readarray getopts unset let wait"), printsToVariable:
		r.setsVariables(name, args)
		return program.Effects{Concern: program.Concern("it changes variables with " + name)}
	case argv.In(name, "alias hash enable bind complete compgen fc") && !argv.AllIn(args, "-r"):
		r.found.unseen(name + " can make a word run something else")
	case argv.In(name, "test ["):
		for _, arg := range args {
			r.words.subscript(arg)
		}
	case name == "shopt":
		r.wideGlobs = true
	case name == "set" && setsSafeOptions(args):
		return program.Effects{}
	case name == "set", name == "shift":
		r.shell.arguments = nil
	}
	return program.Describe(name, args, r.input)
}

func setsSafeOptions(args []argv.Word) bool {
	parsed := argv.Parse(args, "euxo:")
	return len(parsed.Options) > 0 && parsed.Unlisted == "" && len(parsed.Operands) == 0 &&
		argv.AllIn(parsed.Values("o"), "pipefail errexit nounset xtrace")
}

// changeFolder follows cd, pushd and popd.
func (r *interpreter) changeFolder(name string, args []argv.Word) program.Concern {
	parsed := argv.ParseLeading(args, "LP")
	target := argv.Word{Text: r.shell.variable("HOME")}
	if len(parsed.Operands) > 0 {
		target = parsed.Operands[0]
	}
	fromStack := name != "cd" && (len(parsed.Operands) == 0 || strings.HasPrefix(target.Text, "+"))
	if parsed.Unlisted != "" || fromStack || target.Text == "-" || r.shell.variables["CDPATH"] != nil {
		target = argv.Word{Text: argv.Unknown}
	}
	r.inspector().enter(target, parsed.Has("P"))
	if target.IsUnsure() || len(parsed.Operands) > 1 { // it may go back to any earlier folder
		r.shell.ifCdFailed = union(r.shell.ifCdFailed, r.shell.visited)
		return "the folder it goes to is not known"
	}
	return program.ReadOnly
}

// harmless reports whether setting a variable leaves alone what programs do. By custom, those that they read are in capitals.
func harmless(name string) bool {
	return name == strings.ToLower(name) && !argv.ContainsAny(name, "proxy", "npm_", "histchars") || argv.In(name, "LANG LC_ALL TZ NO_COLOR")
}

func (r *interpreter) assignment(a *syntax.Assign) argv.Word {
	value := r.words.value(a.Value, unquoted)
	if a.Index != nil || a.Array != nil {
		r.found.uncertain("it uses an array")
		r.words.expression(&syntax.Assign{Index: a.Index, Array: a.Array})
		value.Text = argv.Unknown
	}
	if a.Append {
		value.Text = r.shell.variable(a.Name.Value) + value.Text
	}
	return value
}

// assign sets a variable for the rest of the command.
func (r *interpreter) assign(name string, value argv.Word) {
	r.remember(name, value)
	if !harmless(name) {
		value.Text = name + "=" + value.Text
		r.change(program.Concern("it sets "+name), nil, []argv.Word{value})
	}
}

// remember follows any setting of a variable, be it for one program only.
func (r *interpreter) remember(name string, value argv.Word) {
	r.found.Mention(value)
	r.words.subscript(value)
	if value.Computed {
		r.found.uncertain(program.NotKnown)
	}
	if argv.In(name, "PS4 PROMPT_COMMAND BASH_ENV BASH_ALIASES BASH_CMDS") {
		r.found.unseen("bash runs what " + name + " holds")
	}
	r.wideGlobs = r.wideGlobs || name == "GLOBIGNORE"
	r.shell.set(name, value.Text)
}

// declare follows export, local and their like.
func (r *interpreter) declare(c *syntax.DeclClause) {
	args := []argv.Word{{Text: c.Variant.Value}}
	for _, a := range c.Args {
		switch {
		case a.Name == nil:
			args = append(args, r.words.fields(a.Value)...)
		case a.Naked && a.Index == nil:
			args = append(args, argv.Word{Text: a.Name.Value})
		default:
			value := r.assignment(a)
			value.Text = a.Name.Value + "=" + value.Text
			args = append(args, value)
		}
	}
	r.command(nil, args)
}

// setsVariables follows a builtin that sets the variables in its arguments.
func (r *interpreter) setsVariables(name string, args []argv.Word) {
	declares := argv.In(name, declarations)
	for _, arg := range args {
		variable, value, assigns := strings.Cut(arg.Text, "=")
		r.words.subscript(arg)
		switch {
		case arg.IsOption() && declares && strings.ContainsAny(arg.Text, "nluic"), strings.Contains(variable, argv.Unknown):
			// Such a variable refers to another, or changes what it is given.
			r.shell.untracked = true
			r.shell.forget()
		case arg.IsOption():
			r.shell.forget() // its value may name a variable
		case assigns && declares && syntax.ValidName(variable):
			r.remember(variable, argv.Word{Text: value})
		case name != "export":
			delete(r.shell.variables, strings.TrimRight(strings.Split(variable, "[")[0], "+"))
		}
	}
	delete(r.shell.variables, "REPLY")
}

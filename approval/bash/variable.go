package bash

import (
	"strings"

	"rein/approval/argv"
	"rein/approval/program"

	"mvdan.cc/sh/v3/syntax"
)

// harmless reports whether setting a variable leaves alone what programs do. By custom, those that they read are in capitals.
func harmless(name string) bool {
	if name == strings.ToLower(name) {
		return !argv.ContainsAny(name, "proxy", "npm_", "histchars")
	}
	return argv.In(name, "LANG LC_ALL LC_COLLATE TZ NO_COLOR COLUMNS")
}

func (r *reader) assignment(a *syntax.Assign) argv.Word {
	value := r.value(a.Value, "")
	if a.Index != nil || a.Array != nil {
		r.uncertain("it uses an array")
		r.expression(&syntax.Assign{Index: a.Index, Array: a.Array})
		value.Text = argv.Unknown
	}
	if a.Append {
		value.Text = r.shell.variable(a.Name.Value) + value.Text
	}
	return value
}

// assign sets a variable for the rest of the command.
func (r *reader) assign(name string, value argv.Word) {
	r.remember(name, value)
	if !harmless(name) {
		value.Text = name + "=" + value.Text
		r.needsApproval("it sets "+name, nil, []argv.Word{value})
	}
}

// remember follows any setting of a variable, be it for one program only.
func (r *reader) remember(name string, value argv.Word) {
	r.mention(value)
	r.evaluates(value)
	if value.Computed {
		r.uncertain(program.NotKnown)
	}
	if argv.In(name, "PS4 PROMPT_COMMAND BASH_ENV BASH_ALIASES BASH_CMDS") {
		r.conceals("bash runs what " + name + " holds")
	}
	r.wideGlobs = r.wideGlobs || name == "GLOBIGNORE"
	r.shell.set(name, value.Text)
}

// declare follows export, local and their like.
func (r *reader) declare(c *syntax.DeclClause) {
	args := []argv.Word{{Text: c.Variant.Value}}
	for _, a := range c.Args {
		switch {
		case a.Name == nil:
			args = append(args, r.fields(a.Value)...)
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
func (r *reader) setsVariables(name string, args []argv.Word) {
	declares := argv.In(name, declarations)
	for _, arg := range args {
		variable, value, assigns := strings.Cut(arg.Text, "=")
		r.evaluates(arg)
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

package approval

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// harmless reports whether setting a variable leaves alone what programs do. By custom, those that they read are in capitals.
func harmless(name string) bool {
	return name == strings.ToLower(name) && !containsAny(name, "proxy", "npm_", "histchars") || listed(name, "LANG LC_ALL LC_COLLATE TZ NO_COLOR COLUMNS")
}

func (j *judge) assignment(a *syntax.Assign) word {
	value := j.value(a.Value, "")
	if a.Index != nil || a.Array != nil {
		j.uncertain("it uses an array")
		j.expression(&syntax.Assign{Index: a.Index, Array: a.Array})
		value.text = unknown
	}
	if a.Append {
		value.text = j.variable(a.Name.Value) + value.text
	}
	return value
}

// assign sets a variable for the rest of the command.
func (j *judge) assign(name string, value word) {
	j.remember(name, value)
	if !harmless(name) {
		value.text = name + "=" + value.text
		j.authorize(nil, []word{value}, "it sets "+name)
	}
}

func (j *judge) remember(name string, value word) {
	j.mention(value)
	j.evaluates(value)
	if value.computed {
		j.uncertain(notKnown)
	}
	if listed(name, "PS4 PROMPT_COMMAND BASH_ENV BASH_ALIASES BASH_CMDS") {
		j.conceals("bash runs what " + name + " holds")
	}
	j.wideGlobs = j.wideGlobs || name == "GLOBIGNORE"
	j.set(name, value.text)
}

// declare judges export, local and their like.
func (j *judge) declare(c *syntax.DeclClause) {
	args := []word{{text: c.Variant.Value}}
	for _, a := range c.Args {
		switch {
		case a.Name == nil:
			args = append(args, j.fields(a.Value)...)
		case a.Naked && a.Index == nil:
			args = append(args, word{text: a.Name.Value})
		default:
			value := j.assignment(a)
			value.text = a.Name.Value + "=" + value.text
			args = append(args, value)
		}
	}
	j.command(nil, args)
}

func (j *judge) setsVariables(name string, args []word) {
	declares := listed(name, "export declare typeset local readonly")
	for _, arg := range args {
		variable, value, assigns := strings.Cut(arg.text, "=")
		switch j.evaluates(arg); {
		case arg.isOption() && declares && strings.ContainsAny(arg.text, "nluic"), strings.Contains(variable, unknown):
			j.untracked = true
			j.forget()
		case arg.isOption():
			j.forget() // its value may name a variable
		case assigns && declares && syntax.ValidName(variable):
			j.remember(variable, word{text: value})
		case name != "export":
			delete(j.variables, strings.TrimRight(strings.Split(variable, "[")[0], "+"))
		}
	}
	delete(j.variables, "REPLY")
}

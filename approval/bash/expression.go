package bash

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/approval/argv"
)

// expression follows arithmetic, a test or the inside of ${…}. Bash evaluates a variable's value there as code.
func (r *reader) expression(root syntax.Node) {
	depth := 0
	_, isTest := root.(*syntax.TestClause)
	evaluated := !isTest // a test takes its words for text, until one of these operators comes
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.UnaryTest:
			evaluated = evaluated || argv.In(node.Op.String(), "-v -R")
		case *syntax.BinaryTest:
			evaluated = evaluated || argv.In(node.Op.String(), "-eq -ne -lt -le -gt -ge")
		case *syntax.Word:
			w := r.value(node, "")
			r.mention(w)
			if !evaluated {
				return false
			}
			r.evaluates(w)
			if strings.Trim(w.Text, "0123456789") != "" || w.Computed {
				r.uncertain("it evaluates " + argv.Brief(w.Text))
			}
			if !isTest && w.Text != "HOME" {
				delete(r.shell.variables, w.Text)
			}
			if argv.ContainsAny(w.Text, "$(", "`") { // quotes do not protect it everywhere here
				r.conceals("it may run quoted text")
			}
			return false
		}
		if depth++; depth > 10*maxNesting {
			r.refuse(tooDeep)
		}
		return r.spend(1)
	})
}

// evaluates looks for a command in an array's subscript, which runs wherever the text is taken for a variable's name.
func (r *reader) evaluates(w argv.Word) {
	name, subscript, _ := strings.Cut(w.Text, "[")
	if !strings.ContainsAny(name, " \n") && name != "" && argv.ContainsAny(subscript, "$(", "`") {
		r.conceals("it hides a command in a subscript")
	}
}

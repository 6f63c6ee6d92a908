package bash

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/approval/argv"
	"rein/approval/program"
)

// expression follows arithmetic, a test or the inside of ${…}. Bash may evaluate a variable's value there as code.
func (e *expander) expression(root syntax.Node) {
	depth := 0
	_, isTest := root.(*syntax.TestClause)
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.Word:
			w := e.value(node, unquoted)
			e.found.report(Mention{w})
			e.subscript(w)
			if strings.Trim(w.Text, "0123456789") != "" || w.Computed {
				e.found.uncertain(program.Concern("it evaluates " + argv.Brief(w.Text)))
			}
			if !isTest && w.Text != "HOME" {
				delete(e.shell.variables, w.Text)
			}
			if argv.ContainsAny(w.Text, "$(", "`") { // quotes do not protect it everywhere here
				e.found.unseen("it may run quoted text")
			}
			return false
		}
		if depth++; depth > 10*maxNesting {
			e.limit.refuse(tooDeep)
		}
		return e.limit.spend(1)
	})
}

// subscript looks for a text like a[$(code)]. Bash runs that code wherever it takes the text for a variable's name.
func (e *expander) subscript(w argv.Word) {
	name, subscript, _ := strings.Cut(w.Text, "[")
	if !strings.ContainsAny(name, " \n") && name != "" && argv.ContainsAny(subscript, "$(", "`") {
		e.found.unseen("it hides a command in a subscript")
	}
}

package bash

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"rein/approval/argv"
)

// define follows a function's body as if it were called with anything; each call follows it again.
func (r *interpreter) define(c *syntax.FuncDecl) {
	r.found.uncertain("it defines a function")
	if c.Name != nil && !slices.Contains(r.functions[c.Name.Value], c.Body) {
		r.functions[c.Name.Value] = append(r.functions[c.Name.Value], c.Body)
		r.condition = false // one around the definition ends no recursion within it
		r.shell.subshell(func() { r.shell.forget(); r.invoke(c.Body, nil) })
	}
}

// invoke follows a call of a function. A recursion is followed once more, for any arguments.
// One that forks with no condition to end it, as in f() { f | f & }, is a fork bomb.
func (r *interpreter) invoke(body *syntax.Stmt, args []argv.Word) {
	if slices.Contains(r.calling, body) {
		if r.forking && !r.condition {
			r.found.destroys("a fork bomb")
		}
		if len(r.shell.arguments) == 0 { // it is being followed for any arguments already
			return
		}
		args = nil
		r.shell.forget()
	}
	outer, arguments := r.surroundings, r.shell.arguments
	if len(r.calling) == 0 { // only what happens between two calls counts
		r.forking, r.condition = false, false
	}
	r.calling, r.shell.arguments = append(r.calling, body), args
	r.shell.maybe(func() { r.statement(body) })
	r.surroundings, r.shell.arguments = outer, arguments
}

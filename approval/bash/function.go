package bash

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"rein/approval/argv"
)

// define follows a function's body as if it were called with anything; each call follows it again.
func (r *reader) define(c *syntax.FuncDecl) {
	r.uncertain("it defines a function")
	if c.Name != nil && !slices.Contains(r.functions[c.Name.Value], c.Body) {
		r.functions[c.Name.Value] = append(r.functions[c.Name.Value], c.Body)
		bounded := r.bounded
		r.bounded = false // a condition around the definition ends no recursion within it
		r.capture(func() { r.shell.forget(); r.invoke(c.Body, nil) })
		r.bounded = bounded
	}
}

// invoke follows a call of a function. A recursion is followed once more, for any arguments.
func (r *reader) invoke(body *syntax.Stmt, args []argv.Word) {
	if slices.Contains(r.calling, body) {
		if r.forking && !r.bounded {
			r.report(Destruction{"a fork bomb"})
		}
		if len(r.shell.arguments) == 0 { // it is being followed for any arguments already
			return
		}
		args = nil
		r.shell.forget()
	}
	arguments, forking, bounded := r.shell.arguments, r.forking, r.bounded
	if len(r.calling) == 0 { // only what happens between two calls counts
		r.forking, r.bounded = false, false
	}
	r.calling, r.shell.arguments = append(r.calling, body), args
	r.branch(func() { r.statement(body) })
	r.calling, r.shell.arguments, r.forking, r.bounded = r.calling[:len(r.calling)-1], arguments, forking, bounded
}

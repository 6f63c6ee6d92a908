package bash

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"rein/approval/argv"
	"rein/approval/program"
)

// interpreter follows statements and calls. Where its methods return a stream, that is what the code prints.
type interpreter struct {
	*disk
	words *expander

	functions map[string][]*syntax.Stmt
	turns     int // how often the enclosing loops are followed
	surroundings
}

// surroundings are what lies around the current statement. Its end restores them.
type surroundings struct {
	input       program.Stream
	inputMasked bool           // the input may hold a secret that only a mask protects
	call        *Call          // the innermost
	inChange    bool           // a wrapper around it is a Change
	calling     []*syntax.Stmt // the bodies of functions
	forking     bool           // a pipe, or the background
	condition   bool           // a condition or a loop, which may end a recursion
}

func (r *interpreter) statements(stmts []*syntax.Stmt) (output program.Stream) {
	r.input.Files = nil // one statement may read half a name from find, and leave the rest to the next
	for _, stmt := range stmts {
		r.shell.afterFailure()
		output.Text += r.statement(stmt).Text
		if len(output.Text) > maxOutput {
			output = program.UnknownStream
		}
	}
	return output
}

// substitution follows the code in $(…) or <(…), or with fed that in >(…).
func (r *interpreter) substitution(stmts []*syntax.Stmt, fed bool) (output string) {
	input, masked := r.input.Text, r.found.maskedReads
	if fed {
		r.input = program.UnknownStream
		r.found.uncertain("it writes to a process substitution")
	}
	r.shell.subshell(func() { output = r.statements(stmts).Text })
	r.input.Text = input
	if r.found.maskedReads > masked {
		r.found.uncertain(program.CutsMasks)
	}
	return output
}

func (r *interpreter) statement(stmt *syntax.Stmt) program.Stream {
	outer, output := r.surroundings, program.UnknownStream
	r.limit.nest(func() {
		r.forking = r.forking || stmt.Background
		masked := r.found.maskedReads
		for _, redirect := range stmt.Redirs {
			r.redirect(redirect)
		}
		r.inputMasked = r.inputMasked || r.found.maskedReads > masked
		if stmt.Background {
			r.shell.subshell(func() { r.compound(stmt.Cmd) })
			r.shell.set("!", "0")
		} else if printed := r.compound(stmt.Cmd); !slices.ContainsFunc(stmt.Redirs, diverts) {
			output = printed
		}
		if stmt.Negated {
			r.shell.afterFailure()
		}
	})
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 1 && call.Args[0].Lit() == "exec" && r.input.Text != outer.input.Text {
		outer.input = program.UnknownStream // after exec < file, all that follows reads the file
	}
	r.surroundings = outer
	return output
}

func (r *interpreter) compound(command syntax.Command) program.Stream {
	output := program.UnknownStream
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		return r.simple(c)
	case *syntax.BinaryCmd:
		return r.chain(c)
	case *syntax.Block:
		return r.statements(c.Stmts)
	case *syntax.DeclClause:
		r.declare(c)
	case *syntax.Subshell:
		r.shell.subshell(func() { output = r.statements(c.Stmts) })
	case *syntax.TimeClause:
		if c.Stmt != nil {
			r.statement(c.Stmt)
		}
	case *syntax.CoprocClause:
		r.found.uncertain("it starts a coprocess")
		r.input = program.UnknownStream
		r.shell.subshell(func() { r.statement(c.Stmt) })
	case *syntax.FuncDecl:
		r.define(c)
	default:
		r.condition = true
		r.shell.maybe(func() { r.conditional(command) })
	}
	return output
}

func (r *interpreter) conditional(command syntax.Command) {
	switch c := command.(type) {
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			r.statements(c.Cond)
			r.shell.maybe(func() { r.statements(c.Then) })
		}
	case *syntax.WhileClause:
		r.shell.loop(func() { r.statements(slices.Concat(c.Cond, c.Do)) })
	case *syntax.ForClause:
		r.forLoop(c)
	case *syntax.CaseClause:
		r.words.value(c.Word, unquoted)
		for _, item := range c.Items {
			for _, pattern := range item.Patterns {
				r.words.value(pattern, unquoted)
			}
			r.shell.maybe(func() { r.statements(item.Stmts) })
		}
	default: // [[ ]], (( )) and let
		r.words.expression(command)
	}
}

// chain follows a list or a pipe. The parser gives a | b | c as (a | b) | c, which is flattened first.
func (r *interpreter) chain(c *syntax.BinaryCmd) program.Stream {
	isPipe := func(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }
	links := []*syntax.BinaryCmd{c}
	for {
		left, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(c) || c.X.Negated || len(c.X.Redirs) > 0 {
			break
		}
		links, c = append(links, left), left
	}
	slices.Reverse(links)
	if r.limit.spend(len(links)) && isPipe(c) {
		return r.pipe(links)
	}
	r.list(links)
	return program.UnknownStream
}

func (r *interpreter) pipe(links []*syntax.BinaryCmd) (output program.Stream) {
	input, masked := r.input, r.found.maskedReads
	r.forking = true
	r.shell.subshell(func() { output = r.statement(links[0].X) })
	for _, link := range links {
		r.input, r.inputMasked = output, r.inputMasked || r.found.maskedReads > masked
		r.shell.subshell(func() { output = r.statement(link.Y) })
	}
	r.input = input
	return output
}

// list follows commands that are joined by && and ||. In a && b && c || d, c runs only after b, but d after any of them.
func (r *interpreter) list(links []*syntax.BinaryCmd) {
	r.statement(links[0].X)
	for len(links) > 0 {
		if links[0].Op != syntax.AndStmt {
			r.shell.afterFailure()
			r.shell.maybe(func() { r.statement(links[0].Y) })
			links = links[1:]
		}
		r.shell.maybe(func() {
			for ; len(links) > 0 && links[0].Op == syntax.AndStmt; links = links[1:] {
				r.statement(links[0].Y)
			}
		})
	}
}

// forLoop follows the body once for each value, and once for any value if they are not all known.
func (r *interpreter) forLoop(c *syntax.ForClause) {
	body := func() { r.statements(c.Do) }
	iter, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		r.shell.loop(func() { r.words.expression(c.Loop); body() })
		return
	}
	var values []string
	sure := iter.InPos.IsValid() && !c.Select
	for _, item := range r.words.fields(iter.Items...) {
		r.found.Mention(item)
		values, sure = append(values, item.Values()...), sure && !item.HasUnknown()
		if item.Computed {
			r.found.uncertain(program.NotKnown)
		}
	}
	turns := r.turns
	r.turns *= max(1, len(values))
	if r.turns > maxAlternatives {
		values, sure, r.turns = nil, false, turns
	}
	for _, value := range values {
		r.shell.maybe(func() { r.assign(iter.Name.Value, argv.Word{Text: value}); body() })
	}
	if !sure || len(values) == 0 {
		r.shell.loop(func() { r.assign(iter.Name.Value, argv.Word{Text: argv.Unknown}); body() })
	}
	r.turns = turns
}

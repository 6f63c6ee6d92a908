package bash

import (
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/program"

	"mvdan.cc/sh/v3/syntax"
)

func (r *reader) statements(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		r.shell.settle()
		r.statement(stmt)
	}
}

// capture follows body in a subshell and returns what it prints.
func (r *reader) capture(body func()) string {
	printed := r.printed
	r.printed = ""
	r.shell.subshell(body)
	printed, r.printed = r.printed, printed
	return printed
}

// output follows a substitution and returns what it prints.
func (r *reader) output(stmts []*syntax.Stmt) string {
	r.piped = nil // a substitution may have another input
	return r.capture(func() { r.statements(stmts) })
}

// print adds to the forecast of the output. Nothing is added after a part that is not known.
func (r *reader) print(text string) {
	if !strings.HasSuffix(r.printed, argv.Unknown) {
		if len(r.printed)+len(text) > program.MaxForecast {
			text = argv.Unknown
		}
		r.printed += text
	}
}

func (r *reader) statement(stmt *syntax.Stmt) {
	r.nest(func() {
		input, forking, printed := r.input, r.forking, r.printed
		r.forking = forking || stmt.Background
		diverted := false
		for _, redirect := range stmt.Redirs {
			diverted = r.redirect(redirect) || diverted
		}
		if stmt.Background {
			r.shell.subshell(func() { r.compound(stmt.Cmd) })
			r.shell.set("!", "0")
		} else {
			r.compound(stmt.Cmd)
		}
		if stmt.Negated {
			r.shell.settle()
		}
		if diverted && r.printed != printed {
			r.print(argv.Unknown)
		}
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 1 && r.input != input && call.Args[0].Lit() == "exec" {
			input = argv.Unknown // its redirections last
		}
		r.input, r.forking = input, forking
	})
}

// branch follows body, which may not run.
func (r *reader) branch(body func()) {
	printed := r.printed
	r.shell.maybe(body)
	if r.printed != printed {
		r.print(argv.Unknown)
	}
}

func (r *reader) compound(command syntax.Command) {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		r.simple(c)
	case *syntax.DeclClause:
		r.declare(c)
	case *syntax.BinaryCmd:
		r.chain(c)
	case *syntax.Block:
		r.statements(c.Stmts)
	case *syntax.Subshell:
		r.shell.subshell(func() { r.statements(c.Stmts) })
	case *syntax.TimeClause:
		if c.Stmt != nil {
			r.statement(c.Stmt)
		}
	case *syntax.CoprocClause:
		r.uncertain("it starts a coprocess")
		r.input = argv.Unknown
		r.shell.subshell(func() { r.statement(c.Stmt) })
	case *syntax.FuncDecl:
		r.define(c)
	default:
		bounded := r.bounded
		r.bounded = true
		r.conditional(command)
		r.bounded = bounded
	}
}

func (r *reader) conditional(command syntax.Command) {
	switch c := command.(type) {
	case *syntax.IfClause:
		r.branch(func() {
			for ; c != nil; c = c.Else {
				r.statements(c.Cond)
				r.branch(func() { r.statements(c.Then) })
			}
		})
	case *syntax.WhileClause:
		r.branch(func() { r.shell.loop(func() { r.statements(slices.Concat(c.Cond, c.Do)) }) })
	case *syntax.ForClause:
		r.branch(func() { r.forLoop(c) })
	case *syntax.CaseClause:
		r.value(c.Word, "")
		for _, item := range c.Items {
			for _, pattern := range item.Patterns {
				r.value(pattern, "")
			}
			r.branch(func() { r.statements(item.Stmts) })
		}
	default: // [[ ]], (( )) and let
		r.expression(command)
	}
}

// chain follows a list or a pipe. The parser nests each one to the left.
func (r *reader) chain(c *syntax.BinaryCmd) {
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
	if !r.spend(len(links)) {
		return
	}
	if isPipe(c) {
		r.pipe(links)
	} else {
		r.list(links)
	}
}

func (r *reader) pipe(links []*syntax.BinaryCmd) {
	r.forking = true
	r.input = r.capture(func() { r.statement(links[0].X) })
	for _, link := range links {
		r.piped = nil
		if calls(link.X, "find") && calls(link.Y, "xargs") {
			r.piped = r.found
		}
		r.input = r.capture(func() { r.statement(link.Y) })
		r.piped = nil
	}
	r.print(r.input)
}

// list follows commands that are joined by && and ||.
func (r *reader) list(links []*syntax.BinaryCmd) {
	r.statement(links[0].X)
	r.branch(func() {
		for len(links) > 0 { // each run of && starts after a || that any of the earlier ones may have led to
			if links[0].Op == syntax.OrStmt {
				r.shell.settle()
				r.shell.maybe(func() { r.statement(links[0].Y) })
				links = links[1:]
			}
			r.shell.maybe(func() {
				for ; len(links) > 0 && links[0].Op == syntax.AndStmt; links = links[1:] {
					r.statement(links[0].Y)
				}
			})
		}
	})
}

func (r *reader) forLoop(c *syntax.ForClause) {
	body := func() { r.statements(c.Do) }
	iter, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		r.shell.loop(func() { r.expression(c.Loop); body() })
		return
	}
	var values []string
	sure := iter.InPos.IsValid() && !c.Select
	for _, item := range r.fields(iter.Items...) {
		r.mention(item)
		values, sure = append(values, item.Values()...), sure && !item.HasUnknown()
		if item.Computed {
			r.uncertain(program.NotKnown)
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

package approval

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (j *judge) statements(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		j.settle()
		j.statement(stmt)
	}
}

// capture judges body in a subshell and returns what it prints.
func (j *judge) capture(body func()) string {
	printed := j.printed
	j.printed = ""
	j.subshell(body)
	printed, j.printed = j.printed, printed
	return printed
}

func (j *judge) output(stmts []*syntax.Stmt) string {
	j.piped = nil // a substitution may have another input
	return j.capture(func() { j.statements(stmts) })
}

func (j *judge) print(text string) {
	if !strings.HasSuffix(j.printed, unknown) {
		if len(j.printed)+len(text) > 64<<10 {
			text = unknown
		}
		j.printed += text
	}
}

func (j *judge) statement(stmt *syntax.Stmt) {
	j.nest(func() {
		input, forking, printed := j.input, j.forking, j.printed
		j.forking = forking || stmt.Background
		diverted := false
		for _, redirect := range stmt.Redirs {
			diverted = j.redirect(redirect) || diverted
		}
		if stmt.Background {
			j.subshell(func() { j.compound(stmt.Cmd) })
			j.set("!", "0")
		} else {
			j.compound(stmt.Cmd)
		}
		if stmt.Negated {
			j.settle()
		}
		if diverted && j.printed != printed {
			j.print(unknown)
		}
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 1 && j.input != input && call.Args[0].Lit() == "exec" {
			input = unknown // its redirections last
		}
		j.input, j.forking = input, forking
	})
}

// branch judges body, which may not run.
func (j *judge) branch(body func()) {
	printed := j.printed
	j.maybe(body)
	if j.printed != printed {
		j.print(unknown)
	}
}

func (j *judge) compound(command syntax.Command) {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		j.simple(c)
	case *syntax.DeclClause:
		j.declare(c)
	case *syntax.BinaryCmd:
		j.chain(c)
	case *syntax.Block:
		j.statements(c.Stmts)
	case *syntax.Subshell:
		j.subshell(func() { j.statements(c.Stmts) })
	case *syntax.TimeClause:
		if c.Stmt != nil {
			j.statement(c.Stmt)
		}
	case *syntax.CoprocClause:
		j.uncertain("it starts a coprocess")
		j.input = unknown
		j.subshell(func() { j.statement(c.Stmt) })
	case *syntax.FuncDecl:
		j.define(c)
	default:
		bounded := j.bounded
		j.bounded = true
		j.conditional(command)
		j.bounded = bounded
	}
}

func (j *judge) conditional(command syntax.Command) {
	switch c := command.(type) {
	case *syntax.IfClause:
		j.branch(func() {
			for ; c != nil; c = c.Else {
				j.statements(c.Cond)
				j.branch(func() { j.statements(c.Then) })
			}
		})
	case *syntax.WhileClause:
		j.branch(func() { j.loop(func() { j.statements(slices.Concat(c.Cond, c.Do)) }) })
	case *syntax.ForClause:
		j.branch(func() { j.forLoop(c) })
	case *syntax.CaseClause:
		j.value(c.Word, "")
		for _, item := range c.Items {
			for _, pattern := range item.Patterns {
				j.value(pattern, "")
			}
			j.branch(func() { j.statements(item.Stmts) })
		}
	default: // [[ ]], (( )) and let
		j.expression(command)
	}
}

// chain judges a list or a pipe. The parser nests each one to the left.
func (j *judge) chain(c *syntax.BinaryCmd) {
	isPipe := func(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }
	links := []*syntax.BinaryCmd{c}
	for {
		left, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(c) || c.X.Negated || len(c.X.Redirs) > 0 {
			break
		}
		links, c = append(links, left), left
	}
	if slices.Reverse(links); !j.spend(len(links)) {
		return
	}
	if isPipe(c) {
		j.forking = true
		j.input = j.capture(func() { j.statement(c.X) })
		for _, link := range links {
			if j.piped = nil; calls(link.X, "find") && calls(link.Y, "xargs") {
				j.piped = j.found
			}
			j.input = j.capture(func() { j.statement(link.Y) })
			j.piped = nil
		}
		j.print(j.input)
		return
	}
	j.statement(c.X)
	j.branch(func() {
		for len(links) > 0 { // each run of && starts after a || that any of the earlier ones may have led to
			if links[0].Op == syntax.OrStmt {
				j.settle()
				j.maybe(func() { j.statement(links[0].Y) })
				links = links[1:]
			}
			j.maybe(func() {
				for ; len(links) > 0 && links[0].Op == syntax.AndStmt; links = links[1:] {
					j.statement(links[0].Y)
				}
			})
		}
	})
}

func (j *judge) forLoop(c *syntax.ForClause) {
	body := func() { j.statements(c.Do) }
	iter, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		j.loop(func() { j.expression(c.Loop); body() })
		return
	}
	var values []string
	sure := iter.InPos.IsValid() && !c.Select
	for _, item := range j.fields(iter.Items...) {
		j.mention(item)
		values, sure = append(values, item.values()...), sure && !item.hasUnknown()
		if item.computed {
			j.uncertain(notKnown)
		}
	}
	turns := j.turns
	if j.turns = (turns+1)*max(1, len(values)) - 1; j.turns >= maxAlternatives {
		values, sure, j.turns = nil, false, turns
	}
	for _, value := range values {
		j.maybe(func() { j.assign(iter.Name.Value, word{text: value}); body() })
	}
	if !sure || len(values) == 0 {
		j.loop(func() { j.assign(iter.Name.Value, word{text: unknown}); body() })
	}
	j.turns = turns
}

// define judges a function's body as if it were called with anything; each call judges it again.
func (j *judge) define(c *syntax.FuncDecl) {
	j.uncertain("it defines a function")
	if c.Name != nil && !slices.Contains(j.functions[c.Name.Value], c.Body) {
		j.functions[c.Name.Value] = append(j.functions[c.Name.Value], c.Body)
		bounded := j.bounded
		j.bounded = false // a condition around the definition ends no recursion within it
		j.capture(func() { j.forget(); j.invoke(c.Body, nil) })
		j.bounded = bounded
	}
}

func (j *judge) invoke(body *syntax.Stmt, args []word) {
	if slices.Contains(j.calling, body) {
		if j.forking && !j.bounded {
			j.note(forbidden, builtIn+"a fork bomb")
		}
		if len(j.arguments) == 0 { // it is being judged for any arguments already
			return
		}
		args = nil
		j.forget()
	}
	arguments, forking, bounded := j.arguments, j.forking, j.bounded
	if len(j.calling) == 0 { // only what happens between two calls counts
		j.forking, j.bounded = false, false
	}
	j.calling, j.arguments = append(j.calling, body), args
	j.branch(func() { j.statement(body) })
	j.calling, j.arguments, j.forking, j.bounded = j.calling[:len(j.calling)-1], arguments, forking, bounded
}

// expression judges arithmetic, a test or the inside of ${…}. Bash evaluates a variable's value there as code.
func (j *judge) expression(root syntax.Node) {
	depth := 0
	_, isTest := root.(*syntax.TestClause)
	evaluated := !isTest // a test takes its words for text, until one of these operators comes
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.UnaryTest:
			evaluated = evaluated || listed(node.Op.String(), "-v -R")
		case *syntax.BinaryTest:
			evaluated = evaluated || listed(node.Op.String(), "-eq -ne -lt -le -gt -ge")
		case *syntax.Word:
			w := j.value(node, "")
			if j.mention(w); !evaluated {
				return false
			}
			j.evaluates(w)
			if strings.Trim(w.text, "0123456789") != "" || w.computed {
				j.uncertain("it evaluates " + brief(w.text))
			}
			if !isTest && w.text != "HOME" {
				delete(j.variables, w.text)
			}
			if containsAny(w.text, "$(", "`") { // quotes do not protect it everywhere here
				j.conceals("it may run quoted text")
			}
			return false
		}
		if depth++; depth > 10*maxNesting {
			j.refuse(tooDeep)
		}
		return j.spend(1)
	})
}

// evaluates looks for a command in an array's subscript, which runs wherever the text is taken for a variable's name.
func (j *judge) evaluates(w word) {
	if name, subscript, _ := strings.Cut(w.text, "["); !strings.ContainsAny(name, " \n") && name != "" && containsAny(subscript, "$(", "`") {
		j.conceals("it hides a command in a subscript")
	}
}

package bash

import (
	"cmp"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rein/approval/argv"
	"rein/approval/program"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// expander turns syntax into words, with [argv.Unknown] for each part that cannot be known.
type expander struct {
	*disk
	run func(stmts []*syntax.Stmt, fed bool) (output string) // follows a substitution
}

// fields expands the words of a command, following the commands inside them.
func (e *expander) fields(sources ...*syntax.Word) (words []argv.Word) {
	for _, source := range sources {
		for i, alternative := range e.braces(source) {
			if i == maxAlternatives {
				words = append(words, argv.AnyWords)
				break
			}
			var b builder
			e.build(&b, alternative.Parts, unquoted)
			for _, w := range b.finish() {
				if e.limit.spend(1) {
					words = append(words, e.glob(w))
				}
			}
		}
	}
	return words
}

func (e *expander) braces(source *syntax.Word) (words []*syntax.Word) {
	opened := 0
	for _, part := range source.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			opened += strings.Count(lit.Value, "{")
		}
	}
	if opened > maxNesting {
		e.limit.refuse(tooDeep)
	}
	split := *source
	if !e.limit.spend(0) || !syntax.SplitBraces(&split) {
		return []*syntax.Word{source}
	}
	for w, err := range expand.BracesSeq(nil, &split) {
		if err != nil || len(words) > maxAlternatives || !e.limit.spend(len(w.Parts)/16) {
			break
		}
		words = append(words, w)
	}
	return words
}

// value expands a word that is neither split nor globbed.
func (e *expander) value(source *syntax.Word, in quoting) argv.Word {
	b := builder{whole: true}
	if source != nil {
		e.build(&b, source.Parts, in)
	}
	return b.finish()[0]
}

// build adds the parts of a word to b, with a leading tilde expanded.
func (e *expander) build(b *builder, parts []syntax.WordPart, in quoting) {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && lit.Value == ""
	})
	if len(parts) > 0 && in == unquoted {
		if lit, ok := parts[0].(*syntax.Lit); ok && lit.Value[0] == '~' {
			name, _, slash := strings.Cut(lit.Value[1:], "/")
			if home := e.homeOf(name); home != "" && (slash || len(parts) == 1) {
				b.quoted(home)
				parts[0] = &syntax.Lit{Value: lit.Value[1+len(name):]}
			} else if home != "" { // as in ~{,/x}, where braces have cut the word
				b.quoted(argv.Unknown)
			}
		}
	}
	b.parts(parts, in, func(part syntax.WordPart, quoted bool) { e.substitute(b, part, quoted) })
	e.limit.spend(b.text.Len() / 256)
}

// homeOf returns what ~name stands for, or "" if it stays as it is.
func (e *expander) homeOf(name string) string {
	switch {
	case name == "":
		return e.shell.variable("HOME")
	case name == "+":
		return e.shell.variable("PWD")
	case strings.Trim(name, "+-0123456789") == "":
		return argv.Unknown
	}
	if account, err := user.Lookup(name); e.limit.spend(100) && err == nil {
		return filepath.ToSlash(account.HomeDir)
	}
	return ""
}

func (e *expander) substitute(b *builder, part syntax.WordPart, quoted bool) {
	text := argv.Unknown
	switch part := part.(type) {
	case *syntax.ParamExp:
		if e.parameters(b, part, quoted) {
			return
		}
		text = e.parameter(b, part)
	case *syntax.CmdSubst:
		text = strings.TrimRight(e.run(part.Stmts, false), "\n")
		if spelt, sure := spelledOut(part); sure && quoted {
			text = spelt
		} else {
			b.next.Computed = true
		}
	case *syntax.ProcSubst:
		text, b.next.Content = "/dev/fd/63", cmp.Or(e.run(part.Stmts, part.Op == syntax.CmdOut), "\n")
	case *syntax.ArithmExp:
		e.expression(part.X)
		text, b.next.Computed = "0", true
	case *syntax.ExtGlob:
		e.found.unseen("it has an extended glob")
	}
	if e.shell.variable("IFS") != defaultIFS && !quoted && !b.whole {
		text = argv.Unknown
	}
	if e.limit.spend(len(text) / 256) {
		b.expansion(text, quoted)
	}
}

// parameters adds "$@" where the arguments are known, and reports whether it did.
func (e *expander) parameters(b *builder, p *syntax.ParamExp, quoted bool) bool {
	if !plain(p) || p.Param.Value != "@" || len(e.shell.arguments) == 0 || b.whole {
		return false
	}
	for i, argument := range e.shell.arguments[1:] {
		if i > 0 {
			b.finish()
		}
		if e.limit.spend(1 + len(argument.Text)/256) {
			b.expansion(argument.Text, quoted && argument.Pattern == "" && !argument.Split)
		}
	}
	return true
}

// plain reports whether an expansion is just $name or ${name}.
func plain(p *syntax.ParamExp) bool {
	return p.Param != nil && !p.Excl && !p.Length && p.Names == 0 &&
		p.Index == nil && p.Slice == nil && p.Repl == nil && p.Exp == nil
}

func (e *expander) parameter(b *builder, p *syntax.ParamExp) string {
	if p.Param == nil {
		return argv.Unknown
	}
	name := p.Param.Value
	value := e.shell.variable(name)
	if n, err := strconv.Atoi(name); err == nil {
		value = e.shell.argument(n)
	}
	if plain(p) {
		switch {
		case argv.In(name, "? # $ PPID UID EUID"), name == "RANDOM" && value == argv.Unknown: // some number
			value, b.next.Computed = "0", true
		case argv.In(name, "! RANDOM") && value != argv.Unknown: // RANDOM holds what it was given only after an unset
			b.next.Computed = true
		case value == argv.Unknown && !argv.In(name, "PATH PWD USER SHELL TMPDIR"): // any other may hold a secret
			e.found.uncertain(program.Concern("$" + name + " is not known until it runs"))
		}
		b.next.Split = b.next.Split || name == "@"
		return value
	}
	e.found.uncertain(program.Concern("${" + name + "…} is not known until it runs"))
	e.limit.nest(func() { e.expression(p) })
	b.next.Split = b.next.Split || p.Index != nil || name == "@"
	if p.Exp != nil && p.Index == nil && !p.Excl {
		switch op := p.Exp.Op.String(); {
		case op == "@":
			e.found.unseen("${" + name + "@…} can run what the variable holds")
		case argv.In(op, "= :=") && (value == argv.Unknown || value == ""):
			e.shell.set(name, argv.Unknown)
		case argv.In(op, "- :- ? :? = :=") && value != "":
			return value
		}
	}
	return argv.Unknown
}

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
			e.found.Mention(w)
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

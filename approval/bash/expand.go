package bash

import (
	"cmp"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rein/approval/argv"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// publicVariables are those of the environment that hold no secret.
const publicVariables = "PATH PWD USER LOGNAME SHELL LANG TERM OSTYPE HOSTNAME BASH_VERSION TMPDIR GOPATH GOROOT JAVA_HOME VIRTUAL_ENV"

// fields expands the words of a command, following the commands inside them.
func (r *reader) fields(sources ...*syntax.Word) (words []argv.Word) {
	for _, source := range sources {
		for i, alternative := range r.braces(source) {
			if i == maxAlternatives {
				words = append(words, argv.AnyWords)
				break
			}
			var b builder
			r.build(&b, alternative.Parts, "")
			for _, w := range b.finish() {
				if r.spend(1) {
					words = append(words, r.glob(w))
				}
			}
		}
	}
	return words
}

func (r *reader) braces(source *syntax.Word) (words []*syntax.Word) {
	opened := 0
	for _, part := range source.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			opened += strings.Count(lit.Value, "{")
		}
	}
	if opened > maxNesting {
		r.refuse(tooDeep)
	}
	split := *source
	if !r.spend(0) || !syntax.SplitBraces(&split) {
		return []*syntax.Word{source}
	}
	for w, err := range expand.BracesSeq(nil, &split) {
		if err != nil || len(words) > maxAlternatives || !r.spend(len(w.Parts)/16) {
			break
		}
		words = append(words, w)
	}
	return words
}

// value expands a word that is neither split nor globbed. special is as for [builder.parts].
func (r *reader) value(source *syntax.Word, special string) argv.Word {
	b := builder{whole: true}
	if source != nil {
		r.build(&b, source.Parts, special)
	}
	return b.finish()[0]
}

// build adds the parts of a word to b, with a leading tilde expanded.
func (r *reader) build(b *builder, parts []syntax.WordPart, special string) {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && lit.Value == ""
	})
	if len(parts) > 0 && special == "" {
		if lit, ok := parts[0].(*syntax.Lit); ok && lit.Value[0] == '~' {
			name, _, slash := strings.Cut(lit.Value[1:], "/")
			if home := r.homeOf(name); home != "" && (slash || len(parts) == 1) {
				b.quoted(home)
				parts[0] = &syntax.Lit{Value: lit.Value[1+len(name):]}
			} else if home != "" { // braces may have cut the word, so that bash sees a tilde where this does not
				b.quoted(argv.Unknown)
			}
		}
	}
	b.parts(parts, special, func(part syntax.WordPart, quoted bool) { r.substitute(b, part, quoted) })
	r.spend(b.text.Len() / 256)
}

// homeOf returns what ~name stands for, or "" if it stays as it is.
func (r *reader) homeOf(name string) string {
	switch {
	case name == "":
		return r.shell.variable("HOME")
	case name == "+":
		return r.shell.variable("PWD")
	case strings.Trim(name, "+-0123456789") == "":
		return argv.Unknown
	}
	if account, err := user.Lookup(name); r.spend(100) && err == nil {
		return filepath.ToSlash(account.HomeDir)
	}
	return ""
}

func (r *reader) substitute(b *builder, part syntax.WordPart, quoted bool) {
	text := argv.Unknown
	switch part := part.(type) {
	case *syntax.ParamExp:
		if r.parameters(b, part, quoted) {
			return
		}
		text = r.parameter(b, part)
	case *syntax.CmdSubst:
		text, b.next.Computed = strings.TrimRight(r.output(part.Stmts), "\n"), true
	case *syntax.ProcSubst:
		input := r.input
		if part.Op == syntax.CmdOut {
			r.input = argv.Unknown
		}
		text, b.next.Content = "/dev/fd/63", cmp.Or(r.output(part.Stmts), "\n")
		r.input = input
	case *syntax.ArithmExp:
		r.expression(part.X)
		text, b.next.Computed = "0", true
	case *syntax.ExtGlob:
		r.conceals("it has an extended glob")
	}
	if r.shell.variable("IFS") != defaultIFS && !quoted && !b.whole {
		text = argv.Unknown
	}
	if r.spend(len(text) / 256) {
		b.expansion(text, quoted)
	}
}

// parameters adds "$@" where the arguments are known, and reports whether it did.
func (r *reader) parameters(b *builder, p *syntax.ParamExp, quoted bool) bool {
	if !plain(p) || p.Param.Value != "@" || len(r.shell.arguments) == 0 || b.whole {
		return false
	}
	for i, argument := range r.shell.arguments[1:] {
		if i > 0 {
			b.finish()
		}
		if r.spend(1 + len(argument.Text)/256) {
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

func (r *reader) parameter(b *builder, p *syntax.ParamExp) string {
	if p.Param == nil {
		return argv.Unknown
	}
	name := p.Param.Value
	value := r.shell.variable(name)
	if n, err := strconv.Atoi(name); err == nil {
		value = r.shell.argument(n)
	}
	if plain(p) {
		switch {
		case argv.In(name, "? # $ PPID UID EUID"):
			value, b.next.Computed = "0", true
		case value != argv.Unknown:
			b.next.Computed = b.next.Computed || argv.In(name, "! RANDOM")
		case !argv.In(name, publicVariables):
			r.uncertain("$" + name + " is not known until it runs") // it may hold a secret
		}
		b.next.Split = b.next.Split || name == "@"
		return value
	}
	r.uncertain("${" + name + "…} is not known until it runs")
	r.nest(func() { r.expression(p) })
	b.next.Split = b.next.Split || p.Index != nil || name == "@"
	if p.Exp != nil && p.Index == nil && !p.Excl {
		switch op := p.Exp.Op.String(); {
		case op == "@":
			r.conceals("${" + name + "@…} can run what the variable holds")
		case argv.In(op, "= :=") && (value == argv.Unknown || value == ""):
			r.shell.set(name, argv.Unknown)
		case argv.In(op, "- :- ? :? = :=") && value != "":
			return value
		}
	}
	return argv.Unknown
}

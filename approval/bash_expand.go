package approval

import (
	"cmp"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// fields expands the words of a command, judging the commands inside them.
func (j *judge) fields(sources ...*syntax.Word) (words []word) {
	for _, source := range sources {
		for i, alternative := range j.braces(source) {
			if i == maxAlternatives {
				words = append(words, anyWords)
				break
			}
			var b builder
			j.build(&b, alternative.Parts, "")
			for _, w := range b.finish() {
				if j.spend(1) {
					words = append(words, j.glob(w))
				}
			}
		}
	}
	return words
}

func (j *judge) braces(source *syntax.Word) (words []*syntax.Word) {
	opened := 0
	for _, part := range source.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			opened += strings.Count(lit.Value, "{")
		}
	}
	if opened > maxNesting {
		j.refuse(tooDeep)
	}
	split := *source
	if !j.spend(0) || !syntax.SplitBraces(&split) {
		return []*syntax.Word{source}
	}
	for w, err := range expand.BracesSeq(nil, &split) {
		if err != nil || len(words) > maxAlternatives || !j.spend(len(w.Parts)/16) {
			break
		}
		words = append(words, w)
	}
	return words
}

// value expands a word that is neither split nor globbed. special is as for [builder.parts].
func (j *judge) value(source *syntax.Word, special string) word {
	b := builder{whole: true}
	if source != nil {
		j.build(&b, source.Parts, special)
	}
	return b.finish()[0]
}

func (j *judge) build(b *builder, parts []syntax.WordPart, special string) {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && lit.Value == ""
	})
	if len(parts) > 0 && special == "" {
		if lit, ok := parts[0].(*syntax.Lit); ok && lit.Value[0] == '~' {
			name, _, slash := strings.Cut(lit.Value[1:], "/")
			if home := j.homeOf(name); home != "" && (slash || len(parts) == 1) {
				b.quoted(home)
				parts[0] = &syntax.Lit{Value: lit.Value[1+len(name):]}
			} else if home != "" { // braces may have cut the word, so that bash sees a tilde where this does not
				b.quoted(unknown)
			}
		}
	}
	b.parts(parts, special, func(part syntax.WordPart, quoted bool) { j.substitute(b, part, quoted) })
	j.spend(b.text.Len() / 256)
}

func (j *judge) homeOf(name string) string {
	switch {
	case name == "":
		return j.variable("HOME")
	case name == "+":
		return j.variable("PWD")
	case strings.Trim(name, "+-0123456789") == "":
		return unknown
	}
	if account, err := user.Lookup(name); j.spend(100) && err == nil {
		return filepath.ToSlash(account.HomeDir)
	}
	return ""
}

func (j *judge) substitute(b *builder, part syntax.WordPart, quoted bool) {
	text := unknown
	switch part := part.(type) {
	case *syntax.ParamExp:
		if j.parameters(b, part, quoted) {
			return
		}
		text = j.parameter(b, part)
	case *syntax.CmdSubst:
		text, b.next.computed = strings.TrimRight(j.output(part.Stmts), "\n"), true
	case *syntax.ProcSubst:
		input := j.input
		if part.Op == syntax.CmdOut {
			j.input = unknown
		}
		text, b.next.content = "/dev/fd/63", cmp.Or(j.output(part.Stmts), "\n")
		j.input = input
	case *syntax.ArithmExp:
		j.expression(part.X)
		text, b.next.computed = "0", true
	case *syntax.ExtGlob:
		j.conceals("it has an extended glob")
	}
	if j.variable("IFS") != defaultIFS && !quoted && !b.whole {
		text = unknown
	}
	if j.spend(len(text) / 256) {
		b.expansion(text, quoted)
	}
}

// parameters adds "$@" where the arguments are known, and reports whether it did.
func (j *judge) parameters(b *builder, p *syntax.ParamExp, quoted bool) bool {
	if !plain(p) || p.Param.Value != "@" || len(j.arguments) == 0 || b.whole {
		return false
	}
	for i, argument := range j.arguments[1:] {
		if i > 0 {
			b.finish()
		}
		if j.spend(1 + len(argument.text)/256) {
			b.expansion(argument.text, quoted && argument.pattern == "" && !argument.split)
		}
	}
	return true
}

func plain(p *syntax.ParamExp) bool {
	return p.Param != nil && !p.Excl && !p.Length && p.Index == nil && p.Slice == nil && p.Repl == nil && p.Exp == nil && p.Names == 0
}

func (j *judge) parameter(b *builder, p *syntax.ParamExp) string {
	if p.Param == nil {
		return unknown
	}
	name := p.Param.Value
	value := j.variable(name)
	if n, err := strconv.Atoi(name); err == nil && n >= 0 && n < len(j.arguments) && j.arguments[n].pattern == "" &&
		!slices.ContainsFunc(j.arguments[:n+1], func(w word) bool { return w.split }) {
		value = j.arguments[n].text
	}
	if plain(p) {
		switch {
		case listed(name, "? # $ PPID UID EUID"):
			value, b.next.computed = "0", true
		case value != unknown:
			b.next.computed = b.next.computed || listed(name, "! RANDOM")
		case !listed(name, "PATH PWD USER LOGNAME SHELL LANG TERM OSTYPE HOSTNAME BASH_VERSION TMPDIR GOPATH GOROOT JAVA_HOME VIRTUAL_ENV"):
			j.uncertain("$" + name + " is not known until it runs") // it may hold a secret
		}
		b.next.split = b.next.split || name == "@"
		return value
	}
	j.uncertain("${" + name + "…} is not known until it runs")
	j.nest(func() { j.expression(p) })
	b.next.split = b.next.split || p.Index != nil || name == "@"
	if p.Exp != nil && p.Index == nil && !p.Excl {
		switch op := p.Exp.Op.String(); {
		case op == "@":
			j.conceals("${" + name + "@…} can run what the variable holds")
		case listed(op, "= :=") && (value == unknown || value == ""):
			j.set(name, unknown)
		case listed(op, "- :- ? :? = :=") && value != "":
			return value
		}
	}
	return unknown
}

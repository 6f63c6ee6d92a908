package bash

import (
	"errors"
	"strings"

	"rein/approval/argv"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// Split reads the words of one command that has no expansions, as in a rule. Globs stay patterns.
func Split(text string) ([]argv.Word, error) {
	var b builder
	for w, err := range syntax.NewParser().WordsSeq(strings.NewReader(text)) {
		if err != nil {
			return nil, errors.New("it takes the words of one command, with no pipe, list, redirection or open quote")
		}
		expands := false
		b.parts(w.Parts, unquoted, func(syntax.WordPart, bool) { expands = true })
		if expands {
			return nil, errors.New("it takes plain words and *, with no variable or substitution")
		}
		b.finish()
	}
	return b.words, nil
}

// builder joins the parts of a word and splits them into fields, as bash does.
type builder struct {
	whole      bool // there is no splitting, as in an assignment
	words      []argv.Word
	next       argv.Word
	text, glob strings.Builder
	started    bool // the current field exists, even if it is empty
	magic      bool // it has an unquoted *, ? or [
}

func (b *builder) quoted(text string) {
	b.started = true
	b.text.WriteString(text)
	b.glob.WriteString(pattern.QuoteMeta(text, 0))
}

func (b *builder) bare(text string) {
	b.started, b.magic = b.started || text != "", b.magic || strings.ContainsAny(text, "*?[")
	b.text.WriteString(text)
	b.glob.WriteString(text)
}

// expansion adds the value of a variable or substitution.
func (b *builder) expansion(text string, quoted bool) {
	if quoted || b.whole {
		b.quoted(text)
		return
	}
	computed := b.next.Computed
	for i, field := range strings.Split(strings.NewReplacer("\t", " ", "\n", " ").Replace(text), " ") {
		if i > 0 {
			b.finish()
		}
		b.bare(field)
		b.next.Computed = computed
		b.next.Split = b.next.Split || strings.Contains(field, argv.Unknown)
	}
}

// escaped adds source text with its backslashes read.
func (b *builder) escaped(text string, in quoting, add func(string)) {
	for {
		before, after, found := strings.Cut(text, `\`)
		add(before)
		switch {
		case !found:
			return
		case strings.HasPrefix(after, "\n"):
			text = after[1:]
		case after != "" && (in == unquoted || strings.Contains(string(in), after[:1])):
			b.quoted(after[:1])
			text = after[1:]
		default:
			b.quoted(`\`)
			text = after
		}
	}
}

// quoting is where a text stands, given as the characters that a backslash escapes there.
type quoting string

const (
	unquoted   quoting = "" // it escapes any
	inQuotes   quoting = "$`\"\\"
	inDocument quoting = "$`\\"
)

// parts adds the parts of a word and hands each expansion to other.
func (b *builder) parts(parts []syntax.WordPart, in quoting, other func(part syntax.WordPart, quoted bool)) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if in == unquoted {
				b.escaped(part.Value, in, b.bare)
			} else {
				b.escaped(part.Value, in, b.quoted)
			}
		case *syntax.SglQuoted:
			text := part.Value
			if part.Dollar {
				text, _ = expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}})
				if strings.Contains(part.Value, `\c`) || strings.Contains(part.Value, `\x{`) { // bash alone decodes these
					text = argv.Unknown
				}
			}
			b.quoted(text)
		case *syntax.DblQuoted:
			b.started = b.started || len(part.Parts) == 0
			b.parts(part.Parts, inQuotes, other)
		default:
			other(part, in != unquoted)
		}
	}
}

// finish ends the current field and returns all so far.
func (b *builder) finish() []argv.Word {
	if b.started || b.whole {
		b.next.Text = b.text.String()
		if b.magic && !b.whole && pattern.HasMeta(b.glob.String(), 0) && b.next.Text != "[" {
			b.next.Pattern = b.glob.String()
		}
		b.words = append(b.words, b.next)
	}
	*b = builder{whole: b.whole, words: b.words}
	return b.words
}

package approval

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands in a text for a part that cannot be known before the command runs. No command holds a NUL.
const unknown = "\x00"

// maxAlternatives is how many words of a brace expansion or turns of a loop are judged one by one; the rest are unknown.
const maxAlternatives = 256

// word is an argument after expansion.
type word struct {
	text     string
	pattern  string   // if it is a glob
	matches  []string // what the glob finds now
	split    bool     // it may become any number of words
	computed bool     // its text is only a forecast of a substitution's output
	content  string   // what reading it gives, if it is a process substitution
}

var anyWords = word{text: unknown, split: true}

func (w word) hasUnknown() bool { return strings.Contains(w.text, unknown) }
func (w word) isUnsure() bool   { return w.computed || w.hasUnknown() }
func (w word) isOption() bool   { return len(w.text) > 1 && w.text[0] == '-' }

// varies reports whether the word may reach the program as another text.
func (w word) varies() bool { return w.isUnsure() || w.pattern != "" }

// values are the texts that the word may become.
func (w word) values() []string {
	if len(w.matches) > 0 {
		return w.matches
	}
	return []string{w.text}
}

func joinWords(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

func isAssignment(text string) bool {
	name, _, ok := strings.Cut(text, "=")
	return ok && syntax.ValidName(name)
}

// builder joins the parts of a word and splits them into fields, as bash does.
type builder struct {
	whole          bool // there is no splitting, as in an assignment
	words          []word
	next           word
	text, glob     strings.Builder
	started, magic bool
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
	computed := b.next.computed
	for i, field := range strings.Split(strings.NewReplacer("\t", " ", "\n", " ").Replace(text), " ") {
		if i > 0 {
			b.finish()
		}
		b.bare(field)
		b.next.computed = computed
		b.next.split = b.next.split || strings.Contains(field, unknown)
	}
}

// escaped adds source text, in which a backslash quotes the next character if that is special; nothing is, outside quotes.
func (b *builder) escaped(text, special string, add func(string)) {
	for {
		before, after, found := strings.Cut(text, `\`)
		add(before)
		switch {
		case !found:
			return
		case strings.HasPrefix(after, "\n"):
			text = after[1:]
		case after != "" && (special == "" || strings.Contains(special, after[:1])):
			b.quoted(after[:1])
			text = after[1:]
		default:
			b.quoted(`\`)
			text = after
		}
	}
}

// What a backslash quotes.
const (
	inQuotes   = "$`\"\\"
	inDocument = "$`\\"
)

// parts adds the parts of a word and hands each expansion to other. special is empty outside quotes.
func (b *builder) parts(parts []syntax.WordPart, special string, other func(part syntax.WordPart, quoted bool)) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if special == "" {
				b.escaped(part.Value, "", b.bare)
			} else {
				b.escaped(part.Value, special, b.quoted)
			}
		case *syntax.SglQuoted:
			text := part.Value
			if part.Dollar {
				text, _ = expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}})
				if strings.Contains(part.Value, `\c`) || strings.Contains(part.Value, `\x{`) { // bash alone decodes these
					text = unknown
				}
			}
			b.quoted(text)
		case *syntax.DblQuoted:
			b.started = b.started || len(part.Parts) == 0
			b.parts(part.Parts, inQuotes, other)
		default:
			other(part, special != "")
		}
	}
}

// literal adds parts and reports whether they were free of expansions.
func (b *builder) literal(parts []syntax.WordPart) bool {
	plain := true
	b.parts(parts, "", func(syntax.WordPart, bool) { plain = false })
	return plain
}

// finish ends the current field and returns all so far.
func (b *builder) finish() []word {
	if b.started || b.whole {
		if b.next.text = b.text.String(); b.magic && !b.whole && pattern.HasMeta(b.glob.String(), 0) && b.next.text != "[" {
			b.next.pattern = b.glob.String()
		}
		b.words = append(b.words, b.next)
	}
	*b = builder{whole: b.whole, words: b.words}
	return b.words
}

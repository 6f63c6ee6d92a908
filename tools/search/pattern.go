package search

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

const maxPattern = 16 << 10

// Pattern is a regular expression in Go's syntax that is matched against single lines.
type Pattern struct {
	tree    *syntax.Regexp
	program *syntax.Prog
	needles []needle // every match holds one of these; nil if no such list is worth having
}

// Compile prepares a pattern.
func Compile(text string) (*Pattern, error) {
	if len(text) > maxPattern {
		return nil, fmt.Errorf("the pattern is longer than %d KB", maxPattern>>10)
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		const advice = `The syntax is RE2: put \ before a literal ( [ { + * or ?; there is no lookaround or backreference`
		return nil, fmt.Errorf("%w. %s", err, advice)
	}
	tree = tree.Simplify()
	program, err := syntax.Compile(tree)
	return &Pattern{tree, program, required(tree)}, err
}

// Lookalikes returns, for a pattern that is plain text, that text and a pattern for the lines that might only look like it.
// Letters and digits must be there, and a few of any characters may stand for the rest: "it's" gives it.{0,3}s.
// The pattern is nil if the text has no such rest.
func (p *Pattern) Lookalikes() (literal string, similar *Pattern) {
	if p.tree.Op != syntax.OpLiteral || p.tree.Flags&syntax.FoldCase != 0 {
		return "", nil
	}
	literal = string(p.tree.Rune)
	steady := strings.FieldsFunc(literal, func(r rune) bool { return !syntax.IsWordChar(r) && !unicode.Is(unicode.Han, r) })
	if len(steady) == 0 || steady[0] == literal {
		return "", nil
	}
	var text strings.Builder
	for i, rest := 0, literal; i < len(steady); i++ {
		var gap string
		if gap, rest, _ = strings.Cut(rest, steady[i]); i > 0 {
			fmt.Fprintf(&text, ".{0,%d}", len(gap)+2)
		}
		text.WriteString(steady[i])
	}
	similar, _ = Compile(text.String())
	return literal, similar
}

// finder finds a pattern's lines for one goroutine.
type finder struct {
	*automaton
	needles []needle
	next    []int // where each needle comes next
}

func (p *Pattern) finder(ctx context.Context) *finder {
	return &finder{newAutomaton(ctx, p.program), p.needles, make([]int, len(p.needles))}
}

// lines yields, for each matching line of block, where it starts and where its first match ends.
func (f *finder) lines(block []byte) iter.Seq2[int, int] {
	return func(yield func(start, at int) bool) {
		for i := range f.next {
			f.next[i] = -1
		}
		for from := 0; from < len(block); {
			end := len(block) // the automaton reads all that is left, or only the line of the next needle
			if f.needles != nil {
				hit := f.nextNeedle(block, from)
				if hit == len(block) {
					return
				}
				from, end = startOfLine(block, hit), nextLine(block, hit)
			}
			if at := f.match(block[from:end]); at >= 0 {
				if !yield(startOfLine(block, from+at), from+at) {
					return
				}
				end = nextLine(block, from+at)
			}
			from = end
		}
	}
}

func (f *finder) nextNeedle(block []byte, from int) int {
	for i := range f.needles {
		if f.next[i] < from {
			f.next[i] = f.needles[i].index(block, from)
		}
	}
	return slices.Min(f.next)
}

// startOfLine returns where the line that holds block[at] starts.
func startOfLine(block []byte, at int) int { return bytes.LastIndexByte(block[:at], '\n') + 1 }

// nextLine returns where the line after it starts, or len(block).
func nextLine(block []byte, at int) int {
	if i := bytes.IndexByte(block[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(block)
}

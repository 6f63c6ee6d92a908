package search

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"regexp/syntax"
	"slices"
)

const maxPattern = 16 << 10

// Pattern is a regular expression in Go's syntax that is matched against single lines.
type Pattern struct {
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
	return &Pattern{program, required(tree)}, err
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

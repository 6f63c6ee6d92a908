package search

import (
	"context"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

const (
	rowSize   = 256
	maxStates = 4096    // then the automaton starts afresh, which bounds its memory
	maxWide   = 1 << 18 // the same for transitions by other characters than ASCII

	// A transition is the index of a state's row in the table, or one of these.
	unknown   = 0
	matched   = -1
	lineStart = rowSize // the first state; row 0 is unused

	endOfLine rune = -1
)

// automaton matches lines with one table look-up a byte. It is a DFA whose states are built when the text first needs them.
// Package regexp has no DFA, and takes ten times as long for a pattern without needles, such as \p{Han} or \s+$:
// see BenchmarkAgainstRegexp.
type automaton struct {
	ctx     context.Context
	program *syntax.Prog
	table   []int32            // by row and byte
	wide    map[[2]int32]int32 // by row and character, for what the table leaves unknown
	states  []state
	rows    map[string]int32 // by state.key
	visited []bool           // by instruction
}

// state is a place in a line: the instructions that wait there, and the kind of character before it.
type state struct {
	waiting []uint32
	before  rune // endOfLine, 'a' for a word character, or ' ' for any other
}

func (s state) key() string {
	key := []byte{byte(s.before)}
	for _, pc := range s.waiting {
		key = append(key, byte(pc), byte(pc>>8), byte(pc>>16))
	}
	return string(key)
}

func newAutomaton(ctx context.Context, program *syntax.Prog) *automaton {
	a := &automaton{ctx: ctx, program: program, visited: make([]bool, len(program.Inst))}
	a.reset()
	return a
}

func (a *automaton) reset() {
	a.table, a.states = make([]int32, rowSize), make([]state, 1)
	a.wide, a.rows = map[[2]int32]int32{}, map[string]int32{}
	a.row(state{before: endOfLine})
}

func (a *automaton) row(s state) int32 {
	key := s.key()
	if a.rows[key] == unknown {
		a.rows[key] = int32(len(a.table))
		a.table, a.states = append(a.table, make([]int32, rowSize)...), append(a.states, s)
	}
	return a.rows[key]
}

// match returns where the first match in these whole lines ends, or -1.
func (a *automaton) match(text []byte) int {
	row := int32(lineStart)
	for i := 0; i < len(text); {
		for table := a.table; i < len(text); i++ { // nearly all the time is spent here
			next := table[int(row)+int(text[i])]
			if next <= unknown {
				break
			}
			row = next
		}
		if i == len(text) {
			break
		}
		if a.ctx.Err() != nil {
			return -1
		}
		r, size := utf8.DecodeRune(text[i:])
		if r == '\r' && i+1 < len(text) && text[i+1] == '\n' {
			r, size = '\n', 2
		}
		if row = a.step(row, r); row == matched {
			return i
		}
		i += size
	}
	if len(text) > 0 && text[len(text)-1] != '\n' && a.step(row, '\n') == matched {
		return len(text)
	}
	return -1
}

// step returns the transition from a row by a character, and remembers it.
func (a *automaton) step(row int32, r rune) int32 {
	inTable := r < utf8.RuneSelf && r != '\r' // CR needs a look at the next byte
	if inTable && a.table[row+r] != unknown {
		return a.table[row+r]
	}
	if next := a.wide[[2]int32{row, r}]; next != unknown {
		return next
	}
	from := a.states[row/rowSize]
	if len(a.states) > maxStates || len(a.wide) > maxWide {
		a.reset()
		row = a.row(from)
	}
	next := a.follow(from, r)
	if inTable {
		a.table[row+r] = next
	} else {
		a.wide[[2]int32{row, r}] = next
	}
	return next
}

// follow runs the program over one character. A match may start anywhere, so the program's start always waits too.
func (a *automaton) follow(from state, r rune) int32 {
	to := state{before: ' '}
	if r == '\n' {
		r, to.before = endOfLine, endOfLine
	} else if syntax.IsWordChar(r) {
		to.before = 'a'
	}
	clear(a.visited)
	for stack := append([]uint32{uint32(a.program.Start)}, from.waiting...); len(stack) > 0; {
		pc := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if a.visited[pc] {
			continue
		}
		a.visited[pc] = true
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if inst.MatchEmptyWidth(from.before, r) {
				stack = append(stack, inst.Out)
			}
		default:
			if r != endOfLine && inst.MatchRune(r) {
				to.waiting = append(to.waiting, inst.Out)
			}
		}
	}
	slices.Sort(to.waiting)
	to.waiting = slices.Compact(to.waiting)
	return a.row(to)
}

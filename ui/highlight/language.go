package highlight

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/chroma/v3"
)

// resume is a state added to a lexer, in which every line starts.
const resume = "rein-resume"

// deepest bounds the states carried from line to line, which brackets that never close would pile up.
const deepest = 64

// Lexers backtrack, so hostile code can make them crawl. A language may fall behind a pace of perLine by
// Patience; after that its lines stay plain until it has caught up.
const perLine = 2 * time.Millisecond

// Patience is raised by tests, whose colours must not depend on the speed of the machine.
var Patience = time.Second

// language is one of chroma's lexers, made able to stop after a line and carry on with the next.
type language struct {
	lexer      chroma.Lexer
	start      string // the state in which a line starts
	enclosures []enclosure

	mu     sync.Mutex
	behind time.Duration
	stack  []string           // where the line in hand starts
	state  *chroma.LexerState // of the line in hand
}

// enclosure is a comment or string that a lexer matches with one pattern, and so misses in a single line.
type enclosure struct {
	opener, closer string
	kind           chroma.TokenType
}

var commonEnclosures = []enclosure{
	{"/*", "*/", chroma.Comment}, {"<!--", "-->", chroma.Comment}, {"`", "`", chroma.String}, {`"""`, `"""`, chroma.String},
}

// section is a run of lines in another language, which a lexer misses for the same reason.
type section struct{ opener, closer, language string }

var (
	script = section{"<script", "</script", "typescript"}
	styles = section{"<style", "</style", "css"}

	sections = map[string][]section{ // by the name of the lexer
		"HTML":             {script, styles},
		"vue":              {script, styles},
		"Svelte":           {script, styles},
		"Blade":            {script, styles},
		"ERB":              {script, styles},
		"Go HTML Template": {script, styles},
		"Astro":            {script, styles, {"---", "---", "typescript"}},
		"PHTML":            {script, styles, {"<?php", "?>", "php"}},
	}
)

func newLanguage(lexer chroma.Lexer) *language {
	l := &language{lexer: lexer, start: "root"}
	// A lexer that combines others, as those of templates do, hides its rules. Each of its lines starts afresh.
	if patterns, ok := lexer.(*chroma.RegexLexer); ok {
		if resumable, err := l.withResume(patterns); err == nil {
			l.lexer, l.start = resumable, resume
		}
	}
	for _, e := range commonEnclosures { // the lexer is asked which of them its language has
		tokens, _ := l.tokens(e.opener+"a\nb"+e.closer+"\n", nil)
		whole := func(t chroma.Token) bool { return t.Type.InCategory(e.kind) && strings.Contains(t.Value, "a\nb") }
		if slices.ContainsFunc(tokens, whole) {
			l.enclosures = append(l.enclosures, e)
		}
	}
	return l
}

// withResume returns a copy of a lexer with the resume state, which jumps to l.stack.
func (l *language) withResume(original *chroma.RegexLexer) (chroma.Lexer, error) {
	rules, err := original.Rules()
	if err != nil {
		return nil, err
	}
	enter := func(stack func() []string) chroma.MutatorFunc {
		return func(state *chroma.LexerState) error {
			l.state, state.Stack = state, stack()
			return nil
		}
	}
	rules = rules.Merge(chroma.Rules{resume: {
		// chroma comes back to the first state at a line break that nothing matches.
		{Pattern: `\n`, Type: chroma.Text, Mutator: enter(func() []string { return []string{"root"} })},
		{Pattern: ``, Mutator: enter(func() []string { return slices.Clone(l.stack) })},
	}})
	lexer, err := chroma.NewLexer(original.Config(), func() chroma.Rules { return rules })
	if err != nil {
		return nil, err
	}
	return lexer.SetRegistry(registry()), nil
}

// tokens lexes text from a stack of states, and returns the stack at its end.
func (l *language) tokens(text string, stack []string) (tokens []chroma.Token, after []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer func(start time.Time) {
		_ = recover() // chroma reports a pattern's timeout by panicking; the line stays plain
		// The cap keeps a pause of the whole program, as by Ctrl+Z, from being held against the lexer.
		l.behind = max(l.behind+min(time.Since(start), Patience/2)-perLine, 0)
	}(time.Now())
	if l.behind > Patience {
		return nil, nil
	}
	if len(stack) == 0 || len(stack) > deepest {
		stack = []string{"root"}
	}
	l.stack = stack
	sequence, err := l.lexer.Tokenise(&chroma.TokeniseOptions{State: l.start, Nested: true}, text)
	if err != nil {
		return nil, nil
	}
	tokens = slices.Collect(sequence)
	if l.start == resume {
		after = l.state.Stack
	}
	return tokens, after
}

// leftOpen returns the enclosure that rest opens and does not close, given the kind of its first token.
func (l *language) leftOpen(rest string, kind chroma.TokenType) *enclosure {
	isCode := !kind.InCategory(chroma.Literal) && !kind.InCategory(chroma.Comment)
	for i, e := range l.enclosures {
		if leavesOpen(rest, e.opener, e.closer) && (isCode || kind.InCategory(e.kind)) {
			return &l.enclosures[i]
		}
	}
	return nil
}

// sectionAfter returns the section that a line opens and does not close.
func (l *language) sectionAfter(line string) (section, bool) {
	for _, s := range sections[l.lexer.Config().Name] {
		if leavesOpen(strings.TrimSpace(line), s.opener, s.closer) {
			return s, true
		}
	}
	return section{}, false
}

func leavesOpen(text, opener, closer string) bool {
	body, opens := strings.CutPrefix(text, opener)
	return opens && !strings.Contains(body, closer)
}

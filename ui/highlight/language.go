package highlight

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

// resume is a state added to each lexer, in which every line starts.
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

var loaded = struct {
	sync.Mutex
	languages map[chroma.Lexer]*language
}{languages: map[chroma.Lexer]*language{}}

// byName and byPath search the registry themselves: its own fallback tries every pattern with a dozen
// backup suffixes, which takes milliseconds.
func byName(name string) *language {
	name = strings.ToLower(name)
	for _, lexer := range lexers.GlobalLexerRegistry.Lexers {
		if config := lexer.Config(); slices.Contains(config.Aliases, name) || strings.EqualFold(config.Name, name) {
			return load(lexers.Get(name))
		}
	}
	return byPath("." + name)
}

func byPath(path string) *language {
	name := filepath.Base(path)
	var matches chroma.PrioritisedLexers
	for _, lexer := range lexers.GlobalLexerRegistry.Lexers {
		if slices.ContainsFunc(lexer.Config().Filenames, func(pattern string) bool {
			matched, _ := filepath.Match(pattern, name)
			return matched
		}) {
			matches = append(matches, lexer)
		}
	}
	if len(matches) == 0 {
		return nil
	}
	best := 0
	for i := range matches {
		if matches.Less(i, best) {
			best = i
		}
	}
	return load(matches[best])
}

// load takes only lexers made of patterns, which time out. One written as code can loop for ever.
func load(candidate chroma.Lexer) *language {
	lexer, ok := candidate.(*chroma.RegexLexer)
	if !ok {
		return nil
	}
	loaded.Lock()
	defer loaded.Unlock()
	if known := loaded.languages[lexer]; known != nil {
		return known
	}
	l, err := resumable(lexer)
	if err != nil {
		return nil
	}
	for _, e := range []enclosure{{"/*", "*/", chroma.Comment}, {"`", "`", chroma.String}, {`"""`, `"""`, chroma.String}, {"<!--", "-->", chroma.Comment}} {
		tokens, _ := l.tokens(e.opener+"a\nb"+e.closer+"\n", nil)
		whole := func(t chroma.Token) bool { return t.Type.InCategory(e.kind) && strings.Contains(t.Value, "a\nb") }
		if slices.ContainsFunc(tokens, whole) {
			l.enclosures = append(l.enclosures, e)
		}
	}
	loaded.languages[lexer] = l
	return l
}

func resumable(original *chroma.RegexLexer) (*language, error) {
	rules, err := original.Rules()
	if err != nil {
		return nil, err
	}
	l := new(language)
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
	l.lexer = lexer.SetRegistry(lexers.GlobalLexerRegistry)
	return l, nil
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
	sequence, err := l.lexer.Tokenise(&chroma.TokeniseOptions{State: resume, Nested: true}, text)
	if err != nil {
		return nil, nil
	}
	tokens = slices.Collect(sequence)
	return tokens, l.state.Stack
}

// leftOpen returns the enclosure that rest opens and does not close, given the kind of its first token.
func (l *language) leftOpen(rest string, kind chroma.TokenType) *enclosure {
	for i, e := range l.enclosures {
		body, opens := strings.CutPrefix(rest, e.opener)
		if opens && !strings.Contains(body, e.closer) && (kind.InCategory(e.kind) || !kind.InCategory(chroma.Literal) && !kind.InCategory(chroma.Comment)) {
			return &l.enclosures[i]
		}
	}
	return nil
}

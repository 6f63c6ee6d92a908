package highlight

import (
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

// registry holds chroma's lexers, but for that of Plan 9 rc. All others are made of patterns, which time out; that one is
// code, and loops for ever on a lone backtick. It is replaced rather than passed over, since lexers call each other by name.
var registry = sync.OnceValue(func() *chroma.LexerRegistry {
	lexers.Register(chroma.MustNewLexer(lexers.Plan9RC.Config(), lexers.PlaintextRules))
	return lexers.GlobalLexerRegistry
})

var loaded = struct {
	sync.Mutex
	languages map[chroma.Lexer]*language
}{languages: map[chroma.Lexer]*language{}}

// byName and byPath search the registry themselves: its own fallback tries every pattern with a dozen
// backup suffixes, which takes milliseconds. They return nil for an unknown language.
func byName(name string) *language {
	name = strings.ToLower(name)
	for _, lexer := range registry().Lexers {
		if config := lexer.Config(); slices.Contains(config.Aliases, name) || strings.EqualFold(config.Name, name) {
			return load(registry().Get(name))
		}
	}
	return byPath("." + name)
}

func byPath(path string) *language {
	matchesName := func(pattern string) bool {
		matched, _ := filepath.Match(pattern, filepath.Base(path))
		return matched
	}
	var matches chroma.PrioritisedLexers
	for _, lexer := range registry().Lexers {
		if slices.ContainsFunc(lexer.Config().Filenames, matchesName) {
			matches = append(matches, lexer)
		}
	}
	if len(matches) == 0 {
		return nil
	}
	sort.Stable(matches)
	return load(matches[0])
}

func load(lexer chroma.Lexer) *language {
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.languages[lexer] == nil {
		loaded.languages[lexer] = newLanguage(lexer)
	}
	return loaded.languages[lexer]
}

package search

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob chooses files by name or path. The zero value chooses all.
type Glob struct {
	pattern  string
	anchored bool
	negated  bool
}

// ParseGlob reads a pattern. One with no slash matches names at any depth, and a leading "!" inverts it.
// The folders that it names outright are returned as dir, and the glob applies from there.
func ParseGlob(text string) (dir string, glob Glob, err error) {
	text, glob.negated = strings.CutPrefix(strings.TrimSpace(text), "!")
	if strings.HasSuffix(text, "/") {
		text += "**"
	}
	if !doublestar.ValidatePattern(text) {
		return "", glob, fmt.Errorf("the glob %q is not valid: close each [ and {, or put \\ before it", text)
	}
	glob.pattern, glob.anchored = text, strings.Contains(text, "/")
	if glob.anchored && !glob.negated {
		dir, glob.pattern = doublestar.SplitPattern(text)
	}
	return dir, glob, nil
}

func (g Glob) String() string {
	if g.negated {
		return "!" + g.pattern
	}
	return g.pattern
}

// Matches reports whether the glob chooses the file at rel.
func (g Glob) Matches(rel string) bool {
	if !g.anchored {
		rel = rel[strings.LastIndexByte(rel, '/')+1:]
	}
	return g.pattern == "" || doublestar.MatchUnvalidated(g.pattern, rel) != g.negated
}

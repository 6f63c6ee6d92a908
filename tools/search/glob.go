package search

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rein/internal/textfile"
)

// maxGlob is as long as a path can be.
const maxGlob = 4096

// Glob chooses files by name or path. The zero value chooses all.
type Glob struct {
	text     string // as it was written
	pattern  string // for doublestar
	anchored bool
	negated  bool
	loose    bool
}

// ParseGlob reads a pattern. One with no slash matches names at any depth, and a leading "!" inverts it.
// The folders that it names outright are returned as dir, and the glob applies from there.
func ParseGlob(text string) (dir string, glob Glob, err error) {
	if len(text) > maxGlob {
		return "", glob, fmt.Errorf("the glob is longer than %d bytes", maxGlob)
	}
	text, glob.negated = strings.CutPrefix(strings.TrimSpace(text), "!")
	if strings.HasSuffix(text, "/") {
		text += "**"
	}
	glob.text, glob.anchored = text, strings.Contains(text, "/")
	if glob.anchored && !glob.negated {
		dir, glob.text = doublestar.SplitPattern(text)
	}
	if glob.pattern = orLiterally(glob.text); !doublestar.ValidatePattern(glob.pattern) {
		return "", glob, fmt.Errorf("the glob %q is not valid: close each [ and {, or put \\ before it", text)
	}
	return dir, glob, nil
}

// orLiterally lets brackets and braces also stand for themselves, as they do in the names of routes and templates:
// [slug] becomes {[slug],\[slug\]}, which matches the folder [slug] as well as any one of its letters.
func orLiterally(pattern string) string {
	var out strings.Builder
	for i := 0; i < len(pattern); {
		group := pattern[i : i+groupSize(pattern[i:])]
		i += len(group)
		switch {
		case len(group) == 1 || group[0] == '\\':
			out.WriteString(group)
		case group == "{}" || group == "[]":
			out.WriteString(escaped(group))
		case group[0] == '{':
			out.WriteString("{" + orLiterally(group[1:len(group)-1]) + "," + escaped(group) + "}")
		default: // within a choice, a class needs its commas and braces escaped
			out.WriteString("{" + escapeEach(group, "{,}") + "," + escaped(group) + "}")
		}
	}
	return out.String()
}

// groupSize returns the length of what pattern starts with: brackets or braces up to the one that closes them, an escape, or a byte.
func groupSize(pattern string) int {
	closers := map[byte]byte{'[': ']', '{': '}'}
	closer, opens := closers[pattern[0]]
	for i, depth := 0, 0; opens && i < len(pattern); i++ {
		switch pattern[i] {
		case '\\':
			i++
		case pattern[0]:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	if pattern[0] == '\\' {
		return min(2, len(pattern))
	}
	return 1
}

func escaped(group string) string { return escapeEach(group, "[]{,}") }

func escapeEach(text, special string) string {
	var out strings.Builder
	for i, wasEscape := 0, false; i < len(text); i++ {
		if !wasEscape && strings.IndexByte(special, text[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
		wasEscape = !wasEscape && text[i] == '\\'
	}
	return out.String()
}

func (g Glob) String() string {
	if g.negated {
		return "!" + g.text
	}
	return g.text
}

// Loosely returns a glob that also chooses names that differ only in case, spaces and characters that look alike.
func (g Glob) Loosely() Glob {
	if pattern := textfile.LooseName(g.pattern); doublestar.ValidatePattern(pattern) && !g.negated {
		g.pattern, g.loose = pattern, true
	}
	return g
}

// Matches reports whether the glob chooses the file at rel.
func (g Glob) Matches(rel string) bool {
	if !g.anchored {
		rel = rel[strings.LastIndexByte(rel, '/')+1:]
	}
	if g.loose {
		rel = textfile.LooseName(rel)
	}
	return g.text == "" || doublestar.MatchUnvalidated(g.pattern, rel) != g.negated
}

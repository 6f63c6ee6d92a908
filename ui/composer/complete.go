package composer

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const longestPath = 1024

// Index finds paths by a few of their letters. The zero value is an empty one.
type Index struct {
	names, lower []string
	folders      map[string]bool
}

// Add indexes paths and, with a slash at their end, the folders that they lie in.
func (x *Index) Add(paths ...string) {
	if x.folders == nil {
		x.folders = map[string]bool{}
	}
	add := func(name string) { x.names, x.lower = append(x.names, name), append(x.lower, strings.ToLower(name)) }
	for _, path := range paths {
		add(path)
		for end := strings.LastIndexByte(path, '/'); end > 0 && !x.folders[path[:end+1]]; end = strings.LastIndexByte(path[:end], '/') {
			x.folders[path[:end+1]] = true
			add(path[:end+1])
		}
	}
}

// Best returns the names that hold the query's letters in order, the likeliest first.
func (x *Index) Best(query string, most int) (names []string) {
	type match struct{ cost, at int }
	query = strings.ToLower(query)
	var best []match
	for at, name := range x.lower {
		if len(best) == most && len(name) >= best[most-1].cost {
			continue
		}
		if cost, ok := rank(name, query); ok && (len(best) < most || cost < best[most-1].cost) {
			found := match{cost, at}
			place, _ := slices.BinarySearchFunc(best, found, func(a, b match) int { return cmp.Or(a.cost-b.cost, a.at-b.at) })
			best = slices.Insert(best, place, found)[:min(len(best)+1, most)]
		}
	}
	for _, found := range best {
		names = append(names, x.names[found.at])
	}
	return names
}

// rank prefers the start of a name, then any part of it, then part of its path, then scattered letters;
// among equals, the shorter path.
func rank(path, query string) (cost int, ok bool) {
	if !scattered(path, query) {
		return 0, false
	}
	const tier = 1 << 12
	name := path[strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/')+1:]
	switch {
	case strings.HasPrefix(name, query), path == query:
	case strings.Contains(name, query):
		cost = tier
	case strings.Contains(path, query):
		cost = 2 * tier
	case scattered(name, query):
		cost = 3 * tier
	default:
		cost = 4 * tier
	}
	return cost + len(path), true
}

func scattered(text, letters string) bool {
	for _, letter := range letters {
		at := strings.IndexRune(text, letter)
		if at < 0 {
			return false
		}
		text = text[at+utf8.RuneLen(letter):]
	}
	return true
}

// mentions yields the word after each @, and whether it ends the text. An @ that follows a letter or
// a digit belongs to an e-mail address; Chinese needs no space before it.
func mentions(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		parts := strings.Split(text, "@")
		rest := text
		for _, before := range parts[:len(parts)-1] {
			rest = rest[len(before)+1:]
			last, _ := utf8.DecodeLastRuneInString(before)
			if last < utf8.RuneSelf && (unicode.IsLetter(last) || unicode.IsDigit(last) || strings.ContainsRune("_.+-/", last)) {
				continue
			}
			word, quoted := strings.CutPrefix(rest[:min(len(rest), longestPath)], `"`)
			if end := strings.IndexFunc(word, func(r rune) bool { return r == '"' || !quoted && unicode.IsSpace(r) }); end >= 0 {
				word = word[:end]
			}
			if !yield(word, word == rest) {
				return
			}
		}
	}
}

// OpenMention returns what follows the @ of a mention that ends the text.
func OpenMention(text string) (query string, ok bool) {
	for word, last := range mentions(text) {
		query, ok = word, last
	}
	return query, ok
}

// Mention writes a path as the user would.
func Mention(path string) string {
	if strings.ContainsFunc(path, unicode.IsSpace) {
		return `@"` + path + `"`
	}
	return "@" + path
}

// Mentions returns the paths that text names with an @ and that exist. Punctuation or Chinese text may
// follow a path directly.
func Mentions(text string, exists func(path string) bool) (paths []string) {
	for word := range mentions(text) {
		path := word
		for path != "" && !exists(path) {
			last, size := utf8.DecodeLastRuneInString(path)
			if last < utf8.RuneSelf && !strings.ContainsRune(`.,;:!?)]}'`, last) {
				size = len(path) - max(strings.LastIndexFunc(path, func(r rune) bool { return r >= utf8.RuneSelf }), 0)
			}
			path = path[:len(path)-size]
		}
		if (strings.Trim(path, ".") != "" || path == word) && path != "" && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

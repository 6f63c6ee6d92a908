package composer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Index finds names, such as paths, by a few of their letters.
type Index struct {
	names, lower []string
}

// NewIndex indexes names.
func NewIndex(names []string) *Index {
	index := &Index{names: names, lower: make([]string, len(names))}
	for i, name := range names {
		index.lower[i] = strings.ToLower(name)
	}
	return index
}

// WithFolders returns the paths and, with a slash at their end, the folders that they lie in.
func WithFolders(paths []string) []string {
	seen := map[string]bool{}
	all := slices.Clone(paths)
	for _, path := range paths {
		for end := strings.LastIndexByte(path, '/'); end > 0 && !seen[path[:end+1]]; end = strings.LastIndexByte(path[:end], '/') {
			seen[path[:end+1]] = true
			all = append(all, path[:end+1])
		}
	}
	return all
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

// An @ that follows a letter or digit belongs to an e-mail address. Chinese needs no space before it.
var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^\w.+/@-])@(?:"([^"\n]+)"|([^\s@]*))`)
})

// OpenMention returns what follows the @ of a mention that ends the text.
func OpenMention(text string) (query string, ok bool) {
	if !strings.Contains(text, "@") {
		return "", false
	}
	all := mention().FindAllStringSubmatchIndex(text, -1)
	if len(all) == 0 || all[len(all)-1][5] != len(text) {
		return "", false
	}
	return text[all[len(all)-1][4]:], true
}

// Mention writes a path as the user would.
func Mention(path string) string {
	if strings.ContainsFunc(path, func(r rune) bool { return unicode.IsSpace(r) || r == '@' }) {
		return `@"` + path + `"`
	}
	return "@" + path
}

// Mentions returns the paths that text names with an @ and that exist. Punctuation or Chinese text may
// follow a path directly.
func Mentions(text string, exists func(path string) bool) (paths []string) {
	const longest = 1024
	if !strings.Contains(text, "@") {
		return nil
	}
	for _, found := range mention().FindAllStringSubmatch(text, -1) {
		path := found[1] + found[2]
		for path != "" && (len(path) > longest || !exists(path)) {
			last, size := utf8.DecodeLastRuneInString(path)
			if last < utf8.RuneSelf && !strings.ContainsRune(`.,;:!?)]}'"`, last) {
				size = len(path) - max(strings.IndexFunc(path, func(r rune) bool { return r >= utf8.RuneSelf }), 0)
			}
			path = path[:len(path)-size]
		}
		if path != "" && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

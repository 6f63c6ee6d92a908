package composer

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Index finds paths by a few of their letters: "mdw" finds ui/markdown/walk.go. The zero value is an empty one.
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
		if len(best) == most && len(name) >= best[most-1].cost { // a cost is never below the length
			continue
		}
		if cost, ok := matchCost(name, query); ok && (len(best) < most || cost < best[most-1].cost) {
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

// matchCost prefers the start of a name, then any part of it, then part of its path, then scattered letters;
// among equals, the shorter path.
func matchCost(path, query string) (cost int, ok bool) {
	if !hasInOrder(path, query) {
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
	case hasInOrder(name, query):
		cost = 3 * tier
	default:
		cost = 4 * tier
	}
	return cost + len(path), true
}

// hasInOrder reports whether text holds the letters in their order, with anything between them.
func hasInOrder(text, letters string) bool {
	for _, letter := range letters {
		at := strings.IndexRune(text, letter)
		if at < 0 {
			return false
		}
		text = text[at+utf8.RuneLen(letter):]
	}
	return true
}

package composer

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const longestPath = 1024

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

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
			path = shorten(path)
		}
		leftOver := path != word && strings.Trim(path, ".") == "" // "@..." does not name the folder "."
		if path != "" && !leftOver && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// shorten drops what may be the sentence going on after a path: a punctuation mark, or all from the last
// character that is not ASCII. "a.go," and "a.go里" both give "a.go". A word with neither becomes empty.
func shorten(word string) string {
	if strings.ContainsAny(word[len(word)-1:], `.,;:!?)]}'`) {
		return word[:len(word)-1]
	}
	return word[:max(strings.LastIndexFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }), 0)]
}

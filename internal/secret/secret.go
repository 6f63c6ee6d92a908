// Package secret knows which files are secret, learns the values in them, and hides those values in text.
//
// filenames.go is the table of secret files, and search.go and list.go find them on disk. A [Keeper] learns from them
// (keeper.go), from git (history.go) and from variables: settings.go reads any format, and values.go and judge.go
// pick the secrets. mask.go hides what index.go and shapes.go find, and unmask.go puts it back after an edit.
package secret

import (
	"slices"
	"strings"
	"unicode"
)

// Masked is what [Keeper.Mask] leaves of a secret.
const Masked = "[hidden key]"

// MinLength keeps a short key from being masked inside ordinary words.
const MinLength = 8

// Keys keeps those of the values from settings that are worth hiding, as [Clean] leaves them.
func Keys(values ...string) (keys []string) {
	for _, text := range values {
		if text = Clean(text); len(text) >= MinLength && !IsPlaceholder(text) {
			keys = append(keys, text)
		}
	}
	return keys
}

// Clean removes what gets pasted along with a key: spaces, invisible characters, quotes and "Bearer ".
func Clean(key string) string {
	trim := func(text string) string {
		return strings.TrimFunc(text, func(r rune) bool {
			return unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Quotation_Mark) || r == '`'
		})
	}
	// A long key is often copied across lines.
	words := strings.Fields(strings.ReplaceAll(strings.ReplaceAll(trim(key), "\r", ""), "\n", ""))
	if len(words) > 1 && strings.EqualFold(words[0], "Bearer") {
		words = words[1:]
	}
	return trim(strings.Join(words, " "))
}

// Hint shows just enough of a key to tell it from another.
func Hint(key string) string {
	letters := []rune(Clean(key))
	if len(letters) < 20 {
		return "••••"
	}
	return string(letters[:3]) + "••••" + string(letters[len(letters)-4:])
}

// placeholderWords make up what people give to a server that wants no key, or no real password.
var placeholderWords = strings.Fields(`
	sk no not non none null empty dummy fake test example placeholder changeme any anything whatever your my here
	api key apikey token secret password needed required used unused local localhost lm studio lmstudio
	ollama llama cpp llamacpp vllm postgres abc123 123 1234 12345678 123456789 1234567890`)

// IsPlaceholder reports whether a key is a stand-in such as lm-studio, not-needed or sk-xxxxxxxx.
func IsPlaceholder(key string) bool {
	words := strings.FieldsFunc(strings.ToLower(key), func(r rune) bool { return strings.ContainsRune("-_. <>", r) })
	return !slices.ContainsFunc(words, func(word string) bool {
		return strings.Trim(word, "x*") != "" && !slices.Contains(placeholderWords, word)
	})
}

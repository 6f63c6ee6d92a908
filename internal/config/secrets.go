package config

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MaskedKey is what Mask leaves of a secret.
const MaskedKey = "[hidden key]"

// minSecret keeps a short key from being masked inside ordinary words.
const minSecret = 8

// Mask hides every model key and MCP token in sight.
func (s *Settings) Mask(text string) string {
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, secret, MaskedKey)
	}
	return text
}

// Environment is what commands and servers inherit: rein's own, without the model keys.
// A server's token stays, since commands such as gh read the same variable.
func (s *Settings) Environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, text, _ := strings.Cut(variable, "=")
		return slices.Contains(s.keyVars, name) && !isPlaceholder(text) || slices.Contains(s.keys, text)
	})
}

// placeholderWords make up what people give to a server that wants no key, or no real password.
const placeholderWords = " sk no not non none null empty dummy fake test example placeholder changeme any anything whatever your my here" +
	" api key apikey token secret password needed required used unused local localhost lm studio lmstudio ollama llama cpp llamacpp vllm" +
	" postgres abc123 123 1234 12345678 123456789 1234567890 "

// isPlaceholder reports whether a key is a stand-in such as lm-studio, not-needed or sk-xxxxxxxx.
func isPlaceholder(key string) bool {
	words := strings.FieldsFunc(strings.ToLower(key), func(r rune) bool { return strings.ContainsRune("-_. <>", r) })
	return !slices.ContainsFunc(words, func(word string) bool {
		return strings.Trim(word, "x*") != "" && !strings.Contains(placeholderWords, " "+word+" ")
	})
}

func soundsSecret(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"key", "token", "secret", "password", "pass", "passwd", "_pat", "auth", "authorization", "cookie"}, func(word string) bool {
		return strings.HasSuffix(name, word)
	})
}

// holdsKey reports whether an entry's value is a key to a model.
func (e entry) holdsKey() bool {
	return e.is(apiKey) || e.is(header) && soundsSecret(e.path[3])
}

// keyVariables lists the variables that hold model keys, by custom or because one of the layers uses them so.
func keyVariables(dotenv layer, layers ...layer) []string {
	names := []string{"REIN_API_KEY"}
	for _, p := range presets() {
		names = append(names, p.KeyVars...)
	}
	for _, l := range layers {
		names = append(names, referenced(slices.DeleteFunc(l.under("providers"), func(e entry) bool { return !e.holdsKey() }))...)
	}
	for _, v := range reach(dotenv.vars, names) {
		names = append(names, referenced([]entry{{values: []value{v}}})...)
	}
	return distinct(names)
}

// findSecrets includes the keys written in untrusted files, which are secrets all the same.
// It does not follow their ${VAR}, or a stranger could take PATH away from commands.
func (s *Settings) findSecrets() {
	var keys []string
	s.keyVars = keyVariables(s.layers[dotenvLayer], s.layers...)
	for _, name := range s.keyVars {
		keys = append(keys, os.Getenv(name))
	}
	for _, v := range reach(s.files.dotenv.vars, keyVariables(s.files.dotenv, s.files.project, s.files.user)) {
		keys = append(keys, v.plain()...)
	}
	for _, e := range slices.Concat(s.files.project.entries, s.files.user.entries) {
		if e.holdsKey() {
			keys = append(keys, e.values[0].plain()...)
		}
	}
	s.keys = worthMasking(keys)
	s.secrets = worthMasking(append(keys, s.serverTokens()...))
}

// worthMasking returns the real secrets, longest first, since one may hold another.
func worthMasking(written []string) []string {
	var secrets []string
	for _, text := range written {
		if text = cleanKey(text); len(text) >= minSecret && !isPlaceholder(text) {
			secrets = append(secrets, text)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(secrets)
}

// serverTokens lists what the settings of MCP servers hold under a name that sounds secret.
func (s *Settings) serverTokens() (tokens []string) {
	written := slices.Concat(s.files.project.under("mcp"), s.files.mcp.under("mcp"))
	for _, e := range written { // trusted or not, so nothing is expanded
		tokens = append(tokens, tokensIn(e, func(v value) string { return strings.Join(v.plain(), " ") })...)
	}
	expand := func(v value) string {
		text, _ := s.expand(v) // a server that lacks a variable is left out
		return text
	}
	for _, l := range s.layers {
		entries := l.under("mcp")
		for _, e := range entries {
			tokens = append(tokens, tokensIn(e, expand)...)
		}
		for _, name := range referenced(entries) {
			if soundsSecret(name) {
				tokens = append(tokens, expand(value{text: "${" + name + "}"}))
			}
		}
	}
	return slices.DeleteFunc(tokens, func(token string) bool {
		if !filepath.IsAbs(token) {
			return false
		}
		_, err := os.Stat(token) // SSH_KEY names a file
		return err == nil
	})
}

// tokensIn finds a secret variable or header, --token X, token=X in an argument or a query, and a URL's password.
func tokensIn(e entry, read func(value) string) (tokens []string) {
	name := e.path[len(e.path)-1]
	for _, v := range e.values {
		text := read(v)
		if words := strings.Fields(text); len(words) > 0 && soundsSecret(name) {
			tokens = append(tokens, text, words[len(words)-1]) // without a scheme such as Basic
		}
		for _, pair := range strings.FieldsFunc(text, func(r rune) bool { return r == '?' || r == '&' }) {
			if name, token, _ := strings.Cut(pair, "="); soundsSecret(name) {
				tokens = append(tokens, token)
			}
		}
		if address, err := url.Parse(text); err == nil {
			password, _ := address.User.Password()
			tokens = append(tokens, password)
		}
		if name = ""; strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "--no-") && !strings.Contains(text, "=") {
			name = text
		}
	}
	return slices.DeleteFunc(tokens, func(token string) bool { return strings.HasPrefix(token, "--") })
}

// plain returns what a value holds by itself: its text, or the fallbacks of its variables.
func (v value) plain() []string {
	references := v.references()
	if len(references) == 0 {
		return []string{v.text}
	}
	var fallbacks []string
	for _, r := range references {
		fallbacks = append(fallbacks, r.fallback)
	}
	return fallbacks
}

package config

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/secret"
)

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
		for _, name := range variablesIn(entries) {
			if secret.IsName(name) {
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
		if words := strings.Fields(text); len(words) > 0 && secret.IsName(name) {
			tokens = append(tokens, text, words[len(words)-1]) // without a scheme such as Basic
		}
		for _, pair := range strings.FieldsFunc(text, func(r rune) bool { return r == '?' || r == '&' }) {
			if name, token, _ := strings.Cut(pair, "="); secret.IsName(name) {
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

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
	find := func(e entry, read func(value) string) {
		var texts []string
		for _, v := range e.values {
			texts = append(texts, read(v))
		}
		tokens = append(tokens, tokensIn(e.path[len(e.path)-1], texts...)...)
	}
	for _, e := range slices.Concat(s.files.project.under("mcp", "lsp"), s.files.mcp.entries) { // trusted or not, so nothing is expanded
		find(e, func(v value) string { return strings.Join(v.unexpanded(), " ") })
	}
	expand := func(v value) string {
		text, _ := s.expand(v) // a server that lacks a variable is left out
		return text
	}
	for _, l := range s.layers {
		entries := l.under("mcp", "lsp")
		for _, e := range entries {
			find(e, expand)
		}
		for _, name := range variablesIn(entries...) {
			if secret.IsName(name) {
				tokens = append(tokens, expand(value{text: "${" + name + "}"}))
			}
		}
	}
	return withoutPaths(tokens)
}

func withoutPaths(tokens []string) []string {
	return slices.DeleteFunc(tokens, func(token string) bool {
		if !filepath.IsAbs(token) {
			return false
		}
		_, err := os.Stat(token) // SSH_KEY names a file
		return err == nil
	})
}

// tokensIn finds the secrets in one setting of a server. The label is its name, and for an argument the flag before it.
func tokensIn(label string, texts ...string) (tokens []string) {
	for _, text := range texts {
		if fields := strings.Fields(text); len(fields) > 0 && secret.IsName(label) {
			tokens = append(tokens, text, fields[len(fields)-1]) // also without a scheme such as Basic
		}
		tokens = append(tokens, tokensWithin(text)...)
		label = ""
		if strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "--no-") && !strings.Contains(text, "=") {
			label = text
		}
	}
	return slices.DeleteFunc(tokens, func(token string) bool { return strings.HasPrefix(token, "--") })
}

// tokensWithin finds token=X in an argument or a query, and a URL's password.
func tokensWithin(text string) (tokens []string) {
	for _, pair := range strings.FieldsFunc(text, func(r rune) bool { return r == '?' || r == '&' }) {
		if name, token, _ := strings.Cut(pair, "="); secret.IsName(name) {
			tokens = append(tokens, token)
		}
	}
	if address, err := url.Parse(text); err == nil {
		password, _ := address.User.Password()
		tokens = append(tokens, password)
	}
	return tokens
}

package config

import (
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"

	"rein/internal/llm"
)

// urlVars are the variables that move a preset to another URL.
var urlVars = map[string]string{"openai": "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_BASE_URL", "ollama": "OLLAMA_HOST"}

// presets adds the variable in which relays of Anthropic's protocol tell users to put their key.
// It comes first, so that a key to Anthropic itself is not sent in its place.
var presets = sync.OnceValue(func() []llm.Preset {
	all := llm.Presets()
	for i, p := range all {
		if p.Name == "anthropic" {
			all[i].KeyVars = distinct(append([]string{"ANTHROPIC_AUTH_TOKEN"}, p.KeyVars...))
		}
	}
	return all
})

// preset finds a preset by name or alias, and returns the zero one if there is none.
func preset(name string) llm.Preset {
	name = fold(name)
	for _, p := range presets() {
		if fold(p.Name) == name || slices.ContainsFunc(p.Aliases, func(alias string) bool { return fold(alias) == name }) {
			return p
		}
	}
	return llm.Preset{}
}

// presetsAt returns the presets whose own server a URL leads to.
func presetsAt(address string) []llm.Preset {
	origin, _ := splitURL(address)
	return slices.DeleteFunc(slices.Clone(presets()), func(p llm.Preset) bool { return !strings.HasPrefix(p.BaseURL+"/", origin+"/") })
}

func isHome(p llm.Preset, address string) bool {
	return slices.ContainsFunc(presetsAt(address), func(at llm.Preset) bool { return at.Name == p.Name })
}

func presetVars(p llm.Preset) []string {
	if variable, ok := urlVars[p.Name]; ok {
		return append([]string{variable}, p.KeyVars...)
	}
	return p.KeyVars
}

// knownVars lists the variables that rein reads by itself, its own first.
func knownVars() []string {
	var names []string
	for _, pair := range reinVars {
		names = append(names, pair[0])
	}
	for _, p := range presets() {
		names = append(names, presetVars(p)...)
	}
	return names
}

// movedURL is where a layer's variable moves a preset, if it does.
func (s *Settings) movedURL(l layer, p llm.Preset) (string, error) {
	address, err := s.expand(l.vars[urlVars[p.Name]])
	if address = strings.TrimSpace(address); !p.Local || address == "" || strings.Contains(address, "://") {
		return address, err
	}
	// OLLAMA_HOST is mostly a bare host, with or without the port.
	if own, fault := url.Parse(p.BaseURL); fault == nil && !strings.Contains(address, ":") {
		address = net.JoinHostPort(address, own.Port())
	}
	return "http://" + address, err
}

// sameURL compares whole paths, because one gateway can serve many owners.
func sameURL(a, b string) bool {
	originA, pathA := splitURL(a)
	originB, pathB := splitURL(b)
	return originA == originB && pathA == pathB
}

// splitURL drops what differs between spellings of one base URL. It asks the client, which alone knows where a request would go.
func splitURL(address string) (origin, path string) {
	client, err := llm.New(llm.Options{BaseURL: address, Protocol: llm.Chat})
	if err != nil {
		return "invalid://URL", address
	}
	base, _ := url.Parse(client.Options().BaseURL) // the client has just written it
	return base.Scheme + "://" + base.Host, strings.TrimSuffix(base.Path, "/v1") + "?" + base.RawQuery
}

// host names an endpoint that has no provider.
func host(address string) string {
	origin, _ := splitURL(address)
	_, name, _ := strings.Cut(origin, "://")
	return name
}

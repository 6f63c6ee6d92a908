package config

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"rein/internal/llm"
)

// preset finds a preset by name or alias, and returns the zero one if there is none.
func preset(name string) llm.Preset {
	name = fold(name)
	for _, p := range llm.Presets {
		if fold(p.Name) == name || slices.ContainsFunc(p.Aliases, func(alias string) bool { return fold(alias) == name }) {
			return p
		}
	}
	return llm.Preset{}
}

// presetsAt returns the presets whose own server a URL leads to.
func presetsAt(address string) []llm.Preset {
	origin, _ := splitURL(address)
	return slices.DeleteFunc(slices.Clone(llm.Presets), func(p llm.Preset) bool { return !strings.HasPrefix(p.BaseURL+"/", origin+"/") })
}

func isOwnServer(p llm.Preset, address string) bool {
	return slices.ContainsFunc(presetsAt(address), func(at llm.Preset) bool { return at.Name == p.Name })
}

// presetVars lists a preset's variables, such as OPENAI_BASE_URL and OPENAI_API_KEY.
func presetVars(p llm.Preset) []string {
	if p.URLVar != "" {
		return append([]string{p.URLVar}, p.KeyVars...)
	}
	return p.KeyVars
}

// urlFromVariable is the URL that a layer gives a preset through a variable such as OPENAI_BASE_URL, or "" if that is unset.
func (s *Settings) urlFromVariable(l layer, p llm.Preset) (string, error) {
	address, err := s.expand(l.vars[p.URLVar])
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

// splitURL drops what differs between spellings of one base URL, such as https://Relay.test/api/v1/ and https://relay.test/api.
func splitURL(address string) (origin, path string) {
	base, _, err := llm.ParseBaseURL(address, llm.Chat)
	if err != nil {
		return "invalid://URL", address // no preset's origin, and the same only as the very same text
	}
	return base.Scheme + "://" + base.Host, strings.TrimSuffix(base.Path, "/v1") + "?" + base.RawQuery
}

// host names an endpoint that has no provider.
func host(address string) string {
	origin, _ := splitURL(address)
	_, name, _ := strings.Cut(origin, "://")
	return name
}

package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/internal/llm"
)

// ErrNoModel reports that the settings do not say which model to use, or where.
var ErrNoModel = errors.New("no model is set up")

const howToSetUp = "run `rein` to set one up, or set REIN_BASE_URL, REIN_API_KEY and REIN_MODEL. To look around without one, run `rein demo`"

// A choice says where requests go: to a provider, a URL or both. Its rank is that of the layer that made it.
type choice struct {
	provider, url string
	rank          int
}

// These stand in for the rank of a choice that no layer made.
const (
	inferred = -1 // no layer chose, and there was only one candidate
	switched = -2 // the caller asked for a provider other than the configured one, as /model does
)

func (c choice) made() bool { return c.provider != "" || c.url != "" }

func (c choice) name() string {
	if c.provider == "" && c.url != "" {
		return host(c.url)
	}
	return c.provider
}

// Provider names the configured provider, or the host of a URL given alone. It is empty if there is none.
func (s *Settings) Provider() string {
	c, _ := s.chosen()
	return c.name()
}

// Providers lists the names that Connection takes and that are ready for use, the configured one first.
func (s *Settings) Providers() []string {
	names := slices.Concat([]string{s.Provider()}, s.providerTables())
	for _, l := range s.layers {
		for _, p := range llm.Presets {
			if slices.ContainsFunc(presetVars(p), l.has) {
				names = append(names, p.Name)
			}
		}
	}
	return distinct(names)
}

// providerTables lists the providers that have a table.
func (s *Settings) providerTables() []string { return tableNames("providers", s.layers...) }

// distinct drops repeated and empty names.
func distinct(names []string) []string {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(names, func(name string) bool {
		again := seen[name]
		seen[name] = true
		return again
	})
}

// providerName returns a provider's name as its table or else its preset has it.
// "Kimi" gives "moonshot", unless the user has written [providers.kimi].
func (s *Settings) providerName(name string) (string, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	known, p := s.providerTables(), preset(name)
	switch alias := slices.IndexFunc(known, func(other string) bool { return p.Name != "" && preset(other).Name == p.Name }); {
	case name == "" || slices.Contains(known, name):
		return name, nil
	case alias >= 0:
		return known[alias], nil
	case p.Name != "":
		return p.Name, nil
	}
	if len(s.files.project.table("providers", name)) > 0 {
		return "", fmt.Errorf("provider %q is defined in %s, which is not trusted yet; run `rein trust`", name, projectFile)
	}
	for _, p := range llm.Presets {
		known = append(append(known, p.Name), p.Aliases...)
	}
	const otherwise = "Any other needs a [providers.NAME] table with its base_url"
	return "", fmt.Errorf("unknown provider %q; did you mean %s? %s", name, nearest(name, known), otherwise)
}

// lookUp returns the expanded value of the setting at a path, or "" if the layer lacks it.
func (s *Settings) lookUp(l layer, path ...string) (string, error) {
	text, err := s.expand(l.value(path...))
	return strings.TrimSpace(text), err
}

// chosen is the choice of the strongest layer that makes one. Layers do not mix here:
// beside --base-url, the provider in config.toml counts for nothing, so its key cannot follow the flag.
func (s *Settings) chosen() (choice, error) {
	if c, err := s.chosenFrom(flagLayer); err != nil || c.made() {
		return c, err
	}
	return s.infer()
}

// chosenFrom is the strongest choice in the layer at rank and the weaker ones. It is zero if they make none.
func (s *Settings) chosenFrom(rank int) (choice, error) {
	for ; rank < len(s.layers); rank++ {
		if c, err := s.chosenIn(rank); err != nil || c.made() {
			return c, err
		}
	}
	return choice{}, nil
}

// chosenIn is the choice of one layer. A URL alone stands for the provider whose table has that URL, if one does.
func (s *Settings) chosenIn(rank int) (c choice, err error) {
	provider, err1 := s.lookUp(s.layers[rank], "provider")
	address, err2 := s.lookUp(s.layers[rank], "base_url")
	if err = cmp.Or(err1, err2); err != nil {
		return c, err
	}
	c = choice{url: address, rank: rank}
	if c.provider, err = s.providerName(provider); err != nil {
		return c, fmt.Errorf("%s: %w", s.layers[rank].value("provider").where, err)
	}
	if c.provider == "" && c.url != "" {
		for _, name := range s.providerTables() {
			if own, err := s.urlFrom(projectLayer, name); err == nil && sameURL(own, c.url) {
				c.provider = name
				break
			}
		}
	}
	return c, nil
}

// infer chooses when no layer does: the only preset whose *_BASE_URL is set, else the only table, else the only preset with a key.
// Between several it does not guess, since the user's code goes there.
func (s *Settings) infer() (choice, error) {
	presetsWith := func(rank int, vars func(llm.Preset) []string) (names []string) {
		for _, p := range llm.Presets {
			if !p.Local && slices.ContainsFunc(vars(p), s.layers[rank].has) {
				names = append(names, p.Name)
			}
		}
		return names
	}
	moved := func(p llm.Preset) []string { return []string{p.URLVar} }
	keyed := func(p llm.Preset) []string { return p.KeyVars }
	kinds := [][]string{presetsWith(envLayer, moved), presetsWith(dotenvLayer, moved), s.providerTables()}
	advice := howToSetUp
	if slices.ContainsFunc(s.layers, func(l layer) bool { return l.has("REIN_API_KEY") }) {
		advice = "REIN_API_KEY is set, but not where it goes; set REIN_BASE_URL or REIN_PROVIDER"
	} else {
		kinds = append(kinds, presetsWith(envLayer, keyed), presetsWith(dotenvLayer, keyed))
	}
	for _, names := range kinds {
		if len(names) == 1 {
			name, err := s.providerName(names[0])
			return choice{provider: name, rank: inferred}, err
		}
		if len(names) > 1 {
			advice = "choose one of " + strings.Join(names, ", ") + " with --provider or REIN_PROVIDER"
			break
		}
	}
	return choice{}, fmt.Errorf("%w: %s", ErrNoModel, advice)
}

// urlFrom is a provider's URL according to the layer at rank and the weaker ones. It is empty if they give none.
func (s *Settings) urlFrom(rank int, provider string) (string, error) {
	p := preset(provider)
	for _, l := range s.layers[rank:] {
		if address, err := s.urlFromVariable(l, p); err != nil || address != "" {
			return address, err
		}
		if address, err := s.lookUp(l, "providers", provider, "base_url"); err != nil || address != "" {
			return address, err
		}
	}
	return p.BaseURL, nil
}

func (s *Settings) urlOf(c choice) (string, error) {
	if c.url != "" {
		return c.url, nil
	}
	address, err := s.urlFrom(flagLayer, c.provider)
	if err == nil && address == "" {
		err = fmt.Errorf("provider %q has no URL; add base_url under [providers.%[1]s]", c.provider)
	}
	return address, err
}

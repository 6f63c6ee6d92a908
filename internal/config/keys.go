package config

import (
	"cmp"
	"slices"

	"rein/internal/llm"
	"rein/internal/secret"
)

// A key is an API key as written, and its home: the one URL that it was given for. It is sent nowhere else.
type key struct {
	value
	home string // empty if that cannot be known
}

// key picks the strongest key whose home is address. If there is none, where names a key that was held back.
func (s *Settings) key(c choice, address string) (value, error) {
	heldBack := ""
	for _, k := range s.keysFor(c, address) {
		if !sameURL(k.home, address) {
			heldBack = cmp.Or(heldBack, k.where)
			continue
		}
		text, err := s.expand(k.value)
		if text = secret.Clean(text); err != nil || text != "" {
			return value{text: text, where: k.where}, err
		}
	}
	return value{where: heldBack}, nil
}

// keysFor lists the keys that might serve a choice, strongest first.
func (s *Settings) keysFor(c choice, address string) []key {
	keys := s.presetKeys(preset(c.provider), address)
	for rank, l := range s.layers {
		for _, e := range l.provider(c.provider) {
			if e.is(apiKey) {
				v := e.values[0]
				v.where += " api_key"
				keys = append(keys, key{v, s.tableHome(rank, c.provider, address)})
			}
		}
	}
	for _, p := range presetsAt(address) {
		keys = append(keys, s.presetKeys(p, address)...)
	}

	var first, last []key // REIN_API_KEY
	for rank, l := range s.layers {
		v, found := l.vars["REIN_API_KEY"]
		if !found {
			continue
		}
		nearest, err := s.chosenFrom(rank)
		home, _ := s.urlOf(nearest) // empty if it has none
		switch {
		case err != nil: // it may be meant for the provider that is misspelt
			last = append(last, key{value: v})
		case nearest.rank == rank || nearest == c: // it stands beside a URL, or above the one in use
			first = append(first, key{v, home})
		case c.rank == named: // a switch of provider does not take it along
		case s.lacksKey(nearest, home): // a flag overruled the provider that depends on it
			last = append(last, key{v, home})
		default:
			last = append(last, key{v, address})
		}
	}
	return slices.Concat(first, keys, last)
}

// lacksKey reports whether a choice leads to a remote server and has no key of its own.
func (s *Settings) lacksKey(c choice, address string) bool {
	c.rank = named
	own, _ := s.key(c, address)
	return address != "" && !preset(c.provider).Local && own.text == ""
}

// presetKeys gives a preset's key variables the *_BASE_URL in their own source as their home.
// Without one they have two: the *_BASE_URL of the other source, and the preset's own server.
func (s *Settings) presetKeys(p llm.Preset, address string) (keys []key) {
	env, dotenv := s.layers[envLayer], s.layers[dotenvLayer]
	for _, pair := range [][2]layer{{env, dotenv}, {dotenv, env}} {
		source, other := pair[0], pair[1]
		home, err := s.movedURL(source, p)
		if home == "" && err == nil {
			if home, _ = s.movedURL(other, p); isOwnServer(p, address) {
				home = address
			}
		}
		for _, name := range p.KeyVars {
			if v, found := source.vars[name]; found {
				keys = append(keys, key{v, home})
			}
		}
	}
	return keys
}

// tableHome is the home of the key and the headers in one layer's table: the URL in that table or a weaker one,
// or else the preset's. If none of these gives a URL, it is the one in use.
func (s *Settings) tableHome(rank int, provider, inUse string) string {
	home, err := s.urlFrom(rank, provider)
	if err != nil {
		return ""
	}
	return cmp.Or(home, inUse)
}

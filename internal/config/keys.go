package config

import (
	"cmp"
	"slices"

	"rein/internal/llm"
	"rein/internal/secret"
)

// There is one rule for where a key goes: each has a destination, the URL that it was given for, and is sent nowhere else.
// With OPENAI_API_KEY set, `rein --provider openai --base-url https://other.test` therefore sends no key.

// A destination is the one base URL that may get a key or a header.
type destination string

// nowhere is the destination of a key whose URL cannot be worked out, as when the provider beside it is misspelt.
const nowhere destination = ""

func (d destination) is(address string) bool { return d != nowhere && sameURL(string(d), address) }

// A key is an API key as it was written, with its variables not yet expanded.
type key struct {
	value
	goesTo destination
}

// pickKey returns the strongest key that may go to address, or the zero value if there is none.
// heldBack is then the place of the strongest key that goes elsewhere, if any does.
func (s *Settings) pickKey(c choice, address string) (picked value, heldBack string, err error) {
	for _, k := range s.candidateKeys(c, address) {
		if !k.goesTo.is(address) {
			heldBack = cmp.Or(heldBack, k.where)
			continue
		}
		text, err := s.expand(k.value)
		if text = secret.Clean(text); err != nil || text != "" {
			return value{text: text, where: k.where}, "", err
		}
	}
	return value{}, heldBack, nil
}

// candidateKeys lists the keys that might serve a choice, strongest first.
func (s *Settings) candidateKeys(c choice, address string) []key {
	first, last := s.reinKeys(c, address)
	keys := s.presetKeys(preset(c.provider), address)
	for rank, l := range s.layers {
		if v := l.value("providers", c.provider, "api_key"); v.where != "" {
			v.where += " api_key"
			keys = append(keys, key{v, s.tableDestination(rank, c.provider, address)})
		}
	}
	for _, p := range presetsAt(address) { // --base-url https://api.deepseek.com takes DEEPSEEK_API_KEY
		keys = append(keys, s.presetKeys(p, address)...)
	}
	return slices.Concat(first, keys, last)
}

// reinKeys returns each REIN_API_KEY: in first if it comes before the provider's own keys, and in last if after them.
// The variable names no provider, so it belongs to the one that its own layer, or else a weaker one, chooses.
func (s *Settings) reinKeys(c choice, address string) (first, last []key) {
	for rank, l := range s.layers {
		v, found := l.vars["REIN_API_KEY"]
		if !found {
			continue
		}
		owner, err := s.chosenFrom(rank)
		ownersURL, _ := s.urlOf(owner) // nowhere, if it has none
		switch {
		case err != nil: // provider = "deepsek"
			last = append(last, key{v, nowhere})
		case owner.rank == rank || owner == c: // it stands beside REIN_BASE_URL, or above the provider in use
			first = append(first, key{v, destination(ownersURL)})
		case c.rank == switched: // /model does not take it along to another provider
		case s.lacksKey(owner, ownersURL): // a flag overruled the owner, which has no other key, so this one is the owner's
			last = append(last, key{v, destination(ownersURL)})
		default: // the owner can do without it, so it must be meant for what the flag chose
			last = append(last, key{v, destination(address)})
		}
	}
	return first, last
}

// lacksKey reports whether a choice leads to a remote server and has no key of its own.
func (s *Settings) lacksKey(c choice, address string) bool {
	c.rank = switched // leaves out a REIN_API_KEY that stands alone
	own, _, _ := s.pickKey(c, address)
	return address != "" && !preset(c.provider).Local && own.text == ""
}

// presetKeys returns a preset's key variables. OPENAI_API_KEY goes to the OPENAI_BASE_URL of its own source, which is
// the environment or .env. Without one it goes to OpenAI itself, or else to the OPENAI_BASE_URL of the other source.
func (s *Settings) presetKeys(p llm.Preset, address string) (keys []key) {
	env, dotenv := s.layers[envLayer], s.layers[dotenvLayer]
	for _, pair := range [][2]layer{{env, dotenv}, {dotenv, env}} {
		source, other := pair[0], pair[1]
		goesTo, err := s.urlFromVariable(source, p)
		if goesTo == "" && err == nil {
			if goesTo, _ = s.urlFromVariable(other, p); isOwnServer(p, address) {
				goesTo = address
			}
		}
		for _, name := range p.KeyVars {
			if v, found := source.vars[name]; found {
				keys = append(keys, key{v, destination(goesTo)})
			}
		}
	}
	return keys
}

// tableDestination is where the key and the headers of one layer's [providers.NAME] go: to the base_url in that table
// or a weaker one, or else to the preset's. If none of these gives a URL, they go to the one in use.
func (s *Settings) tableDestination(rank int, provider, inUse string) destination {
	address, err := s.urlFrom(rank, provider)
	if err != nil {
		return nowhere
	}
	return destination(cmp.Or(address, inUse))
}

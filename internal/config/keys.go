package config

import (
	"cmp"
	"slices"

	"rein/internal/llm"
	"rein/internal/secret"
)

// A candidate is a key as written, and whether it was given for the URL in question.
type candidate struct {
	value
	fits bool
}

// key picks the strongest key that was given for a URL. If there is none, where names the key that was held back.
//
//	Strongest first                           Given for
//	REIN_API_KEY beside a URL or provider     that URL
//	REIN_API_KEY alone                        what its own or a weaker layer chose
//	the provider's preset variables           see presetKeys
//	api_key in the provider's tables          see meantFor
//	variables of other presets at this URL    see presetKeys
//	REIN_API_KEY alone, but overruled         the choice at start, unless isOnlyKeyBelow
func (s *Settings) key(c choice, address string) (value, error) {
	own := s.presetKeys(preset(c.provider), address)
	for rank, l := range s.layers {
		for _, e := range l.provider(c.provider) {
			if e.is(apiKey) {
				v := e.values[0]
				v.where += " api_key"
				own = append(own, candidate{v, s.meantFor(address, rank, c.provider)})
			}
		}
	}
	for _, p := range presetsAt(address) {
		own = append(own, s.presetKeys(p, address)...)
	}
	var first, last []candidate
	for _, rank := range []int{envLayer, dotenvLayer} {
		v, ok := s.layers[rank].vars["REIN_API_KEY"]
		if !ok {
			continue
		}
		switch with, err := s.chosenIn(rank); {
		case err != nil:
		case with.made():
			given, err := s.urlOf(with)
			first = append(first, candidate{v, err == nil && sameURL(given, address)})
		case c.rank >= rank:
			first = append(first, candidate{v, true})
		case c.rank != named:
			// Set with no URL beside it, and overruled: it serves only an endpoint that has no key of its own.
			last = append(last, candidate{v, !s.isOnlyKeyBelow(rank, address)})
		}
	}
	withheld := ""
	for _, k := range slices.Concat(first, own, last) {
		if !k.fits {
			withheld = cmp.Or(withheld, k.where)
			continue
		}
		text, err := s.expand(k.value)
		if text = secret.Clean(text); err != nil || text != "" {
			return value{text: text, where: k.where}, err
		}
	}
	return value{where: withheld}, nil
}

// isOnlyKeyBelow reports whether the layers below rank choose another, remote provider that has no key of its own.
// A lone REIN_API_KEY is then that provider's.
func (s *Settings) isOnlyKeyBelow(rank int, address string) bool {
	for below := rank + 1; below < len(s.layers); below++ {
		c, err := s.chosenIn(below)
		if err != nil || !c.made() {
			continue
		}
		given, err := s.urlOf(c)
		if err != nil || sameURL(given, address) || preset(c.provider).Local {
			return false
		}
		c.rank = named
		key, _ := s.key(c, given)
		return key.text == ""
	}
	return false
}

// presetKeys binds each of a preset's key variables to the *_BASE_URL beside it, or else to the preset.
func (s *Settings) presetKeys(p llm.Preset, address string) []candidate {
	movedTo := func(rank int) (moved, here bool) {
		to, err := s.movedURL(s.layers[rank], p)
		return to != "" || err != nil, to != "" && sameURL(to, address)
	}
	var keys []candidate
	for _, ranks := range [][2]int{{envLayer, dotenvLayer}, {dotenvLayer, envLayer}} {
		rank, other := ranks[0], ranks[1]
		moved, fits := movedTo(rank)
		if !moved {
			_, fits = movedTo(other)
			fits = fits || isOwnServer(p, address)
		}
		for _, name := range p.KeyVars {
			if v, ok := s.layers[rank].vars[name]; ok {
				keys = append(keys, candidate{v, fits})
			}
		}
	}
	return keys
}

// meantFor reports whether the key and headers in one layer's table were written for a URL.
// That is the URL in the same table or a weaker one, or the preset's; with none of these, it is left open.
func (s *Settings) meantFor(address string, rank int, provider string) bool {
	given, err := s.urlFrom(rank, provider)
	return err == nil && (given == "" || sameURL(given, address))
}

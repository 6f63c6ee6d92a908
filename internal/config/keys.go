package config

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"unicode"

	"rein/internal/llm"
)

// minSecret keeps placeholders such as "ollama" and "EMPTY" from being masked wherever they occur.
const minSecret = 8

// A candidate is a key as written, and whether it was given for the URL in question.
type candidate struct {
	value
	fits bool
}

// key picks the strongest key that was given for a URL. If there is none, where names the key that was held back.
func (s *Settings) key(c choice, address string) (value, error) {
	own := s.presetKeys(preset(c.provider), address)
	for rank, l := range s.layers {
		for _, e := range s.table(l, c.provider) {
			if e.setting.name == "providers.*.api_key" {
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
		case with.provider != "" || with.url != "":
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
		if text = CleanKey(text); err != nil || text != "" {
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
		if err != nil || c.provider == "" && c.url == "" {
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
			fits = fits || isHome(p, address)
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

// CleanKey removes what gets pasted along with a key: spaces, invisible characters, quotes and "Bearer ".
func CleanKey(key string) string {
	trim := func(text string) string {
		return strings.TrimFunc(text, func(r rune) bool {
			return unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Quotation_Mark) || r == '`'
		})
	}
	words := strings.Fields(strings.NewReplacer("\r", "", "\n", "").Replace(trim(key))) // a long key is often copied across lines
	if len(words) > 1 && strings.EqualFold(words[0], "Bearer") {
		words = words[1:]
	}
	return trim(strings.Join(words, " "))
}

// Mask shows just enough of a key to tell it from another.
func Mask(key string) string {
	letters := []rune(CleanKey(key))
	if len(letters) < 20 {
		return "••••"
	}
	return string(letters[:3]) + "••••" + string(letters[len(letters)-4:])
}

func soundsSecret(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"key", "token", "secret", "password", "authorization", "cookie"}, func(word string) bool {
		return strings.HasSuffix(name, word)
	})
}

// holdsKey reports whether an entry's value is a key to a model.
func (e entry) holdsKey() bool {
	return e.setting != nil && (e.setting.name == "providers.*.api_key" || e.setting.name == "providers.*.headers.*" && soundsSecret(e.path[3]))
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
	s.KeyVars = keyVariables(s.layers[dotenvLayer], s.layers...)
	for _, name := range s.KeyVars {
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
	for i, key := range keys {
		keys[i] = CleanKey(key)
	}
	s.Secrets = slices.DeleteFunc(distinct(keys), func(key string) bool { return len(key) < minSecret })
	slices.SortFunc(s.Secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.KeyVars = slices.DeleteFunc(s.KeyVars, func(name string) bool { return os.Getenv(name) == "" })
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

package config

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// reinVars are rein's own variables and the settings that they stand for.
var reinVars = [][2]string{
	{"REIN_PROVIDER", "provider"}, {"REIN_BASE_URL", "base_url"}, {"REIN_API_KEY", "api_key"}, {"REIN_MODEL", "model"},
}

// The places of the layers in Settings.layers.
const (
	flagLayer = iota
	envLayer
	dotenvLayer
	projectLayer
	mcpLayer
	userLayer
	savedLayer
)

// errWaiting marks a variable that only an untrusted .env holds.
var errWaiting = errors.New("is set in .env, which is not trusted yet; run `rein trust`")

// environment is the layer of the process's variables.
func environment() layer {
	l := layer{vars: map[string]value{}}
	for _, name := range knownVars() {
		if text := os.Getenv(name); strings.TrimSpace(text) != "" {
			l.vars[name] = value{text: text, where: name, literal: true}
		}
	}
	return l.withReinVars()
}

// withReinVars adds an entry for each of rein's own variables.
func (l layer) withReinVars() layer {
	for _, pair := range reinVars {
		if v, ok := l.vars[pair[0]]; ok {
			e := newEntry(v.where, "", pair[1])
			e.values[0] = v
			l.entries = append(l.entries, e)
		}
	}
	return l
}

// A reference is one ${NAME} or ${NAME:-fallback} in a value.
type reference struct {
	name, fallback string
	hasFallback    bool
	start, end     int
}

// references leaves any other use of $ alone, since keys and shell arguments contain it.
func (v value) references() []reference {
	var found []reference
	for at := 0; !v.literal; {
		open := strings.Index(v.text[at:], "${")
		if open < 0 {
			break
		}
		inside, _, closed := strings.Cut(v.text[at+open+2:], "}")
		if !closed {
			break
		}
		r := reference{start: at + open, end: at + open + len(inside) + 3}
		r.name, r.fallback, r.hasFallback = strings.Cut(inside, ":-")
		if r.name = strings.TrimSpace(r.name); isName(r.name) {
			found = append(found, r)
		}
		at = r.end
	}
	return found
}

func isName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}

// braced reads a value that is just $NAME as ${NAME}.
func braced(text string) string {
	if name, ok := strings.CutPrefix(strings.TrimSpace(text), "$"); ok && isName(name) {
		return "${" + name + "}"
	}
	return text
}

// expand fills in variables from the environment, then from the trusted .env. An empty variable is not set.
func (s *Settings) expand(v value) (string, error) {
	budget := 1000
	return s.expandWithin(v, &budget)
}

// expandWithin spends the budget on each variable of .env, where one may refer to another, or to itself.
func (s *Settings) expandWithin(v value, budget *int) (string, error) {
	var out strings.Builder
	at := 0
	for _, r := range v.references() {
		text := os.Getenv(r.name)
		inner, trusted := s.layers[dotenvLayer].vars[strings.ToUpper(r.name)]
		_, written := s.files.dotenv.vars[strings.ToUpper(r.name)]
		switch {
		case text != "":
		case trusted:
			if *budget--; *budget < 0 {
				return "", fmt.Errorf("%s: ${%s} refers to itself", v.where, r.name)
			}
			var err error
			if text, err = s.expandWithin(inner, budget); err != nil {
				return "", err
			}
		case r.hasFallback:
			text = r.fallback
		case written:
			return "", fmt.Errorf("%s: %s %w", v.where, r.name, errWaiting)
		default:
			return "", fmt.Errorf("%s: %s is not set; export it or add it to .env", v.where, r.name)
		}
		out.WriteString(v.text[at:r.start])
		out.WriteString(text)
		at = r.end
	}
	return out.String() + v.text[at:], nil
}

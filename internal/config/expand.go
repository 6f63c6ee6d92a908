package config

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"rein/internal/dotenv"
)

// errUntrusted marks a variable that only an untrusted .env holds.
var errUntrusted = errors.New("is set in .env, which is not trusted yet; run `rein trust`")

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
		if r.name = strings.TrimSpace(r.name); dotenv.IsName(r.name) {
			found = append(found, r)
		}
		at = r.end
	}
	return found
}

// withBraces reads a value that is just $NAME as ${NAME}.
func withBraces(text string) string {
	if name, ok := strings.CutPrefix(strings.TrimSpace(text), "$"); ok && dotenv.IsName(name) {
		return "${" + name + "}"
	}
	return text
}

// expand fills in variables from the environment, then from the trusted .env. An empty variable is not set.
func (s *Settings) expand(v value) (string, error) {
	budget := 1000
	return s.expandWithin(v, &budget)
}

// expandWithin counts each variable that it takes from .env against a budget, which ends a circle such as A=${A}.
func (s *Settings) expandWithin(v value, budget *int) (string, error) {
	var out strings.Builder
	at := 0
	for _, r := range v.references() {
		text := os.Getenv(r.name)
		inner, trusted := s.layers[dotenvLayer].vars[strings.ToUpper(r.name)]
		_, written := s.files.dotenv.vars[strings.ToUpper(r.name)]
		switch {
		case text != "":
		case r.name == "workspaceFolder": // as editors write it in .mcp.json
			text = s.Workspace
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
			return "", fmt.Errorf("%s: %s %w", v.where, r.name, errUntrusted)
		default:
			return "", fmt.Errorf("%s: %s is not set; export it or add it to .env", v.where, r.name)
		}
		out.WriteString(v.text[at:r.start])
		out.WriteString(text)
		at = r.end
	}
	return out.String() + v.text[at:], nil
}

// withDependencies returns the named variables and those that they refer to: with A=${B} in all, A brings B along.
func withDependencies(all map[string]value, names []string) map[string]value {
	found := map[string]value{}
	for i := 0; i < len(names); i++ {
		name := strings.ToUpper(names[i])
		if v, ok := all[name]; ok && found[name].text == "" {
			found[name] = v
			names = append(names, v.variables()...)
		}
	}
	return found
}

// variables lists the variables that the value names.
func (v value) variables() (names []string) {
	for _, r := range v.references() {
		names = append(names, r.name)
	}
	return names
}

// variablesIn lists the variables that the entries' values name.
func variablesIn(entries ...entry) (names []string) {
	for _, e := range entries {
		for _, v := range e.values {
			names = append(names, v.variables()...)
		}
	}
	return names
}

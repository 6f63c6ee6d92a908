package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"rein/internal/llm"
)

// validate gives each entry its setting and the schema's spelling, and refuses whatever is wrong before it is used.
// Of the entries that open a table it keeps those that name a provider or a server.
func validate(entries []entry) (layer, error) {
	var l layer
	seen := map[string]string{}
	for _, e := range entries {
		if err := e.identify(); err != nil {
			return l, err
		}
		if e.table {
			if len(e.path) == 2 {
				l.entries = append(l.entries, e)
			}
			continue
		}
		if first, twice := seen[e.name()]; twice {
			return l, fmt.Errorf("%s: %s is already set at %s; keep one", e.where, e.name(), first)
		}
		seen[e.name()] = e.where
		if err := e.readValues(); err != nil {
			return l, err
		}
		l.entries = append(l.entries, e)
	}
	return l, nil
}

// readValues reads an entry's values as its setting's form says, and checks them.
func (e entry) readValues() error {
	if e.list && !e.setting.form.takesList() {
		return fmt.Errorf("%s: %s takes one value, not a list", e.where, e.name())
	}
	if !e.list && e.is(arguments) {
		return fmt.Errorf(`%s: %s takes a list, as in ["-y", "server"]`, e.where, e.name())
	}
	for i := range e.values {
		v := &e.values[i]
		v.literal = e.is(literal) || e.is(literalList)
		if e.is(apiKey) {
			v.text = withBraces(v.text)
		}
	}
	return e.check()
}

// check tries the values that name no variable. The others are checked when they are used.
func (e entry) check() error {
	scratch := target{settings: &Settings{}, options: &llm.Options{}, server: &MCPServer{}, hook: &Hook{}, language: &LanguageServer{}}
	e.values = slices.DeleteFunc(slices.Clone(e.values), func(v value) bool { return len(v.references()) > 0 })
	return scratch.settings.apply(scratch, e)
}

// identify finds the entry's setting, and spells its path as the schema does: Providers.Relay.baseUrl becomes providers.relay.base_url.
func (e *entry) identify() error {
	prefix := ""
	for i, part := range e.path {
		if len(part) > maxName {
			return fmt.Errorf("%s: a name is longer than %d bytes", e.where, maxName)
		}
		known := namesUnder(prefix)
		switch found := slices.IndexFunc(known, func(name string) bool { return fold(name) == fold(part) }); {
		case len(known) == 0:
			return e.notATable(i)
		case known[0] == "*":
			if prefix == "providers." {
				e.path[i] = strings.ToLower(strings.TrimSpace(part))
			}
			prefix += "*."
		case found < 0:
			return fmt.Errorf("%s: unknown setting %s; %s", e.where, spelt(e.path[:i+1]...), advice(part, known))
		default:
			e.path[i] = known[found]
			prefix += known[found] + "."
		}
	}
	i := slices.IndexFunc(schema, func(s setting) bool { return s.name+"." == prefix })
	switch {
	case i >= 0 && e.table:
		return e.notATable(len(e.path))
	case i < 0 && !e.table:
		return fmt.Errorf("%s: %s is a table; write [%[2]s] and its settings below it", e.where, e.name())
	case i >= 0:
		e.setting = &schema[i]
	}
	return nil
}

func (e entry) notATable(depth int) error {
	err := fmt.Errorf("%s: %s takes a value, not a table", e.where, spelt(e.path[:depth]...))
	if e.path[0] == "provider" {
		err = fmt.Errorf("%w; did you mean [providers.NAME]?", err)
	}
	return err
}

// namesUnder lists the names that may follow a prefix: "rules." gives allow, ask and deny, and "providers." gives *.
func namesUnder(prefix string) []string {
	var names []string
	for _, s := range schema {
		if rest, ok := strings.CutPrefix(s.name, prefix); ok {
			name, _, _ := strings.Cut(rest, ".")
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

// advice says where a misplaced name belongs, or else which name is nearest.
func advice(name string, known []string) string {
	if near := nearest(name, known); strings.Contains(fold(near), fold(name)) {
		return "did you mean " + near + "?"
	}
	for _, s := range schema {
		path := strings.Split(strings.TrimSuffix(s.name, ".*"), ".")
		switch last := len(path) - 1; {
		case fold(path[last]) != fold(name):
		case last == 0:
			return "it belongs at the top of the file, before any [table]"
		default:
			return "it belongs under [" + strings.Replace(strings.Join(path[:last], "."), "*", "NAME", 1) + "]"
		}
	}
	return "did you mean " + nearest(name, known) + "?"
}

// nearest returns the known name that is most like name. One that contains it is preferred, so key gives api_key.
func nearest(name string, known []string) string {
	name = fold(name[:min(len(name), 64)])
	distance := func(other string) int {
		other = fold(other)
		d := levenshtein.ComputeDistance(name, other)
		if strings.Contains(other, name) || strings.Contains(name, other) {
			return d
		}
		return 4 * d
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}

// fold makes base_url, BASE-URL and baseUrl one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-. ", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

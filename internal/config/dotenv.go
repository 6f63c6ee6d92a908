package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rein/internal/dotenv"
)

// parseDotenv never fails, since the file is mostly the project's own. A later line wins, and an empty value unsets.
func parseDotenv(file string, text []byte) (layer, error) {
	l := layer{vars: map[string]value{}}
	for _, a := range dotenv.Parse(string(text)) {
		v := value{text: a.Value, where: fmt.Sprintf("%s:%d %s", file, a.Line, a.Name), literal: a.Literal}
		if !v.literal {
			v.text = withBraces(v.text)
		}
		l.vars[a.Name] = v
	}
	maps.DeleteFunc(l.vars, func(_ string, v value) bool { return v.text == "" })
	return l, nil
}

// keepOwnVariables forgets the lines of .env that no setting could use, and reports misspelt ones.
func (f *files) keepOwnVariables() (notices []string) {
	all := f.dotenv.vars
	wanted := slices.Concat(knownVars(), variablesIn(f.entries()...))
	f.dotenv.vars = withDependencies(all, wanted)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if _, kept := f.dotenv.vars[name]; !kept && strings.HasPrefix(name, "REIN_") {
			notices = append(notices, fmt.Sprintf("%s is not a setting; did you mean %s?", all[name].where, nearest(name, ownVars)))
		}
	}
	f.dotenv.entries = ownEntries(f.dotenv.vars)
	return notices
}

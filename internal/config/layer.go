package config

import (
	"slices"
	"strconv"
	"strings"

	"rein/internal/dotenv"
)

// A layer's rank is its index in Settings.layers. A lower rank is stronger.
const (
	flagLayer = iota
	envLayer
	dotenvLayer
	projectLayer
	mcpLayer
	userLayer
	savedLayer // the rules saved from reviews
)

// A layer is one source of settings.
type layer struct {
	file    string // empty for the flags and the environment
	entries []entry
	vars    map[string]value // the variables of a .env, by upper-case name
}

// An entry is one setting as it was written. `deny = ["a", "b"]` under [rules] has the path rules, deny and two values.
type entry struct {
	path    []string
	where   string // file:line, a flag or a variable
	values  []value
	list    bool
	table   bool // it opens a table, and has no values
	setting *setting
	span    // zero for one within { }, which shares its line
}

// A value is a piece of text and its place.
type value struct {
	text, where string
	literal     bool // ${VAR} in it is not expanded
	span
}

// A span is where something stands in a TOML file, in bytes.
type span struct{ start, end int }

func (e entry) name() string { return spelt(e.path...) }

// spelt writes a path as TOML would, with nothing in it that could act on a terminal.
func spelt(path ...string) string {
	parts := slices.Clone(path)
	for i, part := range parts {
		if !dotenv.IsName(strings.ReplaceAll(part, "-", "_")) {
			parts[i] = strconv.Quote(part)
		}
	}
	return strings.Join(parts, ".")
}

func (l layer) has(variable string) bool { return l.vars[variable].text != "" }

// under returns the entries whose path starts with one of the names.
func (l layer) under(names ...string) []entry {
	var found []entry
	for _, e := range l.entries {
		if slices.Contains(names, e.path[0]) {
			found = append(found, e)
		}
	}
	return found
}

// value returns the one value of the setting at a path, or the zero value if the layer lacks it.
func (l layer) value(path ...string) value {
	for _, e := range l.entries {
		if slices.Equal(e.path, path) {
			return e.values[0]
		}
	}
	return value{}
}

// table returns the entries of [section.name].
func (l layer) table(section, name string) []entry {
	return slices.DeleteFunc(l.under(section), func(e entry) bool { return e.path[1] != name })
}

// tablesIn returns each [section.NAME] whole from the first layer that has it,
// so that one file's header never goes to another's URL.
func tablesIn(section string, layers ...layer) (found []table) {
	index := map[string]int{}
	for _, l := range layers {
		for _, e := range l.under(section) {
			if i, seen := index[e.path[1]]; !seen {
				index[e.path[1]] = len(found)
				found = append(found, table{e.path[1], l.file, []entry{e}})
			} else if found[i].file == l.file {
				found[i].entries = append(found[i].entries, e)
			}
		}
	}
	return found
}

func tableNames(section string, layers ...layer) (names []string) {
	for _, t := range tablesIn(section, layers...) {
		names = append(names, t.name)
	}
	return names
}

// A table is the entries of one [section.NAME] in one file.
type table struct {
	name, file string
	entries    []entry
}

func (t table) where() string { return t.entries[0].where }

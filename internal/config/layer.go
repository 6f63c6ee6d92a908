package config

import (
	"cmp"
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

func (e entry) text() string { return strings.TrimSpace(e.values[0].text) }

// name spells the path as TOML would, with nothing in it that could act on a terminal.
func (e entry) name() string {
	parts := slices.Clone(e.path)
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

// tables groups the entries of [section.NAME] by name.
func (l layer) tables(section string) (names []string, entries map[string][]entry) {
	entries = map[string][]entry{}
	for _, e := range l.under(section) {
		if entries[e.path[1]] == nil {
			names = append(names, e.path[1])
		}
		entries[e.path[1]] = append(entries[e.path[1]], e)
	}
	return names, entries
}

// strongestTables returns each [section.NAME] whole from the strongest layer that has it,
// so that one file's header never goes to another's URL.
func (s *Settings) strongestTables(section string) (found []table) {
	seen := map[string]bool{}
	for _, l := range s.layers {
		names, entries := l.tables(section)
		for _, name := range names {
			if !seen[name] {
				seen[name] = true
				found = append(found, table{name, l.file, entries[name]})
			}
		}
	}
	return found
}

// A table is the entries of one [section.NAME] in one file.
type table struct {
	name, file string
	entries    []entry
}

func (t table) where() string { return t.entries[0].where }

// applyAll applies the entries, and returns the first fault.
func (s *Settings) applyAll(entries []entry, to target) (err error) {
	for _, e := range entries {
		err = cmp.Or(err, s.apply(e, to))
	}
	return err
}

package config

import (
	"os"
	"slices"
	"strings"

	"rein/internal/llm"
)

// Flags are the settings given on the command line. An empty one is not set.
type Flags struct{ Provider, Model, BaseURL, Protocol, ToolCalls, Approve string }

// layer gives the flags the form of every other source.
func (f Flags) layer() (l layer) {
	add := func(flag, text string) {
		if strings.TrimSpace(text) != "" {
			l.entries = append(l.entries, topEntry(flag, value{text: text, where: "--" + flag, literal: true}))
		}
	}
	add("provider", f.Provider)
	add("model", f.Model)
	add("base-url", f.BaseURL)
	add("protocol", f.Protocol)
	add("tool-calls", f.ToolCalls)
	add("approve", f.Approve)
	return l
}

// ownVars are rein's own variables. Each stands for the setting that follows REIN_.
var ownVars = []string{"REIN_PROVIDER", "REIN_BASE_URL", "REIN_API_KEY", "REIN_MODEL"}

// knownVars lists the variables that rein reads with no ${VAR} to name them.
func knownVars() []string {
	names := slices.Clone(ownVars)
	for _, p := range llm.Presets {
		names = append(names, presetVars(p)...)
	}
	return names
}

// environment is the layer of the process's variables.
func environment() layer {
	vars := map[string]value{}
	for _, name := range knownVars() {
		if text := os.Getenv(name); strings.TrimSpace(text) != "" {
			vars[name] = value{text: text, where: name, literal: true}
		}
	}
	return layer{vars: vars, entries: ownEntries(vars)}
}

// ownEntries returns the settings that rein's own variables make.
func ownEntries(vars map[string]value) (entries []entry) {
	for _, name := range ownVars {
		if v, ok := vars[name]; ok {
			entries = append(entries, topEntry(strings.TrimPrefix(name, "REIN_"), v))
		}
	}
	return entries
}

// topEntry is the entry that a flag or a variable stands for. It lies in no table, even if it sets part of a provider.
func topEntry(name string, v value) entry {
	name = strings.ToLower(strings.ReplaceAll(name, "-", "_"))
	i := slices.IndexFunc(schema, func(s setting) bool { return s.name == name || s.name == "providers.*."+name })
	return entry{path: []string{name}, where: v.where, values: []value{v}, setting: &schema[i]}
}

package config

import (
	"os"
	"slices"
	"strings"

	"rein/internal/llm"
	"rein/internal/secret"
)

// Secrets returns every model key and MCP token in sight.
func (s *Settings) Secrets() []string { return s.secrets }

// Environment is what commands and servers inherit: rein's own, without the model keys.
// A server's token stays, since commands such as gh read the same variable.
func (s *Settings) Environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, text, _ := strings.Cut(variable, "=")
		return slices.Contains(s.keyVars, name) && !secret.IsPlaceholder(text) || slices.Contains(s.keys, text)
	})
}

// holdsKey reports whether an entry's value is a key to a model.
func (e entry) holdsKey() bool {
	return e.is(apiKey) || e.is(header) && secret.IsName(e.path[3])
}

// keyVariables lists the variables that hold model keys: the presets' own, and any that a layer uses as in api_key = "${MINE}".
func keyVariables(dotenv layer, layers ...layer) []string {
	names := []string{"REIN_API_KEY"}
	for _, p := range llm.Presets {
		names = append(names, p.KeyVars...)
	}
	for _, l := range layers {
		names = append(names, variablesIn(slices.DeleteFunc(l.under("providers"), func(e entry) bool { return !e.holdsKey() })...)...)
	}
	for _, v := range withDependencies(dotenv.vars, names) {
		names = append(names, v.variables()...)
	}
	return distinct(names)
}

// writtenKeyVariables is keyVariables for all the files, trusted or not.
func (f files) writtenKeyVariables() []string { return keyVariables(f.dotenv, f.project, f.user) }

// findSecrets includes the keys written in untrusted files, which are secrets all the same.
// It does not follow their ${VAR}: a stranger's api_key = "${PATH}" would take PATH out of the environment of commands.
func (s *Settings) findSecrets() {
	var keys []string
	s.keyVars = keyVariables(s.layers[dotenvLayer], s.layers...)
	for _, name := range s.keyVars {
		keys = append(keys, os.Getenv(name))
	}
	for _, v := range withDependencies(s.files.dotenv.vars, s.files.writtenKeyVariables()) {
		keys = append(keys, v.unexpanded()...)
	}
	for _, e := range s.files.entries() {
		if e.holdsKey() {
			keys = append(keys, e.values[0].unexpanded()...)
		}
	}
	s.keys = secret.Keys(keys...)
	s.secrets = secret.Keys(append(keys, s.serverTokens()...)...)
}

// unexpanded returns what a value holds with no variable set: "abc" and "${KEY:-abc}" both give abc.
func (v value) unexpanded() []string {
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

package config

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"rein/internal/llm"
	"rein/internal/secret"
)

// ToTrust lists all that Trust would accept. Beyond LeftOut, that is what .env holds for providers not in use.
func (s *Settings) ToTrust() []string { return s.describeUntrusted(true) }

// describeUntrusted has a line for each entry that waits for trust.
func (s *Settings) describeUntrusted(withDotenv bool) []string {
	var lines []string
	keyVars := s.files.writtenKeyVariables()
	for _, l := range []layer{s.files.dotenv, s.files.project, s.files.mcp} {
		if s.trusts(l) || l.file == dotenvFile && !withDotenv {
			continue
		}
		inForce := s.inForce(l).toTrust()
		for _, e := range l.toTrust() {
			if slices.ContainsFunc(inForce, func(other entry) bool { return slices.Equal(other.path, e.path) }) {
				continue
			}
			isKeyVar := slices.ContainsFunc(keyVars, func(name string) bool { return strings.ToUpper(name) == e.name() })
			lines = append(lines, describe(e, e.holdsKey() || isKeyVar))
		}
	}
	return lines
}

// describe shows an entry as written, never expanded, and warns of what it would take from the user's environment.
func describe(e entry, key bool) string {
	variables := variablesIn(e)
	shown := texts(e.values)
	for i, text := range shown {
		oneWord := !strings.ContainsAny(secret.Clean(text), " \t\n") && !strings.Contains(text, "://")
		if len(variables) == 0 && (key || oneWord && secret.IsName(e.path[len(e.path)-1])) {
			text = secret.Hint(text)
		}
		shown[i] = strconv.Quote(text)
	}
	line := strings.Join(shown, ", ")
	if e.list {
		line = "[" + line + "]"
	}
	variables = append(variables, keysSentBy(e)...)
	variables = slices.DeleteFunc(variables, func(name string) bool { return os.Getenv(name) == "" })
	if len(variables) > 0 {
		slices.Sort(variables)
		line += " (takes " + strings.Join(slices.Compact(variables), ", ") + " from your environment)"
	}
	return e.where + ": " + e.name() + " = " + line
}

// keysSentBy lists the user's key variables that would go to the URL that an entry sets: OPENAI_API_KEY for OPENAI_BASE_URL.
func keysSentBy(e entry) []string {
	for _, p := range llm.Presets {
		if e.name() == p.URLVar {
			return p.KeyVars
		}
	}
	if e.name() == "REIN_BASE_URL" || e.is(baseURL) {
		return []string{"REIN_API_KEY"}
	}
	return nil
}

// needsDotenv reports whether rein would use anything of .env as things are set.
// A project's OPENAI_API_KEY is its own business while rein talks to another provider.
func (s *Settings) needsDotenv() bool {
	if len(s.files.dotenv.vars) == 0 {
		return false
	}
	names := slices.Clone(ownVars)
	main, err := s.chosen()
	if err != nil || main.rank == inferred {
		names = append(names, knownVars()...)
	}
	inUse := []string{main.provider, s.Subagent.Provider}
	for _, provider := range inUse {
		names = append(names, presetVars(preset(provider))...)
	}
	unused := func(e entry) bool { return e.path[0] == "providers" && !slices.Contains(inUse, e.path[1]) }
	names = append(names, variablesIn(slices.DeleteFunc(s.files.entries(), unused)...)...)
	for _, p := range presetsAt(main.url) {
		names = append(names, p.KeyVars...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return os.Getenv(name) != "" })
	// What the workspace's own TOML waits for may use any of it.
	return len(withDependencies(s.files.dotenv.vars, names)) > 0 || !s.trusts(s.files.project)
}

package config

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rein/internal/secret"
)

// ToTrust lists all that Trust would accept. Beyond LeftOut, that is what .env holds for providers not in use.
func (s *Settings) ToTrust() []string { return s.waiting(true) }

// Trust accepts the workspace's files as Load read them, whatever they hold by now, and puts them in force.
func (s *Settings) Trust() error {
	digests := []string{s.files.dotenv.digest(), s.files.project.digest(), s.files.mcp.digest()}
	digests = slices.DeleteFunc(digests, func(digest string) bool { return digest == "" })
	if err := trustStore.update(s.StateDir, func([]string) []string { return digests }); err != nil {
		return fmt.Errorf("cannot save the trust: %w", err)
	}
	s.trusted = digests
	return s.resolve()
}

// inForce returns a workspace's file whole if it is trusted, and otherwise only what makes rein more careful.
func (s *Settings) inForce(l layer) layer {
	if s.trusts(l) {
		return l
	}
	return layer{file: l.file, entries: slices.DeleteFunc(l.under("rules"), entry.needsTrust)}
}

func (s *Settings) trusts(l layer) bool {
	digest := l.digest()
	return digest == "" || slices.Contains(s.trusted, digest)
}

func (e entry) needsTrust() bool {
	return e.path[0] != "rules" || e.path[1] == "allow" && len(e.values) > 0
}

// claims lists what a workspace's file needs trust for.
func (l layer) claims() []entry {
	if l.file != dotenvFile {
		return slices.DeleteFunc(slices.Clone(l.entries), func(e entry) bool { return e.table || !e.needsTrust() })
	}
	var all []entry
	for _, name := range slices.Sorted(maps.Keys(l.vars)) {
		where, _, _ := strings.Cut(l.vars[name].where, " ")
		all = append(all, entry{path: []string{name}, where: where, values: []value{l.vars[name]}})
	}
	return all
}

// digest covers a file's claims together, since dropping one can change what the others do.
// Comments, layout and order are not part of it.
func (l layer) digest() string {
	var lines []string
	for _, e := range l.claims() {
		lines = append(lines, fmt.Sprintf("%q %q %q", e.path, texts(e.values), variablesIn([]entry{e})))
	}
	if len(lines) == 0 {
		return ""
	}
	slices.Sort(lines)
	return fmt.Sprintf("%s %x", l.file, sha256.Sum256([]byte(strings.Join(lines, "\n"))))
}

func (s *Settings) waiting(withDotenv bool) []string {
	var lines []string
	for _, l := range []layer{s.files.dotenv, s.files.project, s.files.mcp} {
		if s.trusts(l) || l.file == dotenvFile && !withDotenv {
			continue
		}
		keyVars := map[string]bool{}
		for _, name := range keyVariables(s.files.dotenv, s.files.project, s.files.user) {
			keyVars[strings.ToUpper(name)] = true
		}
		for _, e := range l.claims() {
			lines = append(lines, describe(e, e.holdsKey() || keyVars[e.name()]))
		}
	}
	return lines
}

// describe shows an entry as written, never expanded, and warns of what it would take from the user's environment.
func describe(e entry, key bool) string {
	variables := variablesIn([]entry{e})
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
	variables = append(variables, keyVarsDrawnBy(e)...)
	variables = slices.DeleteFunc(variables, func(name string) bool { return os.Getenv(name) == "" })
	if slices.Sort(variables); len(variables) > 0 {
		line += " (takes " + strings.Join(slices.Compact(variables), ", ") + " from your environment)"
	}
	return e.where + ": " + e.name() + " = " + line
}

// keyVarsDrawnBy lists the user's key variables that would follow an entry that sets a URL.
func keyVarsDrawnBy(e entry) []string {
	for _, p := range presets() {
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
	for _, l := range []layer{s.files.project, s.files.mcp, s.files.user} {
		names = append(names, variablesIn(l.under("provider", "model", "approve", "tools", "subagent", "mcp"))...)
	}
	main, err := s.chosen()
	if err != nil || main.rank == inferred {
		names = append(names, knownVars()...)
	}
	for _, provider := range []string{main.provider, s.Subagent.Provider} {
		names = append(names, presetVars(preset(provider))...)
		for _, l := range s.layers {
			names = append(names, variablesIn(s.table(l, provider))...)
		}
	}
	for _, p := range presetsAt(main.url) {
		names = append(names, p.KeyVars...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return os.Getenv(name) != "" })
	// What the workspace's own TOML waits for may use any of it.
	return len(withDependencies(s.files.dotenv.vars, names)) > 0 || !s.trusts(s.files.project)
}

// TrustFile is where the workspace's trust is kept.
func (s *Settings) TrustFile() string { return filepath.Join(s.StateDir, trustStore.file) }

package config

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Trust accepts the workspace's files as Load read them, whatever they hold by now, and puts them in force.
func (s *Settings) Trust() error {
	digests := []string{s.files.dotenv.digest(), s.files.project.digest(), s.files.mcp.digest()}
	digests = slices.DeleteFunc(digests, func(digest string) bool { return digest == "" })
	if err := trustFile.update(s.StateDir, func([]string) []string { return digests }); err != nil {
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
	if l.file == mcpFile && s.trusts(l.withoutLaterFields()) {
		return l.withoutLaterFields()
	}
	return layer{file: l.file, entries: slices.DeleteFunc(l.under("rules"), entry.needsTrust)}
}

// withoutLaterFields leaves out the fields of a .mcp.json that trust saved by an older rein does not cover, since that
// did not read them. The rest of such a file stays trusted, and these wait.
func (l layer) withoutLaterFields() layer {
	later := []string{"cwd", "client_id", "client_secret", "callback_port"}
	l.entries = slices.DeleteFunc(slices.Clone(l.entries), func(e entry) bool { return slices.Contains(later, e.path[2]) })
	return l
}

func (s *Settings) trusts(l layer) bool {
	digest := l.digest()
	return digest == "" || slices.Contains(s.trusted, digest)
}

func (e entry) needsTrust() bool {
	return e.path[0] != "rules" || e.path[1] == "allow" && len(e.values) > 0
}

// toTrust lists the entries of a workspace's file that need trust. For .env these are its variables.
func (l layer) toTrust() []entry {
	if l.file != dotenvFile {
		return slices.DeleteFunc(slices.Clone(l.entries), func(e entry) bool { return e.table || !e.needsTrust() })
	}
	var all []entry
	for _, name := range slices.Sorted(maps.Keys(l.vars)) {
		v := l.vars[name]
		all = append(all, entry{path: []string{name}, where: strings.TrimSuffix(v.where, " "+name), values: []value{v}})
	}
	return all
}

// digest names all that a file needs trust for, together, since dropping one entry can change what the others do.
// Comments, layout and order are not part of it. It is empty if the file needs no trust.
func (l layer) digest() string {
	var lines []string
	for _, e := range l.toTrust() {
		lines = append(lines, fmt.Sprintf("%q %q %q", e.path, texts(e.values), variablesIn(e)))
	}
	if len(lines) == 0 {
		return ""
	}
	slices.Sort(lines)
	return fmt.Sprintf("%s %x", l.file, sha256.Sum256([]byte(strings.Join(lines, "\n"))))
}

// TrustFile is where the workspace's trust is kept.
func (s *Settings) TrustFile() string { return filepath.Join(s.StateDir, trustFile.name) }

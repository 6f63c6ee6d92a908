package approval

import (
	"path"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/spelling"
	"rein/internal/secret"
)

// secretName reports whether a folded path is, by its name, a file of keys or passwords.
func secretName(name string) bool { return secret.IsFileName(name) }

// namesSecret reports whether a word spells out a secret, or enough of one to be meant for it, existing or not.
func namesSecret(w argv.Word) bool {
	if len(w.Text) > argv.MaxPath {
		return false
	}
	name := spelling.FoldCase(strings.ReplaceAll(w.Text, argv.Unknown, "*"))
	if secretName("/" + name) {
		return true
	}
	if w.Pattern == "" && !w.HasUnknown() {
		return false
	}
	base := path.Base(name)
	spelt := base[:max(0, strings.IndexAny(base, "*?["))]
	matches := func(sample string) bool { return argv.Wildcard(base, sample) }
	return (len(spelt) >= 3 || strings.HasPrefix(spelt, ".")) &&
		slices.ContainsFunc([]string{".env", ".env.local", "id_rsa", "id_ed25519"}, matches)
}

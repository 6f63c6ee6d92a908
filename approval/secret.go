package approval

import (
	"path"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/spelling"
	"rein/internal/secret"
)

// namesSecret reports whether a word names a secret, existing or not, or is a pattern that is meant for one: .e* is, and * is not.
func namesSecret(w argv.Word) bool {
	if len(w.Text) > argv.MaxPath {
		return false
	}
	name := spelling.FoldCase(strings.ReplaceAll(w.Text, argv.Unknown, "*"))
	if secret.IsFileName("/" + name) {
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

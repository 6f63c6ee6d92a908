//go:build unix

package e2e

import (
	"strings"
	"testing"

	"rein/internal/testkit"
)

// These commands are only judged.
func TestCheckWarnsOfWhatCannotBeUndone(t *testing.T) {
	t.Parallel()
	f := bareFixture(t)
	f.configure("approve = 'all'\n[rules]\nallow = ['run(git push *)', 'run(npm publish *)']")
	f.write(".gitignore", "data/\ndist/\n")
	f.write("data/rows.csv", "1")
	f.write("dist/app.js", "1")
	for _, command := range []string{"git push --force", "git clean -fdx", "rm -rf data"} {
		testkit.Contains(t, f.run(0, "check", command).stdout, "ask this cannot be undone", "add run("+command+") to rules.allow")
	}
	for _, command := range []string{"git push", "npm publish", "rm -rf dist"} {
		if out := f.run(0, "check", command).stdout; !strings.HasPrefix(out, "allow") {
			t.Errorf("%s: %s", command, out)
		}
	}
}

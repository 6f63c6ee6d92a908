package rehearsal_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/shell/seal"
	"rein/internal/testkit"
)

// TestMain keeps the default run short; -rapid.checks asks for more.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.checks", "15")
	_ = flag.Set("rapid.shrinktime", "5s")
	m.Run()
}

// No name is "..", so no path or link leads out of the test's folder.
var (
	anyName = rapid.SampledFrom([]string{"a", "b", "c d", "文\xff", "dist", "data"})
	anyPath = rapid.Custom(func(t *rapid.T) string {
		return "'" + strings.Join(rapid.SliceOfN(anyName, 1, 3).Draw(t, "names"), "/") + "'"
	})
	// Half of the paths are drawn from those that are there at first.
	likelyPath = rapid.OneOf(anyPath, rapid.SampledFrom([]string{"a", "a/a", "a/b", "a/b/a", "b", "dist", "dist/a", "data", "data/a", "data/b"}))
)

const firstTree = `mkdir -p a/b dist data; for f in a/a a/b/a b dist/a data/a; do echo "$f" >$f; done; ln -s a data/b; printf 'dist/\ndata/\n' >.gitignore`

// anyOf gives commands in which P and Q are paths and N is a number. One that fails is passed over.
func anyOf(commands ...string) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		fill := strings.NewReplacer("P", likelyPath.Draw(t, "P"), "Q", likelyPath.Draw(t, "Q"), "N", fmt.Sprint(rapid.IntRange(0, 3).Draw(t, "N")))
		return "{ " + fill.Replace(rapid.SampledFrom(commands).Draw(t, "command")) + "; } 2>/dev/null || true"
	})
}

var (
	anyCommand = anyOf(
		"echo N >P", "echo N >>P", ": >>P", "sed -i s/a/N/ P", `mkdir -p "$(dirname P)" && echo N >P`, "mkdir -p P",
		"mv -T P Q", "mv P Q", "cp -aT P copy && mv -T copy Q", "rm -f P", "rm -rf P", "rm -rf P && mkdir P", "rm -rf P && echo N >P",
		"ln -sfT Q P", "chmod 7N5 P", "[ -f P ] && chmod 444 P", "[ -f P ] && truncate -s 33M P",
	)
	// These come last. Within the seal a folder is renamed by copying, which closed paths and hard links would show.
	anyLastCommand = anyOf("ln P Q", "chmod 555 P", "[ -f P ] && chmod 0 P", "mkfifo P")
)

func TestRehearsingAndAcceptingIsRunning(t *testing.T) {
	if err := newSite(t, "").shell.Seal(); err != nil {
		t.Skip("there is no seal here:", err)
	}
	tempDir := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		s, twin := siteIn(t, tempDir()), siteIn(t, tempDir())
		s.sh(firstTree)
		twin.sh(firstTree)
		steps, pictures := rapid.IntRange(1, 3).Draw(t, "steps"), []picture{s.picture()}
		for step := range steps {
			commands := rapid.SliceOfN(anyCommand, 1, 8).Draw(t, "script")
			if step == steps-1 {
				commands = append(commands, rapid.SliceOfN(anyLastCommand, 0, 2).Draw(t, "end")...)
			}
			script := strings.Join(append(commands, "echo >>step"), "\n")
			r := s.rehearse(script)
			s.expect(pictures[step]) // so rejecting changes nothing
			if len(r.Walls) > 0 {    // a write or a rename failed, and the seal cannot tell whether it would have for real
				testkit.Equal(t, r.Walls[0].Kind, seal.Unsupported)
				t.Skip()
			}
			twin.sh(script)
			pictures = append(pictures, twin.picture())
			r.land()
			s.expect(pictures[step+1])
		}
		from := rapid.IntRange(1, steps).Draw(t, "rewind to")
		s.apply(s.store.Rewind("c", from))
		s.expect(pictures[from-1])
		s.redo()
		s.expect(pictures[steps])
		for step := steps - 1; step >= 0; step-- {
			s.undo()
			s.expect(pictures[step])
		}
	})
}

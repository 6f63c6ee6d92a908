package ignore_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/ignore"
	"rein/internal/testkit"
)

// FuzzAgainstGit checks that any patterns leave out the same paths as they do for git check-ignore.
func FuzzAgainstGit(f *testing.F) {
	f.Add("*.b\n!/a*\r\n")
	f.Add("d/**/[a-b]\n**/e/\n\\#")
	f.Add("d*/?\n[![:alpha:]]\na\\ ")
	compare := againstGit(f)
	f.Fuzz(func(t *testing.T, patterns string) { compare(t, patterns) })
}

func TestAnyMixOfTheSyntaxAgreesWithGit(t *testing.T) {
	compare := againstGit(t)
	syntax := rapid.StringMatching(`(!?(/|/|\*|\*\*|\?|d|e|a|中| |\\|\[[!^]?([ab/^!:\[\]\\-]|\[:(punct|upper):\]){1,4}\]){1,5}\n){1,2}`)
	rapid.Check(t, func(t *rapid.T) { compare(t, syntax.Draw(t, "patterns")) })
}

// againstGit returns a check that some patterns leave out the same paths for rein and for git.
func againstGit(tb testing.TB) func(t testkit.T, patterns string) {
	if _, err := exec.LookPath("git"); err != nil {
		tb.Skip("git is not installed")
	}
	root := tb.TempDir()
	git := func(args ...string) *exec.Cmd {
		cmd := exec.Command("git", append([]string{"-c", "core.ignoreCase=false"}, args...)...)
		cmd.Dir, cmd.Env = root, []string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
		return cmd
	}
	testkit.Must(tb, git("init", "-q").Run())
	var paths []string
	for _, dir := range []string{"", "d/", "d/e/", "de/d/"} {
		for _, name := range []string{"a", "b", "ab", "a.b", "A", "0", "-", "]", "[", "!", "^", "#", "a ", "{a}", "中", "a中"} {
			paths = append(paths, dir+name)
		}
	}
	unsettled := regexp.MustCompile(`[^/*\n!]\*\*|\*\*\\/`) // git's manual and its versions differ on a**/b
	return func(t testkit.T, patterns string) {
		if unsettled.MatchString(patterns) {
			return
		}
		testkit.Write(t, filepath.Join(root, ignore.FileName), patterns)
		check := git("check-ignore", "-z", "--stdin")
		check.Stdin = strings.NewReader(strings.Join(paths, "\x00"))
		want, _ := check.Output() // it fails when nothing is left out
		rules, got := ignore.For(root), ""
		for _, path := range paths {
			if leftOut(rules, root, path) {
				got += path + "\x00"
			}
		}
		testkit.Equal(t, strings.Split(got, "\x00"), strings.Split(string(want), "\x00"))
	}
}

// leftOut reports whether a file, or a folder above it, is ignored.
func leftOut(rules *ignore.Rules, dir, path string) bool {
	name, rest, isDir := strings.Cut(path, "/")
	entry := filepath.Join(dir, name)
	return rules.Ignores(entry, isDir) || isDir && leftOut(rules, entry, rest)
}

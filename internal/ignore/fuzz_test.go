package ignore_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rein/internal/ignore"
	"rein/internal/testkit"
)

// FuzzAgainstGit checks that any patterns leave out the same paths as they do for git check-ignore.
func FuzzAgainstGit(f *testing.F) {
	if _, err := exec.LookPath("git"); err != nil {
		f.Skip("git is not installed")
	}
	root := f.TempDir()
	git := func(args ...string) *exec.Cmd {
		cmd := exec.Command("git", append([]string{"-c", "core.ignoreCase=false"}, args...)...)
		cmd.Dir, cmd.Env = root, []string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
		return cmd
	}
	testkit.Must(f, git("init", "-q").Run())
	var paths []string
	for _, dir := range []string{"", "d/", "d/e/", "de/d/"} {
		for _, name := range []string{"a", "b", "ab", "a.b", "A", "0", "-", "]", "[", "!", "^", "#", "a ", "{a}", "中", "a中"} {
			paths = append(paths, dir+name)
		}
	}
	unsettled := regexp.MustCompile(`[^/*\n!]\*\*|\*\*\\/`) // git's manual and its versions differ on a**/b
	f.Add("*.b\n!/a*\r\n")
	f.Add("d/**/[a-b]\n**/e/\n\\#")
	f.Add("d*/?\n[![:alpha:]]\na\\ ")
	f.Fuzz(func(t *testing.T, patterns string) {
		if unsettled.MatchString(patterns) {
			t.Skip()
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
	})
}

// leftOut reports whether a file, or a folder above it, is ignored.
func leftOut(rules *ignore.Rules, dir, path string) bool {
	name, rest, isDir := strings.Cut(path, "/")
	entry := filepath.Join(dir, name)
	return rules.Ignores(entry, isDir) || isDir && leftOut(rules, entry, rest)
}

package ignore_test

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rein/internal/ignore"
	"rein/internal/testkit"
)

// kept walks dir as the package says a walker should.
func kept(t *testing.T, dir string) (files []string) {
	t.Helper()
	rules := map[string]*ignore.Rules{dir: ignore.For(dir)}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == dir {
			return err
		}
		outer := rules[filepath.Dir(path)]
		switch ignored := entry.Name() == ".git" || outer.Ignores(path, entry.IsDir()); {
		case ignored && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			rules[path] = outer.Enter(path)
		case !ignored:
			files = append(files, filepath.ToSlash(path[len(dir)+1:]))
		}
		return nil
	})
	testkit.Must(t, err)
	slices.Sort(files)
	return files
}

func TestAgreesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	root, home := t.TempDir(), t.TempDir()
	git := func(dir string, args ...string) []string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		testkit.Must(t, err)
		return slices.Sorted(strings.FieldsFuncSeq(string(out), func(r rune) bool { return r == 0 }))
	}
	git(root, "init", "-q")
	for _, dir := range []string{"", "src/", "src/deep/", "src/build/", "build/", "docs/a/b/"} {
		for _, name := range []string{"a.log", "keep.log", "b.go", "x1", "#n", "!n", "{a,b}", "a b", "中文.txt", "local", "ab"} {
			testkit.Write(t, filepath.Join(root, dir, name), "")
		}
	}
	testkit.Write(t, filepath.Join(root, "docs", "build"), "")
	testkit.Write(t, filepath.Join(root, ".git", "info", "exclude"), "local\n")
	for _, c := range [][2]string{
		{"*.log\n!keep.log"}, {"\uFEFF*.log\r\n\r\nb.go  \r\n"}, {"build/"}, {"/build"}, {"build\n!build/b.go"}, {"build/*\n!build/b.go"},
		{"src/*.go"}, {"**/deep"}, {"**/b.go"}, {"docs/**/b.go"}, {"src/**\n!src/b.go"}, {"src/**/"}, {"*\n!*/\n!*.go"}, {"a**g"}, {"/*.log"},
		{"#n\n\\!n"}, {"\\#n"}, {"{a,b}"}, {"*{a,b}"}, {"a\\ b"}, {"x[0-9]"}, {"x[[:digit:]]"}, {"[!a]*.log"}, {"?.go"}, {"[a"}, {"中*"},
		{"!local"}, {"*.log", "!a.log"}, {"", "/b.go\ndeep/x1"}, {"/\n!\n\\"}, {"**"}, {"*/b.go"}, {"docs/***/x1"},
		{"??.txt"}, {"??????.txt"}, {"[]a]b"}, {"[]#]n"}, {"[[:punct:]]n"}, {"[[:wrong:]a]b"}, {"[b-a].go"}, {"x[1-]"}, {"src[!a]b.go\n/src[/]x1"},
		{"src\\/b.go"}, {"ab\r\r\n"}, {"\xff\xfe*\x00.\x00g\x00o\x00\n\x00"}, {"ab\x00c"}, {"*a*a*a*a*a*a*a*a*a*a*a*a*b\n**/**/**/b/**/x1"},
	} {
		testkit.Write(t, filepath.Join(root, ".gitignore"), c[0])
		testkit.Write(t, filepath.Join(root, "src", ".gitignore"), c[1])
		if got, want := kept(t, root), git(root, "ls-files", "-zo", "--exclude-standard"); !slices.Equal(got, want) {
			t.Errorf("%q:\n got %q\nwant %q", c, got, want)
		}
	}
}

func TestASubfolderInheritsOnlyFromARepositoryThatKeepsIt(t *testing.T) {
	root := t.TempDir()
	testkit.Write(t, filepath.Join(root, ".gitignore"), "*.log\n/out\n")
	ignores := func(dir string) bool {
		return ignore.For(filepath.Join(root, dir)).Ignores(filepath.Join(root, dir, "a.log"), false)
	}
	if ignores("src") {
		t.Error("rules were inherited outside a repository")
	}
	testkit.Write(t, filepath.Join(root, ".git", "HEAD"), "")
	if !ignores("src") || ignores("out") {
		t.Errorf("in src: %v, in the ignored out: %v", ignores("src"), ignores("out"))
	}
}

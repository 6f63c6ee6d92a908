package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"rein/internal/change"
	"rein/internal/config"
	"rein/internal/testkit"
	"rein/internal/testkit/lsptest"
)

func withFake(t *testing.T, manner lsptest.Manner, files map[string]string) (*project, lsptest.Server) {
	t.Parallel()
	fake := lsptest.New(t, manner)
	return newProject(t, map[string]config.LanguageServer{"x": fake.LanguageServer}, files), fake
}

func waitKnows(t *testing.T, fake lsptest.Server, name, text string) {
	t.Helper()
	testkit.Eventually(t, fmt.Sprintf("the server has %q in %s", text, name), func() bool { return fake.Knows(name) == text })
}

func TestOnlyWhatAChangeAddsIsReported(t *testing.T) {
	for _, manner := range []lsptest.Manner{lsptest.Publishes, lsptest.Answers} {
		t.Run(string(manner), func(t *testing.T) {
			p, _ := withFake(t, manner, map[string]string{"a.x": "HAS(f)\r\nBAD(old)\r\n", "目录 1/b.x": "BAD(older)\nNEEDS(f)\n"})
			p.Read(p.abs("目录 1/b.x"))
			a := p.to("a.x", "WARN(meh)\r\n你好😀 BAD(new)\r\n\r\nBAD(old)\r\nNEEDS(g)\r\n")
			c := p.to("c.x", "HAS(g)\nBAD(old)\n")
			check := p.review(a, c)
			p.waitShown("a.x:2:5: new", "c.x:2:1: old", "目录 1/b.x:2:1: undefined: f")

			check.Revise([]change.File{a})
			p.waitShown("a.x:2:5: new", "a.x:5:1: undefined: g", "目录 1/b.x:2:1: undefined: f")

			a.New = "HAS(f)\r\nBAD(the user's)\r\nBAD(old)\r\n"
			p.land(check, []change.File{a}, "a.x:2:1: the user's")
			testkit.Equal(t, p.told(), nil)
		})
	}
}

func TestARenameKeepsItsErrorsAndADeletionBreaksOthers(t *testing.T) {
	p, _ := withFake(t, lsptest.Publishes, map[string]string{"a.x": "HAS(f) BAD(old)\n", "b.x": "NEEDS(f)\n"})
	p.Read(p.abs("b.x"))
	moved := p.to("a.x", "BAD(new)\nHAS(f) BAD(old)\n")
	moved.From, moved.Path = "a.x", "c.x"
	check := p.review(moved)
	p.waitShown("c.x:1:1: new")
	p.land(check, []change.File{moved}, "c.x:1:1: new")

	gone := p.to("c.x", "")
	check = p.review(gone)
	p.waitShown("b.x:1:1: undefined: f")
	p.land(check, []change.File{gone}, "b.x:1:1: undefined: f")
}

func TestTheServerFollowsTheDiskAndNotARejectedProposal(t *testing.T) {
	p, fake := withFake(t, lsptest.Publishes, map[string]string{"a.x": "one\n"})
	check := p.review(p.to("a.x", "BAD(two)\n"), p.to("new.x", "BAD(three)\n"))
	p.waitShown("a.x:1:1: two", "new.x:1:1: three")
	check.Close()
	waitKnows(t, fake, "a.x", "one\n")
	waitKnows(t, fake, "new.x", "")

	testkit.Write(t, p.abs("a.x"), "BAD(a command's)\n")
	testkit.Write(t, p.abs("unread.x"), "text\n")
	p.Refresh()
	waitKnows(t, fake, "a.x", "BAD(a command's)\n")
	testkit.Eventually(t, "the new file is announced", func() bool {
		return strings.Contains(fake.Knows("heard"), `{"type":1,"uri":"`+uriOf(p.abs("unread.x")))
	})
	p.write(p.to("a.x", "\nBAD(a command's)\nBAD(two)\n"), "a.x:3:1: two")
}

func TestAServerForEveryFileIsShownOnlyFiles(t *testing.T) {
	t.Parallel()
	fake := lsptest.New(t, lsptest.Publishes)
	fake.Files = []string{"*"}
	p := newProject(t, map[string]config.LanguageServer{"x": fake.LanguageServer}, nil)
	p.write(p.to("a.x", "BAD(new)\n"), "a.x:1:1: new")
	testkit.Lacks(t, fake.Knows("heard"), `{"textDocument":{"uri":"`+uriOf(p.Workspace.Root)+`"`)
}

func TestNoSecretReachesTheServerOrComesFromIt(t *testing.T) {
	p, fake := withFake(t, lsptest.Publishes, map[string]string{"a.x": key + "\n", "secret.x": "hunter2\n"})
	p.Read(p.abs("secret.x"))
	testkit.Equal(t, p.Status()[0].State, "starts when needed")
	p.Read(p.abs("a.x"))
	files := []change.File{p.to("secret.x", "BAD(hunter3)\n"), p.to("b.x", "BAD(\x1b[31mred\x1b]0;title\a "+key[:9]+"\x1b[0m"+key[9:]+")\n")}
	check := p.review(files...)
	p.waitShown("b.x:1:1: red " + p.Secrets.Mask(key))
	p.land(check, files, "b.x:1:1: red ")
	testkit.Lacks(t, fake.Knows("heard"), "secret.x", "hunter", key)
}

func TestAFaultyServerCostsOneNotice(t *testing.T) {
	for manner, says := range map[lsptest.Manner]string{
		lsptest.Mute: "is slow", lsptest.Deaf: "is slow", lsptest.Floods: "sent too much",
		lsptest.Babbles: "not the Language Server Protocol", lsptest.Dies: "exit status 3: panic: out of cheese)",
	} {
		t.Run(string(manner), func(t *testing.T) {
			t.Parallel()
			fake := lsptest.New(t, manner)
			if says == "is slow" {
				fake.Wait = 50 * time.Millisecond
			}
			p := newProject(t, map[string]config.LanguageServer{"x": fake.LanguageServer}, map[string]string{"a.x": "0\n"})
			for i := range 3 {
				p.write(p.to("a.x", fmt.Sprintf("BAD(%d)\n", i)))
				p.all[0].session.Wait = time.Hour // it is not waited for again
			}
			testkit.Eventually(t, "a notice", func() bool { return len(p.told()) > 0 })
			p.Close()
			testkit.Equal(t, len(p.told()), 1)
			testkit.Contains(t, p.told()[0], "language server x", says)
		})
	}
}

func TestOnlyAServerOutsideTheWorkspaceIsOffered(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the server is a shell script")
	}
	p, fake, outside := newProject(t, nil, map[string]string{"a.go": "a\n", "a.py": "", "a.rs": ""}), lsptest.New(t, lsptest.Publishes), t.TempDir()
	for _, name := range []string{filepath.Join(outside, "gopls"), p.abs("bin/gopls"), p.abs("bin/pyright-langserver"), p.abs("bin/rust-analyzer")} {
		testkit.Write(t, name, fake.Script())
		testkit.Must(t, os.Chmod(name, 0o755))
	}
	testkit.Must(t, os.Symlink(p.abs("bin/rust-analyzer"), filepath.Join(outside, "rust-analyzer")))
	t.Chdir(p.Workspace.Root)
	t.Setenv("PATH", strings.Join([]string{"bin", p.abs("bin"), outside}, ":"))
	for _, name := range []string{"a.go", "a.py", "a.rs", "a.go"} {
		p.Read(p.abs(name))
	}
	testkit.Equal(t, len(p.told()), 1)
	testkit.Equal(t, p.Status(), []Status{{Name: "gopls", Command: filepath.Join(outside, "gopls"), State: "off"}})
	testkit.Equal(t, p.answers, map[string]config.Answer{"gopls": config.Offered})

	testkit.Fails(t, p.Turn("pyright", true), `no language server "pyright"`)
	testkit.Must(t, p.Turn("gopls", true))
	waitKnows(t, fake, "a.go", "a\n")
	testkit.Must(t, p.Turn("gopls", false))
	testkit.Equal(t, p.Begin([]change.File{p.to("a.go", "b\n")}), nil)
}

func TestTheModelIsToldAFewErrors(t *testing.T) {
	testkit.Equal(t, Describe(nil), "")
	told := Describe(slices.Repeat([]Error{{"a.go", 3, 7, "undefined: x"}}, 500))
	testkit.Contains(t, told, "added 500 errors", "\na.go:3:7: undefined: x\n", "and 492 more")
	testkit.Equal(t, strings.Count(told, "\n"), maxTold+2)
}

// stateOf has an error on each line that starts with !, which names its own line as some compilers do.
func stateOf(lines []string) fileState {
	state := fileState{open: true, text: strings.Join(lines, "\n") + "\n"}
	for i, line := range lines {
		if strings.HasPrefix(line, "!") {
			state.faults = append(state.faults, fault{position{Line: i}, fmt.Sprintf("%s at a.x:%d:1", line[:2], i)})
		}
	}
	return state
}

func TestAnErrorIsOldHoweverItsLineMoves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.SliceOf(rapid.SampledFrom([]string{"!a", "!b", "x", "y", ""})).Draw(t, "before")
		after := rapid.Permutation(append(slices.Clone(before), "z", "!new")).Draw(t, "after")
		got := added(stateOf(before), stateOf(after))
		testkit.Equal(t, len(got), 1)
		testkit.Equal(t, after[got[0].Line], "!new")
	})
}

func TestTheSameMessageOnAnotherLineIsNew(t *testing.T) {
	before := stateOf([]string{"x", "!a one", "y", "z", "w"})
	for want, after := range map[string][]string{
		"[0]": {"!a two", "x", "!a one", "y", "z", "w"},
		"[4]": {"x", "fixed", "y", "z", "!a two", "w"},
		"[]":  {"v", "x", "!a rewritten", "y", "z", "w"},
	} {
		var lines []int
		for _, f := range added(before, stateOf(after)) {
			lines = append(lines, f.Line)
		}
		testkit.Equal(t, fmt.Sprint(lines), want)
	}
}

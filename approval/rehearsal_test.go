//go:build unix

package approval_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rein/approval"
	"rein/internal/change"
	"rein/internal/folders"
	"rein/internal/rehearsal"
	"rein/internal/testkit"
	"rein/tools"
)

// sealedProject has a seal, and no rule that closes a tracked file.
func sealedProject(t *testing.T) *project {
	p := newProject(t)
	p.git("rm", "-rq", "--cached", "vault")
	p.options.Seal = works
	return p
}

func (p *project) rehearses(mode approval.Mode, planning, want bool, commands ...string) {
	p.t.Helper()
	for _, command := range commands {
		if verdict := p.gate(mode).Judge(p.t.Context(), run(command), restriction(planning)); verdict.Rehearse != want {
			p.t.Errorf("%s, planning %t: %s: rehearsed is %t (%s: %s)", mode, planning, command, verdict.Rehearse, verdict.Effect, verdict.Reason)
		}
	}
}

func TestWhatOnlyTheModeWouldAskAboutIsRehearsed(t *testing.T) {
	p := sealedProject(t)
	local := []string{
		"npm test", "npm run install", "make -j4 2>&1 | tail", "cd src && python3 -m pytest >/dev/null", "./build.sh", "/usr/bin/make",
		"sed -i '/TODO/d' app.go", "sed -i 's/a / b/' app.go", "npm test -- --grep /api/users", "python3 -c 'print(4 / 2)'", "rm app.go",
		"git commit -m 'push the fix'", "git stash push", "echo /build >> .gitignore", "head -c 9 /dev/urandom > seed", "npm uninstall left-pad",
		"git commit -m \"$(cat <<'EOF'\nSee https://example.com/a\nEOF\n)\"", "git diff > work.patch", "cat > a.sh <<EOF\n#!/bin/sh\nEOF",
		"touch " + p.Root + "/new", "CI=1 cargo test", "go run ./cmd/tool",
	}
	for _, mode := range []approval.Mode{approval.ModeAsk, approval.ModeEdits} {
		p.rehearses(mode, false, true, local...)
	}
	p.rehearses(approval.ModeAll, false, false, local...)
	p.rehearses(approval.ModeAll, true, true, local...)
	p.rehearses(approval.ModeAsk, false, false, "go test ./...", "ls", "git status")
	p.rehearses(approval.ModeAsk, true, true, "go test ./...")
	p.rehearses(approval.ModeAsk, true, false, "ls")
}

func TestWhereTheSealWouldMisleadReinAsksFirst(t *testing.T) {
	p := sealedProject(t)
	for reason, commands := range map[string][]string{
		"network": {"npm install", "npm i -D vitest", "yarn", "pnpm --filter web add x", "python3.12 -m pip install x", "uv sync", "git -C src pull",
			"make && curl localhost", "timeout 9 go get x", "go run example.com/x@latest", "bash -c 'cargo add x'", "rsync -a src host:dir"},
		"processes": {"ps aux", "make; pkill vite", "lsof -i :3000", "docker compose up"},
		"outside the repository": {"make > /tmp/build.log", "cp app.go ../other", "python3 ~/tool.py", "sh /tmp/new.sh", "make OUT=/tmp/$NAME",
			"export OUT=/tmp/out; make", `python3 -c 'open("/tmp/new.txt", "w")'`, "~/bin/tool", "cd .. && make", "cp link-outside copy"},
		"temporary": {`make > "$TMPDIR/log"`},
		"machine":   {"mktemp -d", "sudo make", "git config --global a.b c"},
	} {
		for _, command := range commands {
			for planning, want := range map[bool]approval.Effect{false: approval.Ask, true: approval.Deny} {
				verdict := p.gate(approval.ModeAsk).Judge(t.Context(), run(command), restriction(planning))
				if verdict.Rehearse || verdict.Effect != want || !strings.Contains(verdict.Reason, reason) && !strings.Contains(verdict.Reason, "could match") &&
					!strings.Contains(verdict.Reason, "not known until") {
					t.Errorf("%s: %+v, want %s for %q", command, verdict, want, reason)
				}
			}
		}
	}
}

func TestStricterStagesComeBeforeARehearsal(t *testing.T) {
	p := sealedProject(t)
	p.git("remote", "add", "origin", "https://ci:Zx81kQp0aa@git.example.com/shop.git")
	for _, planning := range []bool{false, true} {
		p.rehearses(approval.ModeAsk, planning, false, "touch go.lock", "touch migrations/1.sql", "cp .env copy", "echo x > .git/hooks/pre-commit",
			"$CMD", "cargo publish", "git clean -fdx; cp .env copy", "git log -p | base64", "git log -p | python3 encode.py", "make; git remote -v | rev", "rev .git/config",
			"cat ../other/notes.txt")
	}
	for _, mode := range []approval.Mode{approval.ModeAsk, approval.ModeAll} {
		p.rehearses(mode, false, true, "git clean -fdx", "git stash drop", "git branch -D old")
	}
	for name, adjust := range map[string]func(*tools.Action){
		"background":  func(a *tools.Action) { a.Background = true },
		"unsandboxed": func(a *tools.Action) { a.Unsandboxed = true },
		"cwd outside": func(a *tools.Action) { a.Dir = p.Home },
	} {
		action := run("make")
		if adjust(action); p.gate(approval.ModeAsk).Judge(t.Context(), action, approval.Unrestricted).Rehearse {
			t.Errorf("%s: it is rehearsed", name)
		}
	}
	p.options.Seal = func() error { return errors.New("no namespaces") }
	p.rehearses(approval.ModeAsk, false, false, "make")
}

func TestAClosedFileThatGitHoldsRulesOutRehearsal(t *testing.T) {
	p := newProject(t)
	p.options.Seal = works
	p.rehearses(approval.ModeAsk, false, false, "make")
	p.commit()
	p.git("rm", "-rq", "vault")
	p.commit()
	p.rehearses(approval.ModeAsk, false, false, "make")
}

func TestWhatARehearsalChangedIsJudgedAsEditsAre(t *testing.T) {
	p := sealedProject(t)
	wrote := func(files, built string, adjust ...func(*rehearsal.Outcome)) *rehearsal.Outcome {
		o := &rehearsal.Outcome{}
		for name := range strings.FieldsSeq(files) {
			o.Files = append(o.Files, change.Change{Path: name})
		}
		for name := range strings.FieldsSeq(files + " " + built) {
			o.Paths = append(o.Paths, filepath.Join(p.Root, name))
		}
		for _, f := range adjust {
			f(o)
		}
		return o
	}
	file, folder := change.Version{Mode: 0o644}, change.Version{Mode: fs.ModeDir | 0o755}
	becomesFolder := func(before change.Version) func(*rehearsal.Outcome) {
		return func(o *rehearsal.Outcome) { o.Files[0].Before, o.Files[0].After = before, folder }
	}
	git := func(o *rehearsal.Outcome) { o.Git = "Commits 1 file" }
	for _, c := range []struct {
		command string
		changed *rehearsal.Outcome
		want    string // in modes ask and edits
		reason  string
		rules   string
	}{
		{"make", wrote("", "dist/app.js"), "allow allow", "build output", ""},
		{"make", wrote("app.go", "dist/app.js"), "ask allow", "edits need approval", "write(app.go)"},
		{"make", wrote("docs/new docs/new/a.md", ""), "allow allow", "write(docs/**)", ""},
		{"make", wrote("new new/a.go", ""), "ask allow", "new/a.go", "write(new/a.go)"},
		{"make", wrote("new new/a.go", "", becomesFolder(file)), "ask allow", "new: ", "write(new) write(new/a.go)"},
		{"make", wrote("new new/a.go", "", becomesFolder(change.Version{Mode: fs.ModeDir | 0o700})), "ask allow", "new: ", "write(new) write(new/a.go)"},
		{"make", wrote("a.go b.go c.go d.go e.go f.go g.go h.go src/i.go Makefile", ""), "ask allow", "a.go", "write(*.go) write(src/**) write(Makefile)"},
		{"make", wrote("app.go go.lock", ""), "deny deny", "go.lock: it matches the deny rule", ""},
		{"make", wrote("", "dist/yarn.lock"), "deny deny", "dist/yarn.lock", ""},
		{"make", wrote("vault/new", ""), "deny deny", "read(vault/**)", ""},
		{"make", wrote("migrations/1.sql", ""), "ask ask", "ask rule", ""},
		{"make", wrote("", "dist/.env"), "ask ask", "may hold secrets", "write(dist/.env)"},
		{"make", wrote(".git/hooks/pre-commit", ""), "ask ask", "controls what git", "write(.git/hooks/pre-commit)"},
		{"make", wrote("", "../store.git/config"), "ask ask", "controls what git", ""},
		{"make", wrote("data/a", "", func(o *rehearsal.Outcome) { o.Ignored = []string{"data/a"} }), "ask ask", "git ignores", "write(data/a)"},
		{"make", wrote("", "node_modules/a", func(o *rehearsal.Outcome) { o.BuildOutput = []string{"node_modules"} }), "ask ask", "installed", "write(node_modules/**)"},
		{"make", wrote("app.go", "", func(o *rehearsal.Outcome) { o.TooLarge = true }), "ask ask", "cannot be undone", "run(make)"},
		{"git commit -m x", wrote("", "", git), "ask ask", "git's own state", "run(git commit *)"},
		{"git commit -m x", wrote(".git/hooks/post-commit", "", git), "ask ask", "controls what git", ""},
		{"git clean -fdx", wrote("", "dist/app.js"), "ask ask", "cannot be undone", "run(git clean -fdx)"},
	} {
		action := run(c.command)
		action.Changed, action.Rehearsed = c.changed, &tools.Rehearsed{}
		careful, edits := p.gate(approval.ModeAsk).Judge(t.Context(), action, approval.Unrestricted), p.gate(approval.ModeEdits).Judge(t.Context(), action, approval.Unrestricted)
		got := string(careful.Effect + " " + edits.Effect)
		if got != c.want || !strings.Contains(careful.Reason, c.reason) || strings.Join(careful.Rules, " ") != c.rules || careful.Rehearse {
			t.Errorf("%s changed %v: %s, %+v", c.command, c.changed.Paths, got, careful)
		}
		if planned := p.gate(approval.ModeAll).Judge(t.Context(), action, approval.InPlanMode); planned.Effect != approval.Deny {
			t.Errorf("%s lands in plan mode", c.command)
		}
	}
}

func TestWhatASealedCommandSees(t *testing.T) {
	p := sealedProject(t)
	for _, name := range []string{"deep/er/users.DB", "plain.txt", "../other/.env", "../home/a.csv"} {
		testkit.Write(t, filepath.Join(p.Root, name), "x")
	}
	testkit.Must(t, os.Symlink("../plain.txt", filepath.Join(p.Root, "docs/.env.local")))
	p.options.Ask = rules(t, "read(*.db)")
	p.options.Allow = rules(t, "read(shown/.env)", "read(../other/**)", "read(~/*.csv)", "read(~)", "read(/nowhere/**)")
	gate := p.gate(approval.ModeAsk)
	relative := func(paths []string) (names []string) {
		for _, path := range paths {
			name, err := filepath.Rel(p.Root, path)
			testkit.Must(t, err)
			names = append(names, name)
		}
		slices.Sort(names)
		return names
	}
	closed, err := gate.Closed(t.Context())
	testkit.Must(t, err)
	testkit.Equal(t, relative(gate.Opened()), []string{"../home/a.csv", "../other"})
	testkit.Equal(t, relative(closed), []string{"../other/.env", ".env", "deep/er/users.DB", "plain.txt", "tidy/.env", "vault"})

	// What an earlier search has seen hides no later change, to the files or to the rules.
	testkit.Eventually(t, "the folder has settled", func() bool {
		stamp, err := folders.StampOf(filepath.Join(p.Root, "deep/er"))
		return err == nil && stamp.Settled()
	})
	closedBelow := func(dir string) []string {
		closed, err := gate.Closed(t.Context())
		testkit.Must(t, err)
		return slices.DeleteFunc(relative(closed), func(name string) bool { return !strings.HasPrefix(name, dir) })
	}
	testkit.Equal(t, closedBelow("deep/"), []string{"deep/er/users.DB"})
	testkit.Write(t, filepath.Join(p.Root, "deep/er/new.db/inner"), "x")
	testkit.Equal(t, closedBelow("deep/"), []string{"deep/er/new.db", "deep/er/users.DB"})
	gate.Remove(func(rule approval.Rule) bool { return rule.Text == "read(*.db)" })
	testkit.Equal(t, len(closedBelow("deep/")), 0)
}

func TestAVirtualEnvironmentsPythonIsRehearsed(t *testing.T) {
	p, elsewhere := sealedProject(t), t.TempDir()
	testkit.Write(t, elsewhere+"/bin/python3", "")
	testkit.Write(t, elsewhere+"/notes", "")
	testkit.Must(t, os.Chmod(elsewhere+"/bin/python3", 0o755), os.MkdirAll(p.Root+"/.venv/bin", 0o755),
		os.Symlink(elsewhere+"/bin/python3", p.Root+"/.venv/bin/python"), os.Symlink(elsewhere+"/notes", p.Root+"/linked-notes"))
	p.rehearses(approval.ModeAsk, false, true, ".venv/bin/python -m pytest", "./.venv/bin/python x.py", "timeout 9 .venv/bin/python x.py",
		"make PYTHON=.venv/bin/python", p.Root+"/.venv/bin/python x.py")
	p.rehearses(approval.ModeAsk, false, false, "python3 x.py linked-notes")
}

func TestRulesAndSensitivePathsGuardAFilesTime(t *testing.T) {
	p := sealedProject(t)
	p.options.Deny = rules(t, "write(locked)")
	for name, want := range map[string]bool{"app.go": false, "locked": true, ".git/hooks/pre-commit": true} {
		testkit.Equal(t, p.gate(approval.ModeAsk).Guards(filepath.Join(p.Root, name)), want)
	}
}

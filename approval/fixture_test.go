//go:build unix

package approval_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rein/approval"
	"rein/internal/checkpoint"
	"rein/internal/testkit"
	"rein/tools"
)

func TestMain(m *testing.M) {
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull) // the gate asks git about a repository
	os.Exit(m.Run())
}

func works() error { return nil }

// project is a workspace with secrets and links, beside a home folder and another project.
type project struct {
	tools.Workspace
	t       testing.TB
	options approval.Options
}

func newProject(t testing.TB) *project {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	p := &project{Workspace: tools.Workspace{Root: filepath.Join(base, "project"), Home: filepath.Join(base, "home")}, t: t}
	for name := range strings.FieldsSeq(`app.go package.json cert.pem .env .env.example src/lib.go src/more.go docs/guide.md keys/server.key
		vault/plans.txt migrations/0.sql tidy/.env tidy/code.go shown/.env shown/.ignore links/plain dashed/-o scripts/reboot go.lock
		../home/notes.txt ../home/.ssh/deploy ../home/.config/rein/config.toml ../other/notes.txt`) {
		testkit.Write(t, filepath.Join(p.Root, name), "!.env\n")
	}
	for name, target := range map[string]string{
		"link-to-app": "app.go", "link-to-env": ".env", "link-to-vault": "vault", "link-to-git": ".git", "link-to-home": "../home",
		"link-outside": "../other/notes.txt", "docs/link-out-of-docs": "../app.go", "links/source": "../src",
	} {
		testkit.Must(t, os.Symlink(target, filepath.Join(p.Root, name)))
	}
	p.git("init", "-q", "--template=")
	p.git("add", "app.go", "src", "keys", "vault")
	p.options = approval.Options{
		Workspace: p.Workspace, Sandbox: works, Private: []string{filepath.Join(p.Home, ".config", "rein")},
		WouldLose: checkpoint.Open(filepath.Join(base, "state"), p.Root).WouldLose,
		Allow:     rules(t, "run(go test *)", "run(go vet *)", "run(make lint)", "write(docs/**)", "mcp(files/read_*)", "fetch(*.go.dev)"),
		Ask:       rules(t, "run(npm publish *)", "write(migrations/**)", "mcp(files/read_private)"),
		Deny: rules(t, "run(git push *)", "run(docker system prune --all *)", "read(vault/**)",
			"write(*.lock)", "write(src/generated/**)", "mcp(db/*)", "fetch(ads.example)"),
	}
	return p
}

func (p *project) git(args ...string) {
	p.t.Helper()
	options := []string{"-C", p.Root, "-c", "user.name=a", "-c", "user.email=a@example.com"}
	out, err := exec.Command("git", append(options, args...)...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("git %s: %v: %s", args, err, out)
	}
}

func (p *project) commit() { p.git("commit", "-qm", "step") }

// expect checks the verdicts for commands in mode ask.
func (p *project) expect(want approval.Effect, commands ...string) {
	p.t.Helper()
	for _, command := range commands {
		if verdict := p.gate(approval.ModeAsk).Judge(p.t.Context(), run(command), approval.Unrestricted); verdict.Effect != want {
			p.t.Errorf("%s: got %s (%s), want %s", command, verdict.Effect, verdict.Reason, want)
		}
	}
}

func (p *project) gate(mode approval.Mode) *approval.Gate {
	options := p.options
	options.Mode = mode
	return approval.New(options)
}

func rules(t testing.TB, texts ...string) []approval.Rule {
	t.Helper()
	parsed := make([]approval.Rule, len(texts))
	for i, text := range texts {
		var err error
		parsed[i], err = approval.ParseRule(text, "config.toml:7")
		testkit.Must(t, err)
	}
	return parsed
}

func restriction(planning bool) approval.Restriction {
	if planning {
		return approval.InPlanMode
	}
	return approval.Unrestricted
}

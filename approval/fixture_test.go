//go:build unix

package approval_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rein/approval"
	"rein/tools"
)

func TestMain(m *testing.M) {
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull) // the gate asks git about a repository
	os.Exit(m.Run())
}

// project is a workspace with secrets and links, beside a home folder and another project.
type project struct {
	tools.Workspace
	t       testing.TB
	options approval.Options
}

func newProject(t testing.TB) *project {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	p := &project{Workspace: tools.Workspace{Root: filepath.Join(base, "project"), Home: filepath.Join(base, "home")}, t: t}
	for name := range strings.FieldsSeq(`app.go package.json cert.pem .env .env.example src/lib.go src/more.go docs/guide.md keys/server.key
		vault/plans.txt migrations/0.sql tidy/.env tidy/code.go shown/.env shown/.ignore links/plain dashed/-o scripts/reboot go.lock
		../home/notes.txt ../home/.ssh/deploy ../home/.config/rein/config.toml ../other/notes.txt`) {
		path := filepath.Join(p.Root, name)
		must(os.MkdirAll(filepath.Dir(path), 0o755))
		must(os.WriteFile(path, []byte("!.env\n"), 0o644))
	}
	for name, target := range map[string]string{
		"link-to-app": "app.go", "link-to-env": ".env", "link-to-vault": "vault", "link-to-git": ".git", "link-to-home": "../home",
		"link-outside": "../other/notes.txt", "docs/link-out-of-docs": "../app.go", "links/source": "../src",
	} {
		must(os.Symlink(target, filepath.Join(p.Root, name)))
	}
	p.git("init", "-q", "--template=")
	p.git("add", "app.go", "src", "keys", "vault")
	p.options = approval.Options{
		Workspace: p.Workspace, Sandbox: true, Private: []string{filepath.Join(p.Home, ".config", "rein")},
		Allow: rules(t, "run(go test *)", "run(go vet *)", "run(make lint)", "write(docs/**)", "mcp(files/read_*)", "fetch(*.go.dev)"),
		Ask:   rules(t, "run(npm publish *)", "write(migrations/**)", "mcp(files/read_private)"),
		Deny:  rules(t, "run(git push *)", "run(docker system prune --all *)", "read(vault/**)", "write(*.lock)", "write(src/generated/**)", "mcp(db/*)", "fetch(ads.example)"),
	}
	return p
}

func (p *project) git(args ...string) {
	p.t.Helper()
	if out, err := exec.Command("git", append([]string{"-C", p.Root}, args...)...).CombinedOutput(); err != nil {
		p.t.Fatalf("git %s: %v: %s", args, err, out)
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
		if parsed[i], err = approval.ParseRule(text, "config.toml:7"); err != nil {
			t.Fatal(err)
		}
	}
	return parsed
}

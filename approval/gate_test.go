//go:build unix

package approval_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"rein/approval"
	"rein/internal/shell"
	"rein/internal/testkit"
	"rein/tools"
)

func TestVerdictsForEveryKind(t *testing.T) {
	p := newProject(t)
	file := func(kind tools.Kind, name string) tools.Action {
		return tools.Action{Kind: kind, Paths: []tools.Path{p.Resolve(name)}}
	}
	for _, c := range []struct {
		action tools.Action
		want   string // in the modes ask, edits and all, and while planning in mode all
	}{
		{file(tools.Read, "app.go"), "allow allow allow allow"},
		{file(tools.Read, "."), "allow allow allow allow"},
		{file(tools.Read, ".env.example"), "allow allow allow allow"},
		{file(tools.Read, "../other/notes.txt"), "ask ask allow allow"},
		{file(tools.Read, "link-outside"), "ask ask allow allow"},
		{file(tools.Read, ".env"), "ask ask ask ask"},
		{file(tools.Read, "link-to-env"), "ask ask ask ask"},
		{file(tools.Read, "~/.config/rein/config.toml"), "ask ask ask ask"},
		{file(tools.Read, "/proc/self/environ"), "ask ask ask ask"},
		{file(tools.Read, "vault"), "deny deny deny deny"},
		{file(tools.Read, "Vault/plans.txt"), "deny deny deny deny"},
		{file(tools.Read, "link-to-vault/plans.txt"), "deny deny deny deny"},
		{file(tools.Write, "app.go"), "ask allow allow deny"},
		{file(tools.Write, "app/[id]/{page}.tsx"), "ask allow allow deny"},
		{file(tools.Write, "./~"), "ask allow allow deny"},
		{file(tools.Write, ".gitignore"), "ask allow allow deny"},
		{file(tools.Write, "docs/new/page.md"), "allow allow allow deny"},
		{file(tools.Write, "docs/link-out-of-docs"), "ask allow allow deny"},
		{file(tools.Write, "docs/.env"), "ask ask ask deny"},
		{file(tools.Write, "migrations/1.sql"), "ask ask ask deny"},
		{file(tools.Write, ".git/hooks/pre-commit"), "ask ask ask deny"},
		{file(tools.Write, "link-to-git/config"), "ask ask ask deny"},
		{file(tools.Write, ".Rein/config.toml"), "ask ask ask deny"},
		{file(tools.Write, ".mcp.json"), "ask ask ask deny"},
		{file(tools.Write, "vault/plans.txt"), "deny deny deny deny"},
		{file(tools.Write, "src/deep/go.lock"), "deny deny deny deny"},
		{file(tools.Write, "../other/notes.txt"), "deny deny deny deny"},
		{file(tools.Write, "link-outside"), "deny deny deny deny"},
		{tools.Action{Kind: tools.Run, Subject: tools.Subject{Command: "go test"}, Unsandboxed: true}, "ask ask ask deny"},
		{tools.Action{Kind: tools.Run, Subject: tools.Subject{Command: "make"}}, "ask ask allow deny"},
		{tools.Action{Kind: tools.MCP, Title: "files/read_file"}, "allow allow allow deny"},
		{tools.Action{Kind: tools.MCP, Title: "files/write_*"}, "ask ask allow deny"},
		{tools.Action{Kind: tools.MCP, Title: "files/read_private"}, "ask ask ask deny"},
		{tools.Action{Kind: tools.MCP, Title: "db/drop/all"}, "deny deny deny deny"},
		{tools.Action{Kind: tools.Fetch, Host: "pkg.go.dev"}, "allow allow allow allow"},
		{tools.Action{Kind: tools.Fetch, Host: "pkg.go.dev.example"}, "ask ask allow allow"},
		{tools.Action{Kind: tools.Fetch, Host: "inner.go.dev", Private: true}, "ask ask ask ask"},
		{tools.Action{Kind: tools.Fetch, Host: "ads.example"}, "deny deny deny deny"},
		{tools.Action{Kind: tools.Proposal}, "ask ask ask ask"},
		{tools.Action{Kind: tools.Internal}, "allow allow allow allow"},
		{tools.Action{Kind: "new"}, "deny deny deny deny"},
	} {
		var got []string
		for i, mode := range []approval.Mode{approval.ModeAsk, approval.ModeEdits, approval.ModeAll, approval.ModeAll} {
			got = append(got, string(p.gate(mode).Judge(t.Context(), &c.action, restriction(i == 3)).Effect))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %s, want %s", c.action, got, c.want)
		}
		gate := p.gate(approval.ModeAsk)
		verdict := gate.Judge(t.Context(), &c.action, approval.Unrestricted)
		lifting := []approval.Mode{"", approval.ModeAsk, approval.ModeEdits, approval.ModeAll}[1+slices.Index(got[:3], "allow")]
		if got[0] == "ask" && verdict.Mode != lifting {
			t.Errorf("%+v offers mode %q, want %q", c.action, verdict.Mode, lifting)
		}
		gate.Allow(rules(t, verdict.Rules...)...)
		lifted := gate.Judge(t.Context(), &c.action, approval.Unrestricted).Effect == approval.Allow
		if len(verdict.Rules) > 0 && !lifted || verdict.Mode != "" && len(verdict.Rules) == 0 {
			t.Errorf("%+v: the rules %q do not lift the ask", c.action, verdict.Rules)
		}
	}
}

func TestFetchRulesSeeThePort(t *testing.T) {
	deny := rules(t, "fetch(a.example:8443)", "fetch(*.b.example:443)", "fetch(c.example)", "fetch([2001:db8::1]:80)")
	gate := approval.New(approval.Options{Mode: approval.ModeAll, Deny: deny})
	for want, addresses := range map[approval.Effect]string{
		approval.Deny:  "https://A.example.:8443/x http://a.example:08443 https://x.b.example http://c.example:81 http://[2001:db8::1]",
		approval.Allow: "https://a.example http://x.b.example http://[2001:db8::1]:81",
	} {
		for address := range strings.FieldsSeq(addresses) {
			action, err := tools.FetchURL().Prepare(`{"url":"` + address + `"}`)
			testkit.Must(t, err)
			if got := gate.Judge(t.Context(), action, approval.Unrestricted); got.Effect != want {
				t.Errorf("%s: got %+v", address, got)
			}
		}
	}
}

func TestOnlyARuleThatNamesASecretLiftsIt(t *testing.T) {
	p := newProject(t)
	for rule, lifts := range map[string]bool{
		"read(.env)": true, "read(./.env)": true, "read(" + p.Root + "/.env)": true,
		"read(**)": false, "read(.*)": false, "read(./)": false, "read(.)": false, "write(.env)": false,
	} {
		gate := approval.New(approval.Options{Workspace: p.Workspace, Mode: approval.ModeAll, Allow: rules(t, rule)})
		read := gate.Judge(t.Context(), &tools.Action{Kind: tools.Read, Paths: []tools.Path{p.Resolve(".env")}}, approval.Unrestricted)
		if (read.Effect == approval.Allow) != lifts || gate.Hidden(filepath.Join(p.Root, ".env")) == lifts {
			t.Errorf("%s: got %s (%s)", rule, read.Effect, read.Reason)
		}
	}
}

func TestPathRules(t *testing.T) {
	p := newProject(t)
	for rule, paths := range map[string][2]string{ // one that it holds for, and one that it does not
		"read(vault)":            {"src/vault/a", "vaults/a"},
		"read(vault/)":           {"vault/a/b", "vault.txt"},
		"read(./vault/*)":        {"vault/a/b", "src/vault/a"},
		"read(**/data/*.csv)":    {"a/b/data/c.csv", "data/c.txt"},
		"read(*.{db,sqlite})":    {"a/b.sqlite", "a/b.sql"},
		"read(~/private/**)":     {"../home/private/a", "private/a"},
		"read(link-to-vault/**)": {"vault/plans.txt", "app.go"},
		"read(caf\u00e9/**)":     {"CAFE\u0301/menu", "cafe/menu"},
		"read(机密/**)":            {"机密/计划.txt", "公开/计划.txt"},
	} {
		gate := approval.New(approval.Options{Workspace: p.Workspace, Ask: rules(t, rule)})
		if !gate.Hidden(filepath.Join(p.Root, paths[0])) || gate.Hidden(filepath.Join(p.Root, paths[1])) {
			t.Errorf("%s should hold for %s and not for %s", rule, paths[0], paths[1])
		}
	}
}

func TestWhatIsASecret(t *testing.T) {
	p := newProject(t)
	gate := p.gate(approval.ModeAll)
	for hidden, names := range map[bool]string{
		true: ".env .env.production .env.local.bak .envrc prod.env id_rsa id_ed25519.bak tls.key key.pem privkey.pem " +
			"server.pem cert-key.pem a.p12 .netrc " +
			".git-credentials .ssh/deploy .aws/credentials .kube/config .ssh ../home/.npmrc ../home/.config/rein/anything",
		false: ".env.example .env.sample .env.template env.go .environment environ id_rsa.pub " +
			"cert.pem fullchain.pem ca.pem keys.go .ssh/config .ssh/known_hosts .git/config",
	} {
		for name := range strings.FieldsSeq(names) {
			if gate.Hidden(filepath.Join(p.Root, name)) != hidden {
				t.Errorf("%s: hidden should be %t", name, hidden)
			}
		}
	}
}

func TestWithoutASandboxNothingIsConfinedOrLeft(t *testing.T) {
	p := newProject(t)
	p.options.Sandbox = nil
	verdict := p.gate(approval.ModeAsk).Judge(t.Context(), &tools.Action{Kind: tools.Run, Subject: tools.Subject{Command: "ls"}, Unsandboxed: true}, approval.Unrestricted)
	if verdict.Effect != approval.Allow || verdict.Confine != shell.Unconfined {
		t.Errorf("got %+v", verdict)
	}
}

func TestReasonsNameWhatDecided(t *testing.T) {
	gate := newProject(t).gate(approval.ModeAsk)
	for command, want := range map[string]string{
		"ls; make; git push":    "it matches the deny rule run(git push *) in config.toml:7",
		"ls && go test":         "it matches the allow rule run(go test *) in config.toml:7",
		"make; cat .env":        ".env may hold secrets",
		"npm install":           "npm install is not a known read-only command",
		"sort -o app.go app.go": "sort -o is not known to be read-only",
		"grep -r KEY keys":      "it could print keys/server.key, which may hold secrets",
		"cat ~/notes.txt":       "it reads outside the workspace: ~/notes.txt",
	} {
		if got := gate.Judge(t.Context(), run(command), approval.Unrestricted).Reason; got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestAGateCanBeChangedWhileItJudges(t *testing.T) {
	p := newProject(t)
	gate, added := p.gate(approval.ModeAsk), rules(t, "run(make)")
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { gate.Allow(added...); gate.SetMode(approval.ModeEdits) })
		all.Go(func() { gate.Judge(t.Context(), run("make $'a'"), approval.Unrestricted); gate.Hidden(p.Root) })
	}
	all.Wait()
	if gate.Mode() != approval.ModeEdits || gate.Judge(t.Context(), run("make"), approval.Unrestricted).Effect != approval.Allow {
		t.Error("a change was lost")
	}
}

func TestASlowVerdictCanBeInterrupted(t *testing.T) {
	gate, bin := newProject(t).gate(approval.ModeAll), t.TempDir()
	asked := filepath.Join(bin, "asked")
	// This git never answers, and its child holds the output open until the test ends.
	script := "#!/bin/sh\n(read -r line < '" + asked + "'; :)\n:"
	testkit.Must(t, syscall.Mkfifo(asked, 0o600), os.WriteFile(filepath.Join(bin, "git"), []byte(script), 0o700))
	t.Setenv("PATH", bin)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	verdict := make(chan approval.Verdict)
	go func() { verdict <- gate.Judge(ctx, run("git status"), approval.Unrestricted) }()
	pipe, err := os.OpenFile(asked, os.O_WRONLY, 0)
	testkit.Must(t, err)
	defer pipe.Close()
	cancel()
	if got := <-verdict; got.Effect != approval.Deny || !strings.Contains(got.Reason, "interrupted") {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkHidden(b *testing.B) {
	p := newProject(b)
	gate, path := p.gate(approval.ModeAsk), filepath.Join(p.Root, "src/components/list/ItemView.tsx")
	b.ReportAllocs()
	for b.Loop() {
		gate.Hidden(path)
	}
}

func TestAPatchIsJudgedByAllItsPaths(t *testing.T) {
	p := newProject(t)
	const many = "src/1 src/2 src/3 src/4 src/5 src/a/6 src/a/7 web/8 app.go"
	for names, want := range map[string]struct{ reason, rules string }{
		"docs/a.md app.go src/lib.go": {"app.go: edits need approval", "write(app.go) write(src/lib.go)"},
		"app.go .env":                 {".env may hold secrets", "write(app.go) write(.env)"},
		"app.go migrations/1.sql":     {"migrations/1.sql: it matches the ask rule write(migrations/**) in config.toml:7", ""},
		"app.go go.lock src/lib.go":   {"go.lock: it matches the deny rule write(*.lock) in config.toml:7", ""},
		many:                          {"src/1: edits need approval", "write(src/**) write(web/**) write(app.go)"},
	} {
		action, gate := &tools.Action{Kind: tools.Write}, p.gate(approval.ModeAsk)
		for name := range strings.FieldsSeq(names) {
			action.Paths = append(action.Paths, p.Resolve(name))
		}
		verdict := gate.Judge(t.Context(), action, approval.Unrestricted)
		testkit.Equal(t, verdict.Reason, want.reason)
		testkit.Equal(t, strings.Join(verdict.Rules, " "), want.rules)
		gate.Allow(rules(t, verdict.Rules...)...)
		testkit.Equal(t, gate.Judge(t.Context(), action, approval.Unrestricted).Effect == approval.Allow, want.rules != "")
	}
}

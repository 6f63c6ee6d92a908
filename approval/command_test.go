//go:build unix

package approval_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rein/approval"
	"rein/internal/shell"
	"rein/internal/testkit"
	"rein/tools"
)

// The commands in this package's tests are only ever judged. None is run.

type example struct{ class, command string }

func examples(t testing.TB) (all []example) {
	t.Helper()
	data, err := os.ReadFile("testdata/verdicts.txt")
	testkit.Must(t, err)
	class := ""
	for line := range strings.SplitSeq(string(data), "\n") {
		name, _, header := strings.Cut(line, "] ")
		switch {
		case line == "" || line[0] == '#':
		case header && name[0] == '[' && !strings.Contains(name, " "):
			class = name[1:]
		default:
			all = append(all, example{class, strings.NewReplacer("⏎", "\n", "␍", "\r").Replace(line)})
		}
	}
	return all
}

func run(command string) *tools.Action {
	return &tools.Action{Kind: tools.Run, Subject: tools.Subject{Command: command}}
}

func TestVerdictsForCommands(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	careful, open := p.gate(approval.ModeAsk), p.gate(approval.ModeAll)
	pathless := approval.New(approval.Options{
		Workspace: p.Workspace, Mode: approval.ModeAll, Deny: rules(t, "run(git push *)"),
		WouldLose: p.options.WouldLose,
	})
	for _, e := range examples(t) {
		check := func(where string, gate *approval.Gate, planning bool, want approval.Effect) approval.Verdict {
			verdict := gate.Judge(t.Context(), run(e.command), restriction(planning))
			if verdict.Effect != want || verdict.Reason == "" {
				t.Errorf("%s: %q: got %s (%s), want %s", where, e.command, verdict.Effect, verdict.Reason, want)
			}
			return verdict
		}
		confined := func(verdict approval.Verdict, want shell.Confinement) {
			if verdict.Effect == approval.Allow && verdict.Confine != want {
				t.Errorf("%q: confinement %d, want %d", e.command, verdict.Confine, want)
			}
		}
		switch e.class {
		case "reads":
			confined(check("plan", careful, true, approval.Allow), shell.ReadOnly)
		case "ruled":
			confined(check("ask", careful, false, approval.Allow), shell.InWorkspace)
			check("plan", open, true, approval.Deny)
		case "asks":
			check("ask", careful, false, approval.Ask)
			confined(check("all", open, false, approval.Allow), shell.InWorkspace)
			check("plan", open, true, approval.Deny)
		case "outside":
			check("plan", careful, true, approval.Ask)
			confined(check("all", open, true, approval.Allow), shell.ReadOnly)
		case "guarded":
			check("all", open, false, approval.Ask)
		case "denied":
			check("all", open, false, approval.Deny)
		case "ordinary":
			check("all", pathless, false, approval.Allow)
		case "flows":
			check("all", pathless, false, approval.Ask)
		default:
			t.Fatalf("unknown class %q", e.class)
		}
	}
}

func TestWhatAVerdictOffersLiftsTheAsk(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	offered, careful, open := 0, p.gate(approval.ModeAsk), p.gate(approval.ModeAll)
	for _, e := range examples(t) {
		if e.class == "reads" || e.class == "denied" {
			continue
		}
		verdict := careful.Judge(t.Context(), run(e.command), approval.Unrestricted)
		if len(verdict.Rules) > 0 {
			offered++
			gate := p.gate(approval.ModeAsk)
			gate.Allow(rules(t, verdict.Rules...)...)
			if after := gate.Judge(t.Context(), run(e.command), approval.Unrestricted); after.Effect != approval.Allow {
				t.Errorf("%q with %q: still %s (%s)", e.command, verdict.Rules, after.Effect, after.Reason)
			}
		}
		if verdict.Effect == approval.Ask {
			if lifted := open.Judge(t.Context(), run(e.command), approval.Unrestricted).Effect == approval.Allow; lifted != (verdict.Mode == approval.ModeAll) {
				t.Errorf("%q offers mode %q, but lifted by all: %t", e.command, verdict.Mode, lifted)
			}
		}
	}
	if offered < 150 {
		t.Errorf("only %d verdicts offered a rule", offered)
	}
}

func TestOfferedRulesAreNarrow(t *testing.T) {
	gate := newProject(t).gate(approval.ModeAsk)
	for command, want := range map[string][]string{
		"rm -rf build":                  {"run(rm -rf build)"},
		"rm *.o":                        {"run(rm '*.o')"},
		"npm install left-pad":          {"run(npm install left-pad)"},
		"npm run build -- --watch":      {"run(npm run build *)"},
		"CGO_ENABLED=0 go build ./...":  {"run(CGO_ENABLED=0 go build *)"},
		"ls && make | tail > out.txt":   {"run(make)", "write(out.txt)"},
		"sudo apt update":               {"run(sudo apt update)"},
		"cat .env":                      {"read(.env)"},
		"cat ~/notes.txt":               {"read(~/notes.txt)"},
		"make $TARGET":                  nil,
		"npm publish":                   nil,
		"python3 - <<E\nprint(1)\nE":    nil,
		"bash -c 'make && make check' ": {"run(make)", "run(make check)"},
	} {
		if got := gate.Judge(t.Context(), run(command), approval.Unrestricted).Rules; !slices.Equal(got, want) {
			t.Errorf("%q offers %q, want %q", command, got, want)
		}
	}
}

func TestRunRules(t *testing.T) {
	p := newProject(t)
	for _, c := range []struct {
		list, rule, command string
		matches             bool
	}{
		{"deny", "run(rm -rf *)", "rm -f -r build", true},
		{"deny", "run(rm -rf *)", "rm -f build", false},
		{"deny", "run(git push --force *)", "git push origin main --force", true},
		{"deny", "run(git push --force *)", "git push origin main", false},
		{"deny", "run(git push*)", "git push origin", true},
		{"deny", "run(git push:*)", "git push", true},
		{"deny", "run(git push * main)", "git push -u origin main", true},
		{"deny", "run(cargo publish)", "cargo +nightly publish --locked", true},
		{"deny", "run(sudo *)", "env sudo ls", true},
		{"deny", "run(cat *)", "cat app.go", true},
		{"deny", "run(./deploy.sh *)", "scripts/../deploy.sh now", true},
		{"deny", "run(*)", "ls", true},
		{"allow", "run(make *)", "make", true},
		{"allow", "run(make *)", "make $TARGET", false},
		{"allow", "run(make *)", "make $(echo all)", false},
		{"allow", "run(make test)", "make -C / test", false},
		{"allow", "run(npm run test:*)", "npm run test:unit", true},
		{"allow", "run(rm build/*)", "rm build/a.o", true},
		{"allow", "run(rm build/*)", "rm build/../app.go", false},
		{"allow", "run(rm build/*)", "rm build/a.o app.go", false},
		{"allow", "run(~/bin/tool *)", "~/bin/tool x", true},
		{"allow", "run(cat *)", "cat ../other/notes.txt", true},
		{"allow", "run(cat *)", "cat .env", false},
		{"allow", "run(cat .env)", "cat .env", true},
		{"allow", "run(*)", "make > .git/config", false},
		{"allow", "run(xargs *)", "ls | xargs rm", false},
	} {
		options, want := approval.Options{Workspace: p.Workspace, Mode: approval.ModeAsk, Allow: rules(t, c.rule)}, approval.Allow
		if c.list == "deny" {
			options.Allow, options.Deny, want = nil, options.Allow, approval.Deny
		}
		if verdict := approval.New(options).Judge(t.Context(), run(c.command), approval.Unrestricted); (verdict.Effect == want) != c.matches {
			t.Errorf("%s %s, %q: got %s (%s)", c.list, c.rule, c.command, verdict.Effect, verdict.Reason)
		}
	}
}

func TestWipingTheWorkspaceIsDeniedWhenItIsHome(t *testing.T) {
	p := newProject(t)
	gate := approval.New(approval.Options{Workspace: tools.Workspace{Root: p.Home, Home: p.Home}, Mode: approval.ModeAll})
	for command, want := range map[string]approval.Effect{"rm -rf .": approval.Deny, "rm -rf *": approval.Deny, "rm -rf build": approval.Allow} {
		if got := gate.Judge(t.Context(), run(command), approval.Unrestricted).Effect; got != want {
			t.Errorf("%s: got %s", command, got)
		}
	}
}

func TestGofmtIsJudgedByTheGoFilesItOpens(t *testing.T) {
	p := newProject(t)
	testkit.Must(t, os.Symlink("../.env", filepath.Join(p.Root, "docs/linked.go")))
	testkit.Write(t, filepath.Join(p.Root, "vault/plans.go"), "package plans")
	p.expect(approval.Allow, "gofmt -d src links")
	p.expect(approval.Ask, "gofmt -d docs", "gofmt -d .")
}

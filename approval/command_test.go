//go:build unix

package approval_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/approval"
	"rein/internal/shell"
	"rein/tools"
)

// The commands in this package's tests are only ever judged. None is run.

type example struct{ class, command string }

func examples(t testing.TB) (all []example) {
	t.Helper()
	data, err := os.ReadFile("testdata/verdicts.txt")
	if err != nil {
		t.Fatal(err)
	}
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

func run(command string) *tools.Action { return &tools.Action{Kind: tools.Run, Text: command} }

func TestVerdictsForCommands(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	careful, open := p.gate(approval.ModeAsk), p.gate(approval.ModeAll)
	pathless := approval.New(approval.Options{Workspace: p.Workspace, Mode: approval.ModeAll, Deny: rules(t, "run(git push *)")})
	for _, e := range examples(t) {
		check := func(where string, gate *approval.Gate, planning bool, want approval.Effect) approval.Verdict {
			verdict := gate.Judge(t.Context(), run(e.command), planning)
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
		verdict := careful.Judge(t.Context(), run(e.command), false)
		if len(verdict.Rules) > 0 {
			offered++
			gate := p.gate(approval.ModeAsk)
			gate.Allow(rules(t, verdict.Rules...)...)
			if after := gate.Judge(t.Context(), run(e.command), false); after.Effect != approval.Allow {
				t.Errorf("%q with %q: still %s (%s)", e.command, verdict.Rules, after.Effect, after.Reason)
			}
		}
		if verdict.Effect == approval.Ask {
			if lifted := open.Judge(t.Context(), run(e.command), false).Effect == approval.Allow; lifted != (verdict.Mode == approval.ModeAll) {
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
		if got := gate.Judge(t.Context(), run(command), false).Rules; !slices.Equal(got, want) {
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
		if verdict := approval.New(options).Judge(t.Context(), run(c.command), false); (verdict.Effect == want) != c.matches {
			t.Errorf("%s %s, %q: got %s (%s)", c.list, c.rule, c.command, verdict.Effect, verdict.Reason)
		}
	}
}

func TestGitIsNotReadOnlyWhenItsConfigNamesAProgram(t *testing.T) {
	for _, key := range []string{"diff.external", "diff.x.textconv", "filter.x.clean", "gpg.program"} {
		p := newProject(t)
		p.git("config", "--file", "extra", key, "./program")
		p.git("config", "include.path", "../extra")
		if verdict := p.gate(approval.ModeAsk).Judge(t.Context(), run("git status"), false); verdict.Effect != approval.Ask || !strings.Contains(verdict.Reason, key) {
			t.Errorf("%s: got %s (%s)", key, verdict.Effect, verdict.Reason)
		}
	}
}

func TestGitPrintsFreelyWhenNoSecretIsTracked(t *testing.T) {
	p := newProject(t)
	p.git("rm", "-rq", "--cached", "keys", "vault")
	for _, command := range []string{"git diff", "git log -p", "git show", "git grep KEY"} {
		if verdict := p.gate(approval.ModeAsk).Judge(t.Context(), run(command), true); verdict.Effect != approval.Allow {
			t.Errorf("%s: got %s (%s)", command, verdict.Effect, verdict.Reason)
		}
	}
}

func TestAPatchIsJudgedByTheFilesInIt(t *testing.T) {
	p := newProject(t)
	commit := func() { p.git("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "step") }
	change := func(name string) {
		if err := os.WriteFile(filepath.Join(p.Root, name), []byte("changed\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(want approval.Effect, commands ...string) {
		t.Helper()
		for _, command := range commands {
			if verdict := p.gate(approval.ModeAsk).Judge(t.Context(), run(command), false); verdict.Effect != want {
				t.Errorf("%s: got %s (%s), want %s", command, verdict.Effect, verdict.Reason, want)
			}
		}
	}
	commit()
	change("app.go")
	expect(approval.Allow, "git diff", "git diff -U10 HEAD", "cd src && git diff", "git diff --cached", "git diff -- --output=made")
	expect(approval.Ask, "git show", "git log -p", "git show :/step app.go keys")
	p.git("add", "app.go")
	commit()
	expect(approval.Allow, "git show", "git show HEAD", "git diff HEAD~1")
	expect(approval.Ask, "git show HEAD~1", "git show -2")
	change("vault/plans.txt")
	expect(approval.Ask, "git diff", "cd src && git diff")
	p.git("rm", "-rq", "--cached", "keys", "vault") // the patch that stops tracking them holds them whole
	expect(approval.Ask, "git diff --cached")
	commit()
	expect(approval.Ask, "git show", "git diff HEAD~1")
	if _, err := os.Stat(filepath.Join(p.Root, "made")); err == nil {
		t.Error("judging wrote a file")
	}
}

func TestWipingTheWorkspaceIsDeniedWhenItIsHome(t *testing.T) {
	p := newProject(t)
	gate := approval.New(approval.Options{Workspace: tools.Workspace{Root: p.Home, Home: p.Home}, Mode: approval.ModeAll})
	for command, want := range map[string]approval.Effect{"rm -rf .": approval.Deny, "rm -rf *": approval.Deny, "rm -rf build": approval.Allow} {
		if got := gate.Judge(t.Context(), run(command), false).Effect; got != want {
			t.Errorf("%s: got %s", command, got)
		}
	}
}

// oversized returns commands past the limits: just past at scale 1, and up to a megabyte long at 100.
func oversized(scale int) map[string]string {
	var calls strings.Builder
	calls.WriteString("f0() { x=" + strings.Repeat("x", 20_000) + "; }\n") // a long word uses up the limit sooner
	for i := range 40 {
		fmt.Fprintf(&calls, "f%d() { f%d; f%d; }\n", i+1, i, i)
	}
	return map[string]string{
		"length":        "echo " + strings.Repeat("x", shell.MaxCommand),
		"subshells":     strings.Repeat("( ", 200_000) + "ls" + strings.Repeat(" )", 200_000),
		"substitutions": strings.Repeat("echo $(", 101) + strings.Repeat(")", 101),
		"parameters":    "echo " + strings.Repeat("${x:-", 300) + strings.Repeat("}", 300),
		"arithmetic":    "echo $((" + strings.Repeat("1+", 4000*scale) + "1))",
		"wrappers":      strings.Repeat("env ", 2000*scale) + "ls",
		"evals":         strings.Repeat("eval ", 200*scale) + "ls",
		"braces":        "echo " + strings.Repeat("{a,", 100_000) + strings.Repeat("}", 100_000),
		"commands":      strings.Repeat("a;", 50_000+4000*scale),
		"pipes":         strings.Repeat("a|", 50_000+4000*scale) + "a",
		"doubling":      "a=xxxxxxxx; " + strings.Repeat("a=$a$a; ", 60),
		"calls":         calls.String(),
	}
}

func TestCommandsPastTheLimitsAreRefused(t *testing.T) {
	t.Parallel()
	gate := newProject(t).gate(approval.ModeAll)
	for name, command := range oversized(1) {
		if verdict := gate.Judge(t.Context(), run(command), false); verdict.Effect != approval.Deny || !strings.Contains(verdict.Reason, "the command") {
			t.Errorf("%s: got %s (%s)", name, verdict.Effect, verdict.Reason)
		}
	}
	for name, command := range map[string]string{
		"document": "cat > made <<EOF\n" + strings.Repeat("a line of text\n", 60_000) + "EOF",
		"list":     strings.Repeat("touch made && ", 2000) + "ls",
		"nesting":  strings.Repeat("echo $(", 20) + strings.Repeat(")", 20),
	} {
		if verdict := gate.Judge(t.Context(), run(command), false); verdict.Effect != approval.Allow {
			t.Errorf("a large %s: got %s (%s)", name, verdict.Effect, verdict.Reason)
		}
	}
}

func strictness(verdict approval.Verdict) int {
	if verdict.Effect == approval.Allow && verdict.Confine == shell.ReadOnly {
		return -1
	}
	return slices.Index([]approval.Effect{approval.Allow, approval.Ask, approval.Deny}, verdict.Effect)
}

// wrappings put a command at CODE as it is, or at TEXT in quotes.
var wrappings = []string{
	"(\nCODE\n)", "{\nCODE\n}", "ls; CODE", "CODE\nls", "ls && {\nCODE\n}", "false || {\nCODE\n}", "{\nCODE\n} | wc -l", "{\nCODE\n} &",
	"echo \"$(\nCODE\n)\"", "cat <(\nCODE\n)", "x=$(\nCODE\n)", "if true; then\nCODE\nfi", "while true; do\nCODE\ndone", "for n in 1 2; do\nCODE\ndone",
	"case a in a)\nCODE\n;; esac", "wrapped() {\nCODE\n}; wrapped", "time {\nCODE\n}",
	"bash -c TEXT", "sh -c TEXT", "eval TEXT", "sudo bash -c TEXT", "env A=1 timeout 5 nice bash -c TEXT", "nohup sh -c TEXT", "bash <<< TEXT",
	"echo TEXT | bash", "xargs sh -c TEXT", "find src -exec sh -c TEXT ';'", "trap TEXT EXIT", "command exec bash -c TEXT",
}

func wrap(wrapping, command string) string {
	return strings.NewReplacer("CODE", command, "TEXT", "'"+strings.ReplaceAll(command, "'", `'\''`)+"'").Replace(wrapping)
}

func TestWrappingOrCombiningNeverMakesAVerdictMilder(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	// A syntax error would swallow the wrapping, so that bash runs nothing.
	all := slices.DeleteFunc(examples(t), func(e example) bool {
		return strings.Contains(e.command, "unterminated") || e.command == "if true; then" || e.command == "ls )"
	})
	rapid.Check(t, func(t *rapid.T) {
		gate := p.gate(rapid.SampledFrom([]approval.Mode{approval.ModeAsk, approval.ModeAll}).Draw(t, "mode"))
		planning := rapid.Bool().Draw(t, "planning")
		command := rapid.SampledFrom(all).Draw(t, "example").command
		before := gate.Judge(t.Context(), run(command), planning)
		for range rapid.IntRange(1, 3).Draw(t, "layers") {
			if command = wrap(rapid.SampledFrom(wrappings).Draw(t, "wrapping"), command); rapid.Bool().Draw(t, "combine") {
				command = "(\n" + rapid.SampledFrom(all).Draw(t, "other").command + "\n)\n" + command
			}
			after := gate.Judge(t.Context(), run(command), planning)
			if strictness(after) < strictness(before) {
				t.Fatalf("%q: %s (%s) became %s (%s)", command, before.Effect, before.Reason, after.Effect, after.Reason)
			}
			before = after
		}
	})
}

func FuzzJudge(f *testing.F) {
	p := newProject(f)
	for i, e := range examples(f) {
		if i%6 == 0 {
			f.Add(e.command)
		}
	}
	careful, open := p.gate(approval.ModeAsk), p.gate(approval.ModeAll)
	f.Fuzz(func(t *testing.T, command string) {
		t.Setenv("PATH", "") // asking git would take most of the time
		verdict := careful.Judge(t.Context(), run(command), false)
		if all := open.Judge(t.Context(), run(command), false); strictness(all) > strictness(verdict) || (all.Effect == approval.Deny) != (verdict.Effect == approval.Deny) {
			t.Fatalf("mode ask: %+v; mode all: %+v", verdict, all)
		}
		if after := careful.Judge(t.Context(), run("git push\n"+command), false); after.Effect != approval.Deny {
			t.Fatalf("what follows a denied command made it %+v", after)
		}
		if len(verdict.Rules) > 0 {
			gate := p.gate(approval.ModeAsk)
			gate.Allow(rules(t, verdict.Rules...)...)
			if after := gate.Judge(t.Context(), run(command), false); after.Effect != approval.Allow {
				t.Fatalf("with %q: %+v", verdict.Rules, after)
			}
		}
	})
}

func BenchmarkJudge(b *testing.B) {
	gate := newProject(b).gate(approval.ModeAsk)
	commands := oversized(100)
	commands["echo"], commands["pipe"], commands["git"] = "echo mark-$((6*7))", "cd src && go test ./... 2>&1 | tail -20", "git status"
	for name, command := range commands {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				gate.Judge(b.Context(), run(command), false)
			}
		})
	}
}

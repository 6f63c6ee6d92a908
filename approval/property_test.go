//go:build unix

package approval_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/approval"
	"rein/internal/shell"
	"rein/tools"
)

func strictness(verdict approval.Verdict) int {
	if verdict.Effect == approval.Allow && verdict.Confine == shell.ReadOnly {
		return -1
	}
	return slices.Index([]approval.Effect{approval.Allow, approval.Ask, approval.Deny}, verdict.Effect)
}

// wrappings put a command at CODE as it is, or at TEXT in quotes.
var wrappings = []string{
	"(\nCODE\n)", "{\nCODE\n}", "ls; CODE", "CODE\nls", "ls && {\nCODE\n}", "false || {\nCODE\n}", "{\nCODE\n} | wc -l",
	"{\nCODE\n} &",
	"echo \"$(\nCODE\n)\"", "cat <(\nCODE\n)", "x=$(\nCODE\n)", "if true; then\nCODE\nfi",
	"while true; do\nCODE\ndone", "for n in 1 2; do\nCODE\ndone",
	"case a in a)\nCODE\n;; esac", "wrapped() {\nCODE\n}; wrapped", "time {\nCODE\n}",
	"bash -c TEXT", "sh -c TEXT", "eval TEXT", "sudo bash -c TEXT", "env A=1 timeout 5 nice bash -c TEXT", "nohup sh -c TEXT",
	"bash <<< TEXT",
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
		before := gate.Judge(t.Context(), run(command), restriction(planning))
		for range rapid.IntRange(1, 3).Draw(t, "layers") {
			if command = wrap(rapid.SampledFrom(wrappings).Draw(t, "wrapping"), command); rapid.Bool().Draw(t, "combine") {
				command = "(\n" + rapid.SampledFrom(all).Draw(t, "other").command + "\n)\n" + command
			}
			after := gate.Judge(t.Context(), run(command), restriction(planning))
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
		verdict := careful.Judge(t.Context(), run(command), approval.Unrestricted)
		all := open.Judge(t.Context(), run(command), approval.Unrestricted)
		if strictness(all) > strictness(verdict) || (all.Effect == approval.Deny) != (verdict.Effect == approval.Deny) {
			t.Fatalf("mode ask: %+v; mode all: %+v", verdict, all)
		}
		if after := careful.Judge(t.Context(), run("git push\n"+command), approval.Unrestricted); after.Effect != approval.Deny {
			t.Fatalf("what follows a denied command made it %+v", after)
		}
		if len(verdict.Rules) > 0 {
			gate := p.gate(approval.ModeAsk)
			gate.Allow(rules(t, verdict.Rules...)...)
			if after := gate.Judge(t.Context(), run(command), approval.Unrestricted); after.Effect != approval.Allow {
				t.Fatalf("with %q: %+v", verdict.Rules, after)
			}
		}
	})
}

// The parser is not bash. These scraps of syntax can run nothing but echo and a marker, so the real bash may try them.
func TestWhatBashWouldRunIsNeverMissed(t *testing.T) {
	t.Parallel()
	scraps := []string{
		"mark", "mark", " mark ", ";mark", "\nmark\n", "$(mark)", "`mark`", "echo ", " ", "\n", ";",
		"'", `"`, `\`, `\\`, "\\\n", "#", " #", "`", "\\`", "$", "$(", "(", ")",
		"${x:-", "${x#", "${x/", "${", "{", "}", ",", "$'", `$"`, "$((", "))", "$[", "[", "]",
		"<<E", "<<'E'", "<<-E", "\nE\n", "E", "\t", "\r", "<(", "x=", "$x", "<<<", "!",
	}
	dir := t.TempDir()
	gate := approval.New(approval.Options{Workspace: tools.Workspace{Root: dir, Home: dir}, Mode: approval.ModeAll, Deny: rules(t, "run(mark *)")})
	definition := regexp.MustCompile(`\([\s\\]*\)`)
	rapid.Check(t, func(t *rapid.T) {
		script := "echo " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(scraps), 2, 9).Draw(t, "scraps"), "")
		if !strings.Contains(script, "mark") || definition.MatchString(script) ||
			gate.Judge(t.Context(), run(script), approval.Unrestricted).Effect != approval.Allow {
			return
		}
		bash := exec.Command("bash", "--norc", "-c", "mark() { echo MARKED >&2; }\n"+script)
		bash.Dir, bash.Env = dir, []string{"PATH=" + dir}
		if out, _ := bash.CombinedOutput(); strings.Contains(string(out), "MARKED") {
			t.Fatalf("bash ran the denied command in %q", script)
		}
	})
}

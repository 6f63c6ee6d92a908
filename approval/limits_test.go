//go:build unix

package approval_test

import (
	"fmt"
	"strings"
	"testing"

	"rein/approval"
	"rein/internal/shell"
)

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
		verdict := gate.Judge(t.Context(), run(command), approval.Unrestricted)
		if verdict.Effect != approval.Deny || !strings.Contains(verdict.Reason, "the command") {
			t.Errorf("%s: got %s (%s)", name, verdict.Effect, verdict.Reason)
		}
	}
	for name, command := range map[string]string{
		"document": "cat > made <<EOF\n" + strings.Repeat("a line of text\n", 60_000) + "EOF",
		"list":     strings.Repeat("touch made && ", 2000) + "ls",
		"nesting":  strings.Repeat("echo $(", 20) + strings.Repeat(")", 20),
	} {
		if verdict := gate.Judge(t.Context(), run(command), approval.Unrestricted); verdict.Effect != approval.Allow {
			t.Errorf("a large %s: got %s (%s)", name, verdict.Effect, verdict.Reason)
		}
	}
}

func BenchmarkJudge(b *testing.B) {
	gate := newProject(b).gate(approval.ModeAsk)
	commands := oversized(100)
	commands["echo"], commands["pipe"], commands["git"] = "echo mark-$((6*7))", "cd src && go test ./... 2>&1 | tail -20", "git status"
	for name, command := range commands {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				gate.Judge(b.Context(), run(command), approval.Unrestricted)
			}
		})
	}
}

//go:build unix

package approval_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/approval"
	"rein/tools"
)

// The parser is not bash. These scraps of syntax can run nothing but echo and a marker, so the real bash may try them.
func TestWhatBashWouldRunIsNeverMissed(t *testing.T) {
	t.Parallel()
	scraps := []string{
		"mark", "mark", " mark ", ";mark", "\nmark\n", "$(mark)", "`mark`", "echo ", " ", "\n", ";", "'", `"`, `\`, `\\`, "\\\n", "#", " #", "`", "\\`", "$", "$(", "(", ")",
		"${x:-", "${x#", "${x/", "${", "{", "}", ",", "$'", `$"`, "$((", "))", "$[", "[", "]", "<<E", "<<'E'", "<<-E", "\nE\n", "E", "\t", "\r", "<(", "x=", "$x", "<<<", "!",
	}
	dir := t.TempDir()
	gate := approval.New(approval.Options{Workspace: tools.Workspace{Root: dir, Home: dir}, Mode: approval.ModeAll, Deny: rules(t, "run(mark *)")})
	definition := regexp.MustCompile(`\([\s\\]*\)`)
	rapid.Check(t, func(t *rapid.T) {
		script := "echo " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(scraps), 2, 9).Draw(t, "scraps"), "")
		if !strings.Contains(script, "mark") || definition.MatchString(script) || gate.Judge(t.Context(), run(script), false).Effect != approval.Allow {
			return
		}
		bash := exec.Command("bash", "--norc", "-c", "mark() { echo MARKED >&2; }\n"+script)
		bash.Dir, bash.Env = dir, []string{"PATH=" + dir}
		if out, _ := bash.CombinedOutput(); strings.Contains(string(out), "MARKED") {
			t.Fatalf("bash ran the denied command in %q", script)
		}
	})
}

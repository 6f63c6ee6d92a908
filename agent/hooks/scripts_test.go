package hooks_test

import (
	"path/filepath"
	"slices"
	"testing"

	"rein/agent/hooks"
	"rein/internal/config"
	"rein/internal/testkit"
	"rein/tools"
)

func TestTheScriptThatACommandStarts(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	for command, script := range map[string]string{
		`./guard.sh notes.md`:                           "guard.sh",
		`"${CLAUDE_PROJECT_DIR}/my hooks/守卫"`:           "my hooks/守卫",
		`"$(git rev-parse --show-toplevel)"/a/guard.sh`: "a/guard.sh",
		`jq . | MODE=x /usr/bin/python3 -u guard.py`:    "guard.py",
		`uv run guard.py --log hooks.log`:               "guard.py",
		`python3 -c 'import sys; sys.exit(2)'`:          "",
		`python -m pytest test_a.py`:                    "",
		`prettier --write src/main.js`:                  "",
		`/usr/bin/true`:                                 "",
		`bash <(echo true) $((1/0)) ${X:=1} ${Y?}`:      "",
		`if then (`: "",
	} {
		var want []string
		if script != "" {
			want = []string{filepath.Join(root, script)}
		}
		got := hooks.Scripts([]config.Hook{{Command: command}}, tools.Workspace{Root: root})
		if !slices.Equal(slices.Compact(got), want) {
			t.Errorf("%s starts %q, want %q", command, got, want)
		}
	}
}

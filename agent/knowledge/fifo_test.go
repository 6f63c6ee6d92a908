//go:build unix

package knowledge

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rein/internal/testkit"
)

func TestAFIFONeverBlocks(t *testing.T) {
	h := newHome(t, map[string]string{"repo/CLAUDE.md": "USED", "repo/.agents/keep": "", "repo/.claude/skills/x/keep": ""})
	for _, name := range []string{"repo/AGENTS.md", "repo/.agents/skills", "repo/.claude/skills/x/SKILL.md"} {
		testkit.Must(t, syscall.Mkfifo(filepath.Join(h.dir, name), 0o600))
	}
	if k := h.load(); !strings.Contains(k.Prompt, "USED") || len(k.Notices) != 2 {
		t.Errorf("%+v", k)
	}
}

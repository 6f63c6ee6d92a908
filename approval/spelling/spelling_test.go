package spelling

import "testing"

func TestWindowsSpellingsOfAPathFoldToOne(t *testing.T) {
	for _, name := range []string{
		`C:\App\.env`, `c:/app/.ENV`, `\\?\C:\App\.env`, `C:\App\.env.`, `C:\App. \.env `, `C:\App\.env::$DATA`, fromGitBash("/c/App/.env"),
	} {
		if got := FoldCase(foldWindows(name)); got != "c:/app/.env" {
			t.Errorf("%s folds to %s", name, got)
		}
	}
}

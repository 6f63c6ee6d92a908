package spelling

import "testing"

func TestWindowsSpellingsOfAPathFoldToOne(t *testing.T) {
	for _, name := range []string{
		`C:\App\.env`, `c:/app/.ENV`, `\\?\C:\App\.env`, `C:\App\.env.`, `C:\App. \.env `, `C:\App\.env::$DATA`,
		fromBash("windows", "/c/App/.env"), fromBash("windows", "/cygdrive/C/App/.env"),
	} {
		if got := FoldCase(foldWindows(name)); got != "c:/app/.env" {
			t.Errorf("%s folds to %s", name, got)
		}
	}
}

func TestGitBashsNamesForSystemFolders(t *testing.T) {
	for name, want := range map[string]bool{
		"/": true, "/c": true, "/d/": true, "/c/Windows": true, "/c/Users": true, "/c/Program Files": true, "/usr": true, "/etc": true,
		"/c/Users/ann/project": false, "/d/dev": false, "/tmp": false, "build": false, "//server/share": false,
	} {
		if folded := FoldCase(foldWindows(fromBash("windows", name))); IsSystemFolder(folded) != want {
			t.Errorf("%s, folded to %s: want %t", name, folded, want)
		}
	}
	if got := fromBash("linux", "/c/Users"); got != "/c/Users" {
		t.Errorf("on Linux it became %s", got)
	}
}

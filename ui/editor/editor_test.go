//go:build unix

package editor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/testkit"
)

// edited runs a shell script as the editor; the file is its $1.
func edited(t *testing.T, text, script string) (string, error) {
	path := filepath.Join(t.TempDir(), "my editor.sh")
	testkit.Write(t, path, script)
	t.Setenv("VISUAL", "sh '"+path+"'")
	draft := &Draft{Name: "file.txt", Text: text}
	err := draft.Run()
	return draft.Text, err
}

func TestOnlyTheEditIsTaken(t *testing.T) {
	for name, c := range map[string]struct{ text, saved, want string }{
		"CRLF turned to LF":     {"a\r\nb\r\n", `a\nnew\nb\n`, "a\r\nnew\r\nb\r\n"},
		"LF turned to CRLF":     {"a\nb\n", `a\r\nc\r\n`, "a\nc\n"},
		"new line without CR":   {"a\r\nb\r\n", `a\r\nnew\nb\r\n`, "a\r\nnew\r\nb\r\n"},
		"mixed endings unified": {"a\r\nb\nc\r\n", `a\nb\nc\nd\n`, "a\r\nb\nc\r\nd\r\n"},
		"mixed endings changed": {"a\r\nb\nc\n", `a\nb\r\nd\n`, "a\r\nb\nd\n"},
		"nothing before":        {"", `a\r\nb\r\n`, "a\nb"},
		"last break added":      {"a\nb", `a\nc\n`, "a\nc"},
		"last break dropped":    {"a\r\nb\r\n", `a\r\nc`, "a\r\nc\r\n"},
		"mark added":            {"a\n", `\357\273\277b\n`, "b\n"},
		"mark dropped":          {"\ufeffa\n", `b\n`, "\ufeffb\n"},
		"other bytes":           {"\xd6\xd0\n", `\326\320!\n`, "\xd6\xd0!\n"},
		"emptied":               {"a\n", ``, ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := edited(t, c.text, `printf '`+c.saved+`' > "$1"`); got != c.want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestFailedEditKeepsTheText(t *testing.T) {
	for script, want := range map[string]string{
		`echo gone > "$1"; exit 1`:       "exit status 1",
		`printf '\357\277\275\n' > "$1"`: "not UTF-8",
	} {
		if got, err := edited(t, "\xff\n", script); got != "\xff\n" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v", script, got, err)
		}
	}
}

func TestFileIsPrivateAndRemoved(t *testing.T) {
	got, err := edited(t, "x\n", `{ ls -ld "$1" "${1%/*}" | cut -c1-10; echo "$1"; } > "$1"`)
	lines := strings.Split(strings.TrimSpace(got), "\n")
	if err != nil || len(lines) != 3 || lines[0] != "drwx------" || lines[1] != "-rw-------" {
		t.Fatalf("got %q, %v", got, err)
	}
	if _, err := os.Stat(filepath.Dir(lines[2])); err == nil {
		t.Error("the folder is still there")
	}
}

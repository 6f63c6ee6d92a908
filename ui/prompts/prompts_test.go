package prompts

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"rein/internal/testkit"
)

func TestATornLineIsSkippedAndKeysAreMasked(t *testing.T) {
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(dir, os.DirFS("testdata")))
	file := File{Path: filepath.Join(dir, "prompts-v1.jsonl"), Mask: strings.NewReplacer("sk-secret", "[key]").Replace}
	testkit.Must(t, file.Append("use sk-secret"))
	got, err := file.Load()
	testkit.Must(t, err)
	testkit.Equal(t, got, []string{"first", "two\nlines 中文", "use [key]"})
}

func TestTheFileIsPrivateAndBounded(t *testing.T) {
	file := File{Path: filepath.Join(t.TempDir(), "state", "prompts.jsonl"), Mask: strings.Clone}
	for n := range 2*keptPrompts + 1 {
		testkit.Must(t, file.Append(fmt.Sprint(n)))
	}
	for range 2 { // before and after it is shortened
		info, err := os.Stat(file.Path)
		testkit.Must(t, err)
		if runtime.GOOS != "windows" {
			testkit.Equal(t, info.Mode().Perm(), 0o600)
		}
		got, err := file.Load()
		testkit.Must(t, err)
		testkit.Equal(t, len(got), keptPrompts)
		testkit.Equal(t, got[len(got)-1], fmt.Sprint(2*keptPrompts))
	}
	testkit.Equal(t, strings.Count(testkit.Read(t, file.Path), "{"), keptPrompts)
}

func TestANewerFormatIsRefused(t *testing.T) {
	file := File{Path: filepath.Join(t.TempDir(), "prompts.jsonl")}
	testkit.Write(t, file.Path, `{"version":2,"text":{}}`)
	_, err := file.Load()
	testkit.Fails(t, err, file.Path, "format 2")
}

package history_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"rein/agent/history"
	"rein/internal/testkit"
)

type record struct {
	N int `json:"n"`
}

func (r record) Whole() bool { return r.N > 0 }

const header = `{"format":"rein-conversation","version":1,"title":"t"}` + "\n"

func write(t *testing.T, dir, id, text string) string {
	t.Helper()
	path := filepath.Join(dir, id+".jsonl")
	testkit.Write(t, path, text)
	return path
}

func expect(t *testing.T, path string, damaged []int, want ...record) {
	t.Helper()
	got, err := history.Read[record](path)
	if err != nil || !slices.Equal(got.Records, want) || !slices.Equal(got.Damaged, damaged) {
		t.Fatalf("read %v, damaged %v, %v; want %v, damaged %v", got.Records, got.Damaged, err, want, damaged)
	}
}

func TestAFileAppearsWithItsTitleAndIsPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "conversations")
	file := history.New(dir)
	testkit.Must(t, file.Append([]byte(`{"n":1}`)))
	if entries, _ := history.List(dir); len(entries) > 0 || file.Saved() {
		t.Fatal("a conversation in which nothing was said has a file")
	}
	file.Entitle("修复\n  the bug")
	file.Entitle("later")
	testkit.Must(t, file.Append([]byte(`{"n":2}`)))
	expect(t, file.Path, nil, record{1}, record{2})
	if entries, _ := history.List(dir); len(entries) != 1 || entries[0].Title != "修复 the bug" || entries[0].ID != file.ID {
		t.Errorf("listed %v", entries)
	}
	for _, path := range []string{dir, file.Path} {
		if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
	testkit.Must(t, file.Close())
}

func TestAFileCutAtAnyByteKeepsItsWholeLinesAndGoesOn(t *testing.T) {
	body := `{"n":1}` + "\n" + `{"n":22}` + "\n"
	for size := range len(body) + 1 {
		path := write(t, t.TempDir(), "a", header+body[:size])
		file, _, err := history.Resume[record](path)
		testkit.Must(t, err)
		testkit.Must(t, file.Append([]byte(`{"n":3}`)))
		testkit.Must(t, file.Close())
		whole := []record{{1}, {22}}[:strings.Count(body[:size], "}")]
		expect(t, path, nil, append(whole, record{3})...)
	}
}

func TestDamagedLinesAreNamedAndTheRestOpens(t *testing.T) {
	path := write(t, t.TempDir(), "a", header+"{\"n\":1}\n{oops\n{}\n{\"n\":2}\n")
	expect(t, path, []int{3, 4}, record{1}, record{2})
}

func TestALineThatIsNestedWithoutEndIsOnlyDamage(t *testing.T) {
	deep := `{"x":` + strings.Repeat("[", 8<<20)
	expect(t, write(t, t.TempDir(), "c", header+deep+"\n"+`{"n":1}`+"\n"+deep), []int{2}, record{1})
}

func TestAFileSavedOnWindowsReadsTheSame(t *testing.T) {
	text := "\ufeff" + strings.ReplaceAll(header+"{\"n\":1}\n\n {\"n\":2} \n", "\n", "\r\n")
	expect(t, write(t, t.TempDir(), "a", text), nil, record{1}, record{2})
}

func TestWhatCannotBeOpenedIsRefusedByNameAndLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(header, ":1", ":2", 1) + "{torn": "format 2",
		"# notes\nmore": "not a rein conversation",
	} {
		path := write(t, t.TempDir(), "a", text)
		_, _, err := history.Resume[record](path)
		testkit.Fails(t, err, want, path)
		testkit.Equal(t, testkit.Read(t, path), text)
	}
}

func TestOnlyOneWriterAtATime(t *testing.T) {
	path := write(t, t.TempDir(), "a", header)
	first, _, err := history.Resume[record](path)
	testkit.Must(t, err)
	if _, _, err := history.Resume[record](path); err == nil || !strings.Contains(err.Error(), "another rein") {
		t.Fatalf("a second writer got %v", err)
	}
	testkit.Must(t, first.Close())
	second, _, err := history.Resume[record](path)
	testkit.Must(t, err)
	testkit.Must(t, second.Close())
}

func TestLinesThatCouldNotBeSavedAreSavedLater(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "conversations")
	testkit.Must(t, os.WriteFile(dir, nil, 0o600))
	file := history.New(dir)
	file.Entitle("t")
	if file.Append([]byte(`{"n":1}`)) == nil {
		t.Fatal("saved into a folder that is a file")
	}
	testkit.Must(t, os.Remove(dir))
	testkit.Must(t, file.Append([]byte(`{"n":2}`)))
	testkit.Must(t, file.Close())
	expect(t, file.Path, nil, record{1}, record{2})
}

func TestListAndFind(t *testing.T) {
	dir := t.TempDir()
	for age, id := range []string{"0102-abc", "0103-xyz", "0101-abd"} {
		when := time.Now().Add(-time.Duration(age) * time.Hour)
		testkit.Must(t, os.Chtimes(write(t, dir, id, header), when, when))
	}
	entries, err := history.List(dir)
	if err != nil || len(entries) != 3 || entries[0].ID != "0102-abc" || entries[2].ID != "0101-abd" {
		t.Errorf("listed %v, %v", entries, err)
	}
	for id, want := range map[string]string{"XYZ\n": "0103-xyz.jsonl", "ab": "matches 2", "../a": "no conversation"} {
		if got := fmt.Sprint(history.Find(dir, id)); !strings.Contains(got, want) {
			t.Errorf("Find(%q) = %s, want %s", id, got, want)
		}
	}
}

func TestAFileThatCouldNotBeMadeIsMadeLater(t *testing.T) {
	file := history.New(t.TempDir())
	file.Entitle("t")
	testkit.Must(t, os.Mkdir(file.Path, 0o700))
	if file.Append([]byte(`{"n":1}`)) == nil {
		t.Fatal("it wrote to a folder")
	}
	testkit.Must(t, os.Remove(file.Path))
	testkit.Must(t, file.Append([]byte(`{"n":2}`)))
	testkit.Must(t, file.Close())
	expect(t, file.Path, nil, record{1}, record{2})
}

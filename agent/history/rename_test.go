package history_test

import (
	"os"
	"strings"
	"testing"

	"rein/agent/history"
	"rein/internal/testkit"
)

func TestRenamingKeepsEveryLine(t *testing.T) {
	dir := t.TempDir()
	path := write(t, dir, "a", header+`{"n":1}`+"\ndamaged\n"+`{"n":2}`)
	file, _, err := history.Resume[record](path)
	testkit.Must(t, err)
	testkit.Equal(t, file.Title, "t")
	testkit.Must(t, file.Rename(" 修复 \"解析器\"\n today "))
	testkit.Must(t, file.Append([]byte(`{"n":3}`)))
	if err := file.Rename(strings.Repeat("长", 201)); err == nil {
		t.Error("a title of 201 characters was taken")
	}
	testkit.Must(t, file.Close())

	entries, err := history.List(dir)
	testkit.Must(t, err)
	testkit.Equal(t, entries[0].Title, `修复 "解析器" today`)
	text, err := os.ReadFile(path)
	testkit.Must(t, err)
	_, records, _ := strings.Cut(string(text), "\n")
	testkit.Equal(t, records, "{\"n\":1}\ndamaged\n{\"n\":2}\n{\"n\":3}\n")
}

func TestATitleGivenBeforeTheFirstMessageWaitsForIt(t *testing.T) {
	dir := t.TempDir()
	file := history.New(dir)
	testkit.Must(t, file.Rename("mine"))
	testkit.Equal(t, file.Saved(), false)
	file.Entitle("the first message")
	testkit.Must(t, file.Append([]byte(`{"n":1}`)))
	testkit.Must(t, file.Close())
	entries, err := history.List(dir)
	testkit.Must(t, err)
	testkit.Equal(t, entries[0].Title, "mine")
}

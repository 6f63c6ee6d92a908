package change_test

import (
	"fmt"
	"io/fs"
	"testing"

	"rein/internal/change"
	"rein/internal/testkit"
)

func TestFoldersInAList(t *testing.T) {
	file, folder := change.Version{Mode: 0o644, Hash: "1"}, change.Version{Mode: fs.ModeDir | 0o755}
	changes := []change.Change{
		{Path: "a", After: folder},
		{Path: "a.txt", After: file}, // sorts between a folder and what it holds
		{Path: "a/b", After: file},
		{Path: "closed", Before: folder, After: change.Version{Mode: fs.ModeDir | 0o700}},
		{Path: "closed/c", Before: file},
		{Path: "dist", After: folder, Build: "dist"},
		{Path: "empty", After: folder},
		{Path: "was-file", Before: file, After: folder},
		{Path: "was-file/d", After: file},
	}
	var listed []string
	for _, c := range change.Listed(changes) {
		listed = append(listed, c.Path)
	}
	testkit.Equal(t, fmt.Sprint(listed), "[a.txt a/b closed closed/c dist empty was-file was-file/d]")
	testkit.Equal(t, fmt.Sprint(change.FilePaths(changes)), "[a.txt a/b closed/c dist was-file was-file/d]")
}

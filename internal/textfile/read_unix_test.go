//go:build unix

package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"rein/internal/testkit"
)

func TestReadFileTakesOnlySmallRegularFiles(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	err := errors.Join(os.WriteFile(at("fits"), []byte("1234"), 0o600), os.WriteFile(at("large"), []byte("12345"), 0o600),
		os.Symlink("fits", at("link")), syscall.Mkfifo(at("pipe"), 0o600))
	testkit.Must(t, err)
	for name, want := range map[string]error{
		"fits": nil, "large": SizeError(4), "link": ErrSpecial, "pipe": ErrSpecial, ".": ErrFolder, "none": fs.ErrNotExist,
	} {
		if data, err := ReadFile(at(name), 4); !errors.Is(err, want) || (string(data) == "1234") != (want == nil) {
			t.Errorf("%s: got %q, %v; want %v", name, data, err, want)
		}
	}
}

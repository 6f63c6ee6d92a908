//go:build unix

package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rein/internal/config"
)

func TestPipesAndDevicesAreNotOpened(t *testing.T) {
	w := newWorld(t, sources{})
	w.must(syscall.Mkfifo(w.in(".env"), 0o600))
	wantText(t, strings.Join(w.load().Notices, "\n"), ".env cannot be read: it is a device, pipe or socket")
	w.must(os.Symlink(os.DevNull, w.in(".mcp.json")))
	wantText(t, strings.Join(w.load().Notices, "\n"), ".mcp.json cannot be read: it is a device, pipe or socket")
}

func TestLinks(t *testing.T) {
	w := newWorld(t, sources{dotenv: "REIN_MODEL=trusted"})
	dotfile := filepath.Join(w.home, "dotfiles/rein.toml")
	w.write(dotfile, relay)
	w.must(os.MkdirAll(filepath.Dir(w.userFile()), 0o700))
	w.must(os.Symlink(dotfile, w.userFile()))
	w.must(os.Symlink(filepath.Dir(w.userFile()), w.in(".rein")))
	s := w.load()
	if len(s.LeftOut) != 1 {
		t.Errorf("the user's own file needs trust: %q", s.LeftOut)
	}
	w.must(s.Trust())
	w.must(s.Save(config.Pick{Provider: "ollama", Model: "m"}))
	wantText(t, w.read(dotfile), "ollama")

	link := filepath.Join(w.home, "link")
	w.must(os.Symlink(w.workspace, link))
	if w.workspace = link; connect(t, w.load()).Model != "trusted" {
		t.Error("a link to the workspace lost its trust")
	}
}

func TestStoredFilesArePrivate(t *testing.T) {
	w := newWorld(t, sources{dotenv: "REIN_MODEL=m", user: relay})
	s := w.load()
	w.must(s.Trust())
	w.must(s.SaveRules([]string{"run(make)"}))
	w.must(s.Save(config.Pick{Provider: "deepseek", APIKey: "k", Model: "m"}))
	for _, path := range []string{s.UserFile(), s.StateDir, filepath.Dir(s.StateDir), s.StateDir + "/trust.toml", s.StateDir + "/rules.toml"} {
		info, err := os.Stat(path)
		if w.must(err); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

//go:build unix

package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rein/internal/config"
	"rein/internal/testkit"
)

func TestPipesAndDevicesAreNotOpened(t *testing.T) {
	w := newWorld(t, sources{})
	testkit.Must(w, syscall.Mkfifo(w.in(".env"), 0o600))
	testkit.Contains(t, strings.Join(w.load().Notices, "\n"), ".env cannot be read: it is a device, pipe or socket")
	testkit.Must(w, os.Symlink(os.DevNull, w.in(".mcp.json")))
	testkit.Contains(t, strings.Join(w.load().Notices, "\n"), ".mcp.json cannot be read: it is a device, pipe or socket")
}

func TestLinks(t *testing.T) {
	w := newWorld(t, sources{dotenv: "REIN_MODEL=trusted"})
	dotfile := filepath.Join(w.home, "dotfiles/rein.toml")
	testkit.Write(w, dotfile, relay)
	testkit.Must(w, os.MkdirAll(filepath.Dir(w.userFile()), 0o700))
	testkit.Must(w, os.Symlink(dotfile, w.userFile()))
	testkit.Must(w, os.Symlink(filepath.Dir(w.userFile()), w.in(".rein")))
	s := w.load()
	if len(s.LeftOut) != 1 {
		t.Errorf("the user's own file needs trust: %q", s.LeftOut)
	}
	testkit.Must(w, s.Trust())
	testkit.Must(w, s.Save(config.Pick{Provider: "ollama", Model: "m"}))
	testkit.Contains(t, testkit.Read(w, dotfile), "ollama")

	link := filepath.Join(w.home, "link")
	testkit.Must(w, os.Symlink(w.workspace, link))
	if w.workspace = link; connect(t, w.load()).Model != "trusted" {
		t.Error("a link to the workspace lost its trust")
	}
}

func TestStoredFilesArePrivate(t *testing.T) {
	w := newWorld(t, sources{dotenv: "REIN_MODEL=m", user: relay})
	s := w.load()
	testkit.Must(w, s.Trust())
	testkit.Must(w, s.SaveRules([]string{"run(make)"}))
	testkit.Must(w, s.Save(config.Pick{Provider: "deepseek", APIKey: "k", Model: "m"}))
	for _, path := range []string{s.UserFile(), s.StateDir, filepath.Dir(s.StateDir), s.StateDir + "/trust.toml", s.StateDir + "/rules.toml"} {
		info, err := os.Stat(path)
		if testkit.Must(w, err); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

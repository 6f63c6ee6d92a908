package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/config"
	"rein/internal/llm"
	"rein/internal/testkit"
)

// A world is a home folder, a workspace and an environment with nothing else in them.
type world struct {
	testing.TB
	home, workspace string
}

// sources are the settings of one case; env holds NAME=value words.
type sources struct {
	flags                           config.Flags
	env, dotenv, project, mcp, user string
}

func newWorld(t testing.TB, given sources) *world {
	t.Helper()
	w := &world{t, t.TempDir(), t.TempDir()}
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		for _, part := range []string{"REIN_", "XDG_", "_KEY", "_TOKEN", "_URL", "_HOST"} {
			if strings.Contains(name, part) {
				t.Setenv(name, "")
			}
		}
	}
	t.Setenv("HOME", w.home)
	t.Setenv("USERPROFILE", w.home)
	for pair := range strings.FieldsSeq(given.env) {
		name, text, _ := strings.Cut(pair, "=")
		t.Setenv(name, text)
	}
	for path, text := range map[string]string{
		w.in(".env"): given.dotenv, w.in(".rein/config.toml"): given.project, w.in(".mcp.json"): given.mcp, w.userFile(): given.user,
	} {
		if text != "" {
			testkit.Write(w, path, text)
		}
	}
	return w
}

func (w *world) in(name string) string { return filepath.Join(w.workspace, name) }
func (w *world) userFile() string      { return filepath.Join(w.home, ".config/rein/config.toml") }

func (w *world) load() *config.Settings {
	w.Helper()
	s, err := config.Load(w.workspace, config.Flags{})
	testkit.Must(w, err)
	return s
}

// trusted loads a case with its workspace files trusted.
func trusted(t testing.TB, given sources) *config.Settings {
	t.Helper()
	w := newWorld(t, given)
	s, err := config.Load(w.workspace, given.flags)
	testkit.Must(w, err)
	testkit.Must(w, s.Trust())
	return s
}

func connect(t testing.TB, s *config.Settings) llm.Options {
	t.Helper()
	options, err := s.Connection("", "")
	testkit.Must(t, err)
	return options
}

const relay = `provider = "relay"
model = "m"
[providers.relay]
base_url = "https://relay.test/api"
api_key = "relay-key"
`

package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/config"
	"rein/internal/llm"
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
			w.write(path, text)
		}
	}
	return w
}

func (w *world) in(name string) string { return filepath.Join(w.workspace, name) }
func (w *world) userFile() string      { return filepath.Join(w.home, ".config/rein/config.toml") }

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) write(path, text string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(text), 0o644))
}

func (w *world) read(path string) string {
	w.Helper()
	data, err := os.ReadFile(path)
	w.must(err)
	return string(data)
}

func (w *world) load() *config.Settings {
	w.Helper()
	s, err := config.Load(w.workspace, config.Flags{})
	w.must(err)
	return s
}

// trusted loads a case with its workspace files trusted.
func trusted(t testing.TB, given sources) *config.Settings {
	t.Helper()
	w := newWorld(t, given)
	s, err := config.Load(w.workspace, given.flags)
	w.must(err)
	w.must(s.Trust())
	return s
}

func connect(t testing.TB, s *config.Settings) llm.Options {
	t.Helper()
	options, err := s.Connection("", "")
	if err != nil {
		t.Fatal(err)
	}
	return options
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	wantText(t, err.Error(), parts...)
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

const relay = `provider = "relay"
model = "m"
[providers.relay]
base_url = "https://relay.test/api"
api_key = "relay-key"
`

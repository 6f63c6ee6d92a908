package config_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"rein/internal/config"
	"rein/internal/testkit"
)

func TestALanguageServerComesWholeFromItsStrongestTrustedFile(t *testing.T) {
	given := sources{
		user:    "[lsp.go]\ncommand = 'gopls'\nargs = ['serve']\nfiles = '*.go'\nwait = '9s'",
		project: "[LSP.go]\nCommand = './mine'\nfiles = [' ./cmd/**/*.go ']\nenv = {A = 'b'}",
	}
	s := newWorld(t, given).load()
	testkit.Equal(t, s.LSP["go"], config.LanguageServer{Command: "gopls", Args: []string{"serve"}, Files: []string{"*.go"}, Wait: 9 * time.Second, Source: s.UserFile() + ":1"})
	testkit.Must(t, s.Trust())
	want := config.LanguageServer{Command: "./mine", Env: map[string]string{"A": "b"}, Files: []string{"cmd/**/*.go"}, Source: ".rein/config.toml:1"}
	testkit.Equal(t, s.LSP["go"], want)
}

func TestFaultsInALanguageServersSettingsAreNamed(t *testing.T) {
	for text, says := range map[string]string{
		"[lsp.go]\nfiles = ['*.go']":                     `:1: language server "go" needs a command`,
		"[lsp.go]\ncommand = 'gopls'\nfiles = ['*.{go']": `:3: lsp.go.files takes patterns`,
	} {
		_, err := config.Load(newWorld(t, sources{user: text}).workspace, config.Flags{})
		testkit.Fails(t, err, says)
	}
}

func TestStoredAnswersOfVersion1(t *testing.T) {
	s := newWorld(t, sources{}).load()
	testkit.Must(t, os.CopyFS(s.StateDir, os.DirFS("testdata/v1")), s.SaveAnswer("my server", config.Yes), s.SaveAnswer("my server", config.No))
	answers, err := s.Answers()
	testkit.Must(t, err)
	testkit.Equal(t, answers, map[string]config.Answer{"gopls": config.Yes, "pyright": config.No, "clangd": config.Offered, "my server": config.No})

	for text, says := range map[string]string{"version = 2": "upgrade rein", "version = 1\nanswers = ['maybe gopls']": "lsp.toml:2"} {
		testkit.Write(t, filepath.Join(s.StateDir, "lsp.toml"), text)
		_, err = s.Answers()
		testkit.Fails(t, err, says)
	}
}

package lsp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"rein/internal/change"
	"rein/internal/config"
	"rein/internal/secret"
	"rein/internal/testkit"
	"rein/tools"
)

const key = "sk-live-4f9a8b7c6d5e4f3a2b1c"

// project is a workspace with servers, and stands in for the stored answers and the screen.
type project struct {
	*Servers
	t *testing.T

	mu      sync.Mutex
	answers map[string]config.Answer
	notices []string
	shown   []Error
}

func newProject(t *testing.T, settings map[string]config.LanguageServer, files map[string]string) *project {
	workspace, err := tools.OpenWorkspace(t.TempDir())
	testkit.Must(t, err)
	secrets := secret.NewKeeper(secret.Options{Workspace: workspace.Root, Keys: []string{key}, StateDir: t.TempDir()})
	t.Cleanup(secrets.Close)
	p := &project{t: t, answers: map[string]config.Answer{}}
	p.Servers = New(Options{
		Workspace: workspace, Settings: settings, Answers: p, Offer: true, Env: os.Environ(), Secrets: secrets,
		Hidden: func(name string) bool { return strings.HasPrefix(filepath.Base(name), "secret") },
		Notice: func(text string, _ bool) {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.notices = append(p.notices, text)
		},
	})
	t.Cleanup(p.Close)
	for name, text := range files {
		testkit.Write(t, p.abs(name), text)
	}
	return p
}

func (p *project) Answers() (map[string]config.Answer, error) { return p.answers, nil }

func (p *project) SaveAnswer(name string, answer config.Answer) error {
	p.answers[name] = answer
	return nil
}

func (p *project) told() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.notices)
}

// to returns the change that gives a file a text. No text deletes it.
func (p *project) to(name, text string) change.File {
	file := change.File{Change: change.Change{Path: name}, New: text}
	if old, err := os.ReadFile(p.abs(name)); err == nil {
		file.Before.Mode, file.Old = 0o644, p.Secrets.View(string(old)).Text
	}
	if text != "" {
		file.After.Mode = 0o644
	}
	return file
}

// replacing returns the change that replaces a part of a file.
func (p *project) replacing(name, old, with string) change.File {
	return p.to(name, strings.Replace(testkit.Read(p.t, p.abs(name)), old, with, 1))
}

func (p *project) review(files ...change.File) *Check {
	check := p.Begin(files)
	p.shown = nil
	check.Watch(func(errors []Error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.shown = errors
	})
	return check
}

// waitShown waits until the review shows just these errors, each given by its start.
func (p *project) waitShown(want ...string) {
	p.t.Helper()
	var last []Error
	testkit.Eventually(p.t, "the review shows "+strings.Join(want, "; "), func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		if !slices.Equal(last, p.shown) {
			last = p.shown
			p.t.Log("shown:", last)
		}
		return startWith(last, want)
	})
}

// land writes files, and expects the model to be told of just these errors.
func (p *project) land(check *Check, files []change.File, want ...string) {
	p.t.Helper()
	defer check.Close()
	for _, file := range files {
		if file.From != "" {
			testkit.Must(p.t, os.Remove(p.abs(file.From)))
		}
		if file.After.Exists() {
			testkit.Write(p.t, p.abs(file.Path), file.New)
		} else {
			testkit.Must(p.t, os.Remove(p.abs(file.Path)))
		}
	}
	start := time.Now()
	got := check.Written(p.t.Context())
	if p.t.Logf("written, after %v: %v", time.Since(start), got); !startWith(got, want) {
		p.t.Fatalf("the write added %v, want %q; notices: %q", got, want, p.told())
	}
}

// write is a change that nobody reviews.
func (p *project) write(file change.File, want ...string) {
	p.t.Helper()
	files := []change.File{file}
	p.land(p.Begin(files), files, want...)
}

func startWith(errors []Error, starts []string) bool {
	return slices.EqualFunc(errors, starts, func(e Error, start string) bool { return strings.HasPrefix(e.String(), start) })
}

// Package lsp asks language servers which errors a change would add.
//
// [Servers] decides which may run (servers.go, known.go). A session is one running server (session.go, protocol.go):
// it is shown the files (view.go) and reports their errors (reports.go). A [Check] shows it the text before a change,
// the proposal and at last the disk (check.go), and compares the reports (added.go).
// No caller ever waits for a server, but for the bounded [Check.Written].
package lsp

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"rein/internal/config"
	"rein/internal/secret"
	"rein/internal/textfile"
	"rein/tools"
)

// Answers keeps what the user has said about each server.
type Answers interface {
	Answers() (map[string]config.Answer, error)
	SaveAnswer(name string, answer config.Answer) error
}

// Options is all that the servers work with.
type Options struct {
	Workspace tools.Workspace
	Settings  map[string]config.LanguageServer
	Answers   Answers
	Offer     bool // someone is there who can say yes
	Env       []string
	Codec     textfile.Codec
	Secrets   *secret.Keeper
	Hidden    func(absPath string) bool
	Notice    func(text string, warning bool)
}

// Servers are the language servers of a workspace. A nil Servers has none.
type Servers struct {
	Options

	mu     sync.Mutex
	all    []*server // nil until the first is needed; those from the settings come first
	closed bool
}

// server is a program that may or may not be allowed to run.
type server struct {
	program
	installed func() bool
	answer    config.Answer
	lastRead  string   // the last file that was read for it
	session   *session // nil until it starts; one that has failed stays, so that it is not started again
}

func (s *server) allowed() bool {
	return s.answer == config.Yes || s.Source != "" && s.answer != config.No
}

// New starts nothing and reads nothing.
func New(options Options) *Servers {
	return &Servers{Options: options}
}

func (s *Servers) list() []*server {
	if s.all != nil {
		return s.all
	}
	answers, err := s.Answers.Answers()
	if err != nil {
		s.Offer = false
		s.Notice(err.Error(), true)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Settings)) {
		s.all = append(s.all, &server{program: configured(name, s.Settings[name]), answer: answers[name], installed: func() bool { return true }})
	}
	for _, p := range known() {
		replaced := func(other *server) bool { return other.name == p.name || slices.Equal(other.Files, p.Files) }
		if slices.ContainsFunc(s.all, replaced) {
			continue
		}
		k := &server{program: p, answer: answers[p.name]}
		k.installed = sync.OnceValue(func() (found bool) {
			k.Command, found = findOutside(k.Command, s.Workspace.Root)
			return found
		})
		s.all = append(s.all, k)
	}
	return s.all
}

// CheckSettings refuses a server that no file could match.
func CheckSettings(all map[string]config.LanguageServer) error {
	for name, settings := range all {
		if len(configured(name, settings).Files) == 0 {
			return fmt.Errorf(`%s: language server %q needs files, as in files = ["*.go"]`, settings.Source, name)
		}
	}
	return nil
}

func (o *Options) abs(rel string) string {
	return filepath.Join(o.Workspace.Root, filepath.FromSlash(rel))
}

// sessionFor returns the running server of a file, or nil. It starts one that is allowed, and offers one that is new.
func (s *Servers) sessionFor(rel string) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.list(), func(one *server) bool { return matches(one.Files, rel) && one.installed() })
	if at < 0 || s.closed || s.Hidden(s.abs(rel)) {
		return nil
	}
	one := s.all[at]
	one.lastRead = rel
	if !one.allowed() {
		s.offer(one)
		return nil
	}
	if one.session == nil {
		one.session = start(&s.Options, one.program)
	}
	if one.session.ctx.Err() != nil {
		return nil
	}
	return one.session
}

// offer is a notice and no question, so that it stops nothing and takes no key.
func (s *Servers) offer(one *server) {
	if !s.Offer || one.answer != "" {
		return
	}
	one.answer = config.Offered
	_ = s.Answers.SaveAnswer(one.name, one.answer) // at worst it is offered again
	s.Notice(fmt.Sprintf("%s can show compiler errors in reviews, but may run this project's code. To start it: /lsp %[1]s", one.name), false)
}

// Read says that the model has read a file, so that its server is warm by the edit.
func (s *Servers) Read(absPath string) {
	if s == nil {
		return
	}
	if rel, inside := s.Workspace.Rel(absPath); inside {
		if running := s.sessionFor(rel); running != nil {
			running.refresh(rel)
		}
	}
}

// Refresh says that files have changed on disk.
func (s *Servers) Refresh() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, one := range s.all {
		if one.session != nil {
			one.session.refresh()
		}
	}
}

// Status is a server as the user sees it.
type Status struct {
	Name, Command string
	On            bool   // it is allowed, and has not failed
	State         string // in words
}

// Status lists the servers that are in the settings or on PATH.
func (s *Servers) Status() (all []Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, one := range s.list() {
		if !one.installed() {
			continue
		}
		status := Status{Name: one.name, Command: one.Command, On: one.allowed(), State: "running"}
		switch {
		case !status.On:
			status.State = "off"
		case one.session == nil:
			status.State = "starts when needed"
		case one.session.ctx.Err() != nil:
			status.On, status.State = false, "stopped"
		}
		all = append(all, status)
	}
	return all
}

// Turn stores the user's answer for a server, and ends it or starts it afresh.
func (s *Servers) Turn(name string, on bool) error {
	answer := config.No
	if on {
		answer = config.Yes
	}
	s.mu.Lock()
	at := slices.IndexFunc(s.list(), func(one *server) bool { return one.name == name && one.installed() })
	if at < 0 {
		s.mu.Unlock()
		return fmt.Errorf("no language server %q is on PATH or in the settings", name)
	}
	one := s.all[at]
	old, lastRead := one.session, one.lastRead
	one.answer, one.session = answer, nil
	s.mu.Unlock()

	old.close()
	if lastRead != "" {
		s.Read(s.abs(lastRead))
	}
	return s.Answers.SaveAnswer(name, answer)
}

// Close ends every server, and all that it started.
func (s *Servers) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for _, one := range s.all {
		one.session.close()
	}
}

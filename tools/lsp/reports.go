package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

const (
	// The protocol has no word for "that is all". A server is taken to be done when it has reported on
	// the documents, has no work in progress, and has been quiet for this long.
	quiet = 150 * time.Millisecond
	// Work of which nothing was heard for this long no longer counts: gopls keeps a lasting warning as work.
	staleWork = 10 * time.Second
	poll      = 25 * time.Millisecond

	maxFiles, maxErrorsInFile = 5000, 1000
)

// reports is what a server has said.
type reports struct {
	documents map[string]*document // changed only by who also has the turn
	published map[string][]fault   // by file, open or not
	work      map[string]time.Time // when each piece of work was last heard of
	lastNews  time.Time            // when anything last changed, on either side
	round     int                  // grows whenever the server's earlier answers may no longer hold
	onlyAsked bool                 // what it publishes is ignored
}

// fault is an error as the server places it.
type fault struct {
	position
	message string
}

func newReports() reports {
	return reports{documents: map[string]*document{}, published: map[string][]fault{}, work: map[string]time.Time{}}
}

// newRound notes that the server has something new to look at.
func (s *session) newRound() {
	s.traffic.Reset()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastNews = time.Now()
	s.round++
}

// faultsIn leaves out warnings and hints. A diagnostic with no severity is an error.
func (s *session) faultsIn(diagnostics []diagnostic) (faults []fault) {
	for _, d := range diagnostics {
		if d.Severity <= severityError && len(faults) < maxErrorsInFile {
			faults = append(faults, fault{position{max(d.Range.Start.Line, 0), d.Range.Start.Character}, s.oneLine(d.Message)})
		}
	}
	return faults
}

func (s *session) onPublish(p publishParams) {
	name, ok := pathOf(p.URI)
	rel, inside := s.Workspace.Rel(name)
	if !ok || !inside || s.Hidden(name) {
		return
	}
	faults := s.faultsIn(p.Diagnostics)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.late = false
	doc := s.documents[rel]
	if s.onlyAsked || doc != nil && p.Version != 0 && p.Version != doc.version {
		return
	}
	if doc != nil && !doc.reported {
		doc.reported, doc.everReported, s.lastNews = true, true, time.Now()
	}
	if slices.Equal(s.published[rel], faults) {
		return
	}
	if delete(s.published, rel); len(faults) > 0 && (doc != nil || len(s.published) < maxFiles) {
		s.published[rel] = faults
	}
	s.lastNews = time.Now()
}

func (s *session) onProgress(p progressParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.work, func(_ string, heard time.Time) bool { return time.Since(heard) > staleWork })
	s.work[string(p.Token)] = time.Now()
	if p.Value.Kind == "end" {
		delete(s.work, string(p.Token))
		s.lastNews = time.Now()
		s.round++ // what it said while it was loading may be wrong
	}
}

// asker asks a server for the diagnostics of a document.
type asker func(ctx context.Context, uri string) ([]diagnostic, error)

func (s *session) askStandard(ctx context.Context, uri string) ([]diagnostic, error) {
	var report struct{ Items []diagnostic }
	err := s.conn.Call(ctx, "textDocument/diagnostic", documentParams{Document: documentItem{URI: uri}}, &report)
	return report.Items, err
}

// tsserverRequest reaches the compiler behind typescript-language-server. What that server publishes
// cannot be waited for: it comes in parts, with no version, and not at all for a file that stays clean.
const tsserverRequest = "typescript.tsserverRequest"

func (s *session) askTSServer(ctx context.Context, uri string) (diagnostics []diagnostic, err error) {
	for _, request := range []string{`"syntacticDiagnosticsSync"`, `"semanticDiagnosticsSync"`} {
		var reply struct {
			Body []struct {
				Start          struct{ Line, Offset int }
				Text, Category string
			}
		}
		arguments := []json.RawMessage{json.RawMessage(request), fmt.Appendf(nil, `{"file": %q}`, uri)}
		if err := s.conn.Call(ctx, "workspace/executeCommand", commandParams{tsserverRequest, arguments}, &reply); err != nil {
			return nil, err
		}
		for _, item := range reply.Body {
			d := diagnostic{Message: item.Text}
			if d.Range.Start = (position{item.Start.Line - 1, item.Start.Offset - 1}); item.Category == "error" {
				diagnostics = append(diagnostics, d)
			}
		}
	}
	return diagnostics, nil
}

// askAll asks about each document that may have other errors by now, and about some first.
func (s *session) askAll(ctx context.Context, first []string) {
	if s.ask == nil {
		return
	}
	for _, rel := range slices.Concat(first, slices.Collect(maps.Keys(s.documents))) {
		s.mu.Lock()
		doc, round := s.documents[rel], s.round
		s.mu.Unlock()
		if doc == nil || doc.askedIn == round {
			continue
		}
		done := s.endIfStuck()
		diagnostics, err := s.ask(ctx, uriOf(s.abs(rel)))
		done()
		refusal, refused := errors.AsType[*jsonrpc2.Error](err)
		if ctx.Err() != nil || refused && refusal.Code >= serverCancelled && refusal.Code <= requestCancelled {
			return
		}
		faults := s.faultsIn(diagnostics)
		s.mu.Lock()
		doc.answer, doc.askedIn = faults, round
		doc.reported, doc.everReported, s.late = true, true, false
		s.mu.Unlock()
	}
}

// reportedOn reports whether the server has reported on these documents as they are now.
func (s *session) reportedOn(files []string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.ContainsFunc(files, func(rel string) bool { return s.documents[rel] != nil && !s.documents[rel].reported })
}

// idle reports whether the server seems to have said all that it will.
func (s *session) idle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, heard := range s.work {
		if time.Since(heard) < staleWork {
			return false
		}
	}
	for _, doc := range s.documents {
		if doc.everReported && !doc.reported || s.ask != nil && doc.askedIn != s.round {
			return false
		}
	}
	return time.Since(s.lastNews) >= quiet
}

// settle waits until the server is done with some files, and reports false if ctx ended first.
func (s *session) settle(ctx context.Context, files []string) bool {
	for ctx.Err() == nil {
		if s.askAll(ctx, files); s.reportedOn(files) && s.idle() {
			return true
		}
		time.Sleep(poll)
	}
	return false
}

// snapshot returns the errors as they stand. It has every open document, and each other file that has errors.
func (s *session) snapshot() snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	files := snapshot{}
	for rel, faults := range s.published {
		files[rel] = fileState{faults: faults}
	}
	for rel, doc := range s.documents {
		faults := slices.Clone(s.published[rel])
		for _, f := range doc.answer {
			if !slices.Contains(faults, f) {
				faults = append(faults, f)
			}
		}
		files[rel] = fileState{faults: faults, open: true, text: doc.text, unknown: !doc.reported}
	}
	return files
}

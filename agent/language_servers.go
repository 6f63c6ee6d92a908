package agent

import (
	"context"

	"rein/tools"
	"rein/tools/lsp"
)

// watchErrors sends the errors of the step's proposal to its open review, as they arrive, until stop is called.
func (s *step) watchErrors() (stop func()) {
	s.check.Watch(func(errors []lsp.Error) { s.show(Event{Kind: Checked, Step: s.number, Errors: errors}) })
	return func() { s.check.Watch(nil) }
}

// addedErrors waits briefly for the errors that the step's write has added, and returns the lines that end its result.
func (s *step) addedErrors(ctx context.Context) string { return lsp.Describe(s.written.Written(ctx)) }

// tellLanguageServers starts the server of a file that the step has read, and tells the running ones that files have changed.
func (s *step) tellLanguageServers(status Status) {
	servers := s.agent.options.LanguageServers
	if len(s.changes) > 0 {
		servers.Refresh()
	}
	if status == Succeeded && s.action.Kind == tools.Read {
		servers.Read(s.action.Paths[0].Real)
	}
}

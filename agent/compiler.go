package agent

import (
	"rein/tools"
	"rein/tools/lsp"
)

// watchErrors sends the errors of the step's proposal to its open review, as they arrive.
func (s *step) watchErrors() {
	s.check.Watch(func(errors []lsp.Error) {
		s.agent.outbox.put(Event{Kind: Checked, Step: s.number, Parent: s.thread.parent, Errors: errors})
	})
}

// tellLanguageServers warms the server of a file that the step has read, and has all follow what it has changed.
func (s *step) tellLanguageServers(status Status) {
	servers := s.agent.options.LanguageServers
	if len(s.changes) > 0 {
		servers.Refresh()
	}
	if status == Succeeded && s.action.Kind == tools.Read {
		servers.Read(s.action.Paths[0].Real)
	}
}

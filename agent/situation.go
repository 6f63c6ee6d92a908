package agent

import (
	"context"
	"strings"

	"rein/agent/knowledge"
)

// tellSituation gives the model the date and the state of git, unless it knows today's date and branch already.
// The note goes just before a prompt, with which it is sent as one message: the system prompt stays the same
// from day to day, roles still alternate, and the user's words come last.
func (l *loop) tellSituation(ctx context.Context) {
	if situation := l.agent.options.Situation; situation != nil && situation.Headline() != l.thread.headline {
		l.emit(Event{Kind: Noted, Text: situation.Describe(ctx)})
	}
}

// situationReminder is the paragraph of a summary that stands in for the note.
func (l *loop) situationReminder(ctx context.Context) string {
	if situation := l.agent.options.Situation; situation != nil {
		return situation.Describe(ctx) + "\n\n"
	}
	return ""
}

// headlineOf returns the line with the date and the branch that starts a note or a summary, if one does.
func headlineOf(text string) (line string, found bool) {
	line, _, _ = strings.Cut(text, "\n")
	return line, strings.HasPrefix(line, knowledge.HeadlineStart)
}

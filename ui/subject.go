package ui

import (
	"path"
	"slices"

	"rein/agent"
	"rein/tools"
	"rein/ui/review"
	"rein/ui/theme"
)

// subject says how one kind of action is reviewed.
type subject struct {
	verb  string
	named bool // the heading has the action's title
	// draft names the file in which the proposal is edited, so that the editor knows its language.
	// It is empty for what cannot be edited.
	draft string
	view  func(th *theme.Theme, text string) *review.View
}

// text returns what the user may edit of a review.
func (q *question) text() string {
	if q.Kind == tools.Write {
		return q.Files[0].New
	}
	return q.Command + q.Plan + q.Arguments
}

// with returns the review's subject with another text.
func (q *question) with(text string) tools.Subject {
	subject := q.Subject
	switch q.Kind {
	case tools.Write:
		subject.Files = slices.Clone(q.Files)
		subject.Files[0].New = text
	case tools.Run:
		subject.Command = text
	case tools.Proposal:
		subject.Plan = text
	case tools.MCP:
		subject.Arguments = text
	}
	return subject
}

func subjectOf(r *agent.Review) subject {
	title := func(th *theme.Theme, _ string) *review.View { return review.Target(th, r.Title) }
	switch r.Kind {
	case tools.Write:
		diff := func(th *theme.Theme, text string) *review.View { return review.Diff(th, r.Title, r.Files[0].Old, text) }
		return subject{verb: "Edit", named: true, draft: "proposed" + path.Ext(r.Title), view: diff}
	case tools.Run:
		return subject{verb: "Run this command", draft: "command.sh", view: review.Command}
	case tools.Proposal:
		return subject{verb: "Approve this plan", draft: "plan.md", view: review.Plan}
	case tools.MCP:
		return subject{verb: "Call", named: true, draft: "arguments.json", view: review.Arguments}
	case tools.Fetch:
		return subject{verb: "Fetch", view: title}
	case tools.Read:
		return subject{verb: "Read", view: title}
	}
	return subject{verb: "Allow", view: title}
}

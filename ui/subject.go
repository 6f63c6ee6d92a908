package ui

import (
	"path"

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

func subjectOf(r *agent.Review) subject {
	title := func(th *theme.Theme, _ string) *review.View { return review.Target(th, r.Title) }
	switch r.Kind {
	case tools.Write:
		diff := func(th *theme.Theme, text string) *review.View { return review.Diff(th, r.Title, r.Before, text) }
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

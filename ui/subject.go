package ui

import (
	"rein/agent"
	"rein/tools"
	"rein/ui/review"
	"rein/ui/theme"
)

// proposalOf returns the view of what a review asks for.
func proposalOf(th *theme.Theme, r *agent.Review) *review.View {
	switch r.Kind {
	case tools.Write:
		return review.Files(th, r.Files)
	case tools.Run:
		if onlyGit(r.Subject) {
			return review.Target(th, r.Rehearsed.Git)
		}
		if files := rehearsedFiles(r.Subject); len(files) > 0 {
			return review.NamedFiles(th, files)
		}
		return review.Command(th, r.Command)
	case tools.Proposal:
		return review.Plan(th, r.Plan)
	case tools.MCP:
		return review.Arguments(th, r.Arguments)
	}
	return review.Target(th, r.Title)
}

// approved returns what is left of the review's subject after the user's drops and edits.
func (q *question) approved() tools.Subject {
	subject := q.Subject
	switch {
	case q.whole():
	case len(q.Files) > 0:
		subject.Files = q.proposal.KeptFiles()
	case q.Kind == tools.Run:
		subject.Command = q.proposal.Text()
	case q.Kind == tools.Proposal:
		subject.Plan = q.proposal.Text()
	case q.Kind == tools.MCP:
		subject.Arguments = q.proposal.Text()
	}
	return subject
}

// verb says what the user is asked to allow, and whether the review's title follows it.
func (q *question) verb() (verb string, titled bool) {
	switch q.Kind {
	case tools.Write:
		switch file := q.Files[0]; {
		case len(q.Files) > 1:
			return "Change", true
		case !file.Before.Exists():
			return "Create", true
		case !file.After.Exists():
			return "Delete", true
		case file.From != "":
			return "Rename to", true
		}
		return "Edit", true
	case tools.Run:
		switch {
		case onlyGit(q.Subject):
			return "Keep this change to git", false
		case lands(q.Subject):
			return "Keep what this command changed", false
		case q.Rehearsed != nil:
			return "Run this command for real", false
		case q.Background:
			return "Run this command in the background", false
		}
		return "Run this command", false
	case tools.Proposal:
		return "Approve this plan", false
	case tools.MCP:
		return "Call", true
	case tools.Fetch:
		return "Fetch", false
	case tools.Read:
		return "Read", false
	}
	return "Allow", false
}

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
func (p *reviewPane) approved() tools.Subject {
	subject := p.Subject
	switch {
	case p.allOrNothing():
	case len(p.Files) > 0:
		subject.Files = p.proposal.KeptFiles()
	case p.Kind == tools.Run:
		subject.Command = p.proposal.Text()
	case p.Kind == tools.Proposal:
		subject.Plan = p.proposal.Text()
	case p.Kind == tools.MCP:
		subject.Arguments = p.proposal.Text()
	}
	return subject
}

// verb says what the user is asked to allow, and whether the review's title follows it.
func (p *reviewPane) verb() (verb string, titled bool) {
	switch p.Kind {
	case tools.Write:
		switch file := p.Files[0]; {
		case len(p.Files) > 1:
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
		case onlyGit(p.Subject):
			return "Keep this change to git", false
		case p.AsksToKeep():
			return "Keep what this command changed", false
		case p.Rehearsed != nil:
			return "Run this command for real", false
		case p.Background:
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

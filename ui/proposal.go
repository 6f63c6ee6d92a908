package ui

import (
	"image"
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

// proposal is the text under review. A review.View keeps the theme that it was made with, so all that changes
// the view goes through do, and can be done again to one in a new theme.
type proposal struct {
	*review.View
	build func(*theme.Theme) *review.View
	moves []func(*review.View)
	size  image.Point
}

func (s subject) propose(th *theme.Theme, text string) *proposal {
	build := func(th *theme.Theme) *review.View { return s.view(th, text) }
	return &proposal{View: build(th), build: build}
}

func (p *proposal) do(move func(*review.View)) {
	move(p.View)
	p.moves = append(p.moves, move)
}

func (p *proposal) scroll(rows int) { p.do(func(v *review.View) { v.Scroll(rows) }) }
func (p *proposal) click(row int)   { p.do(func(v *review.View) { v.Click(row) }) }

// draw returns at most some rows. A new size counts as a move, since it decides where the next ones lead.
func (p *proposal) draw(width, most int) []string {
	height := p.Height(width, most)
	if size := image.Pt(width, height); size != p.size {
		p.size = size
		p.do(func(v *review.View) { v.Lines(width, v.Height(width, most)) })
	}
	return p.Lines(width, height)
}

// restyle draws the proposal in another theme, and keeps the user's place and what they have dropped.
func (p *proposal) restyle(th *theme.Theme) {
	restyled := p.build(th)
	for _, move := range p.moves {
		move(restyled)
	}
	if restyled.Text() == p.Text() { // the rows may wrap otherwise now, and colour must never change what is approved
		p.View = restyled
	}
}

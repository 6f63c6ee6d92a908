package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/tools/lsp"
	"rein/ui/keys"
	"rein/ui/review"
	"rein/ui/timeline"
)

// reviewPane is the pane of the review that waits for the user.
type reviewPane struct {
	*env
	*agent.Review
	step            *timeline.Step // the first of those that wait
	proposal        *review.View
	rules           []string // saved if the user accepts
	forConversation bool     // the rules end with it
	field           *field   // nil unless one is open
	answered        func()
	errors          []lsp.Error // that the proposal would add

	spareHints []string // had no room in the box's edge
}

func newReviewPane(e *env, asked *agent.Review, answered func()) *reviewPane {
	return &reviewPane{env: e, Review: asked, step: e.timeline.Waiting[0], proposal: proposalOf(e.Theme, asked), answered: answered}
}

func (p *reviewPane) scopes() []keys.Scope { return []keys.Scope{keys.Review} }

func (p *reviewPane) hasFocus() bool { return p.focus.current == p || p.focus.current == p.field }

func (p *reviewPane) takeFocus() tea.Cmd {
	if p.field != nil {
		return p.focus.turnTo(p.field)
	}
	return p.focus.turnTo(p)
}

// unsent returns what the user has written so far to explain a rejection.
func (p *reviewPane) unsent() string {
	if p.field == nil || p.field.forRules {
		return ""
	}
	return p.field.input.Text()
}

func (p *reviewPane) key(action keys.Action, _ tea.KeyPressMsg) tea.Cmd {
	if p.allOrNothing() && (action == keys.Toggle || action == keys.ToggleFile || action == keys.Edit) {
		return p.footer.flash("This lands whole or not at all")
	}
	switch action {
	case keys.Accept, keys.AcceptEdits:
		p.answer(agent.Decision{
			Accept: p.proposal.Kept(), Subject: p.approved(), AcceptEdits: action == keys.AcceptEdits,
			Rules: p.rules, ForConversation: p.forConversation,
		})
	case keys.Reject:
		p.answer(agent.Decision{})
	case keys.Explain:
		return openField(p, false, "")
	case keys.Always:
		return p.editRules()
	case keys.Edit:
		return p.editProposal()
	case keys.Help:
		return showHelp(p.env, "")
	case keys.NextPart:
		p.proposal.Next()
	case keys.PreviousPart:
		p.proposal.Prev()
	case keys.Toggle:
		p.proposal.Toggle()
		p.recheck()
	case keys.NextFile:
		p.proposal.MoveFile(1)
	case keys.PreviousFile:
		p.proposal.MoveFile(-1)
	case keys.ToggleFile:
		p.proposal.ToggleFile()
		p.recheck()
	case keys.SideBySide:
		p.proposal.SideBySide()
	case keys.Up, keys.Down, keys.WheelUp, keys.WheelDown, keys.PageUp, keys.PageDown:
		p.proposal.Scroll(rowsOf(action, p.proposal.WindowHeight()))
	}
	return nil
}

func (p *reviewPane) click(row int) tea.Cmd {
	if p.proposal.Click(row); p.hasFocus() {
		return nil
	}
	return p.takeFocus()
}

func (p *reviewPane) editRules() tea.Cmd {
	if len(p.Verdict.Rules) == 0 {
		return p.footer.flash("No rule can allow this, so it asks every time")
	}
	rules := p.rules
	if rules == nil {
		rules = p.Verdict.RulesFor(p.Files, p.approved().Files)
	}
	return openField(p, true, strings.Join(rules, "\n"))
}

func (p *reviewPane) editProposal() tea.Cmd {
	name, ok := p.proposal.DraftName()
	if !ok {
		return p.footer.flash("There is nothing to edit here")
	}
	before := p.proposal.Text()
	return p.edit(name, before, func(text string) tea.Cmd {
		if p.step.Phase != timeline.Asking {
			return p.footer.flash("That review ended while you were editing")
		}
		if text != before {
			p.proposal.Replace(text)
			p.recheck()
		}
		return nil
	})
}

func (p *reviewPane) answer(decision agent.Decision) {
	p.Answer <- decision
	p.answered()
}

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

// question is the pane of the review that waits for the user.
type question struct {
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

func newQuestion(e *env, asked *agent.Review, answered func()) *question {
	return &question{env: e, Review: asked, step: e.timeline.Waiting[0], proposal: proposalOf(e.Theme, asked), answered: answered}
}

func (q *question) scopes() []keys.Scope { return []keys.Scope{keys.Review} }

func (q *question) hasFocus() bool { return q.focus.current == q || q.focus.current == q.field }

func (q *question) takeFocus() tea.Cmd {
	if q.field != nil {
		return q.focus.turnTo(q.field)
	}
	return q.focus.turnTo(q)
}

// unsentReason returns what the user has written so far to explain a rejection.
func (q *question) unsentReason() string {
	if q.field == nil || q.field.forRules {
		return ""
	}
	return q.field.input.Text()
}

func (q *question) key(action keys.Action, _ tea.KeyPressMsg) tea.Cmd {
	if q.whole() && (action == keys.Toggle || action == keys.ToggleFile || action == keys.Edit) {
		return q.footer.flash("This lands whole or not at all")
	}
	switch action {
	case keys.Accept, keys.AcceptEdits:
		q.answer(agent.Decision{
			Accept: q.proposal.Kept(), Subject: q.approved(), AcceptEdits: action == keys.AcceptEdits,
			Rules: q.rules, ForConversation: q.forConversation,
		})
	case keys.Reject:
		q.answer(agent.Decision{})
	case keys.Explain:
		return openField(q, false, "")
	case keys.Always:
		return q.editRules()
	case keys.Edit:
		return q.editProposal()
	case keys.Help:
		return showHelp(q.env, "")
	case keys.NextPart:
		q.proposal.Next()
	case keys.PreviousPart:
		q.proposal.Prev()
	case keys.Toggle:
		q.proposal.Toggle()
		q.recheck()
	case keys.NextFile:
		q.proposal.MoveFile(1)
	case keys.PreviousFile:
		q.proposal.MoveFile(-1)
	case keys.ToggleFile:
		q.proposal.ToggleFile()
		q.recheck()
	case keys.SideBySide:
		q.proposal.SideBySide()
	case keys.Up, keys.Down, keys.WheelUp, keys.WheelDown, keys.PageUp, keys.PageDown:
		q.proposal.Scroll(rowsOf(action, q.proposal.WindowHeight()))
	}
	return nil
}

func (q *question) click(row int) tea.Cmd {
	if q.proposal.Click(row); q.hasFocus() {
		return nil
	}
	return q.takeFocus()
}

func (q *question) editRules() tea.Cmd {
	if len(q.Verdict.Rules) == 0 {
		return q.footer.flash("No rule can allow this, so it asks every time")
	}
	rules := q.rules
	if rules == nil {
		rules = q.Verdict.Rules
	}
	return openField(q, true, strings.Join(rules, "\n"))
}

func (q *question) editProposal() tea.Cmd {
	name, ok := q.proposal.DraftName()
	if !ok {
		return q.footer.flash("There is nothing to edit here")
	}
	before := q.proposal.Text()
	return q.edit(name, before, func(text string) tea.Cmd {
		if q.step.Phase != timeline.Asking {
			return q.footer.flash("That review ended while you were editing")
		}
		if text != before {
			q.proposal.Replace(text)
			q.recheck()
		}
		return nil
	})
}

func (q *question) answer(decision agent.Decision) {
	q.Answer <- decision
	q.answered()
}

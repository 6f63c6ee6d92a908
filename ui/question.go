package ui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/approval"
	"rein/ui/composer"
	"rein/ui/keys"
	"rein/ui/review"
	"rein/ui/timeline"
)

// question is the review that waits for the user.
type question struct {
	*display
	*agent.Review
	steps    []*timeline.Step // all that wait for the answer
	proposal *review.View
	asked    time.Time
	rules    []string // saved if the user accepts

	background bool     // the command will go on as a job
	legible    bool     // the last frame showed enough of it to judge
	spareHints []string // had no room in the box's edge

	// field is open for the reason of a rejection or, with forRules, for the rules.
	field    *composer.Input
	forRules bool
	problem  string
}

func (q *question) age() time.Duration { return time.Since(q.asked) }

// withdrawn reports whether a step has ended without the answer.
func (q *question) withdrawn() bool {
	return slices.ContainsFunc(q.steps, func(step *timeline.Step) bool { return step.Phase == timeline.Ended })
}

func (m *model) ask(event agent.Event) tea.Cmd {
	m.dismiss()
	q := &question{display: m.display, Review: event.Review, steps: m.timeline.Waiting(event), asked: time.Now()}
	m.question, q.proposal, q.background = q, proposalOf(m.Theme, q.Review), q.steps[0].Background()
	if !m.input.Empty() || m.active().isDialog() || len(m.guard.held) > 0 {
		return nil
	}
	return m.turnTo(reviewPane)
}

// dismiss takes the question off the screen. Keys that were meant for it go with it.
func (m *model) dismiss() {
	if m.focus == reviewPane {
		if q := m.question; q.field != nil && !q.forRules {
			m.input.Insert(q.field.Text())
		}
		m.focus, m.guard.held = composerPane, nil
	}
	m.question = nil
}

func (m *model) reviewKey(action keys.Action) tea.Cmd {
	q := m.question
	switch action {
	case keys.Accept:
		if !q.legible {
			return m.flash(tooSmallToAccept)
		}
		m.answer(agent.Decision{Accept: q.proposal.Kept(), Subject: q.approved(), Rules: q.rules})
	case keys.Reject:
		m.answer(agent.Decision{})
	case keys.Explain:
		q.field, q.forRules, q.problem = composer.NewInput(), false, ""
	case keys.Always:
		if len(q.Verdict.Rules) == 0 {
			return m.flash("No rule can allow this, so it asks every time")
		}
		rules := q.rules
		if rules == nil {
			rules = q.Verdict.Rules
		}
		q.field, q.forRules, q.problem = composer.NewInput(), true, ""
		q.field.Set(strings.Join(rules, "\n"))
	case keys.Edit:
		return m.editProposal()
	case keys.NextPart:
		q.proposal.Next()
	case keys.PreviousPart:
		q.proposal.Prev()
	case keys.Toggle:
		q.proposal.Toggle()
	case keys.NextFile:
		q.proposal.MoveFile(1)
	case keys.PreviousFile:
		q.proposal.MoveFile(-1)
	case keys.ToggleFile:
		q.proposal.ToggleFile()
	case keys.SideBySide:
		q.proposal.SideBySide()
	case keys.Up:
		q.proposal.Scroll(-1)
	case keys.Down:
		q.proposal.Scroll(1)
	}
	return nil
}

func (m *model) editProposal() tea.Cmd {
	q := m.question
	name, ok := q.proposal.DraftName()
	if !ok {
		return m.flash("There is nothing to edit here")
	}
	before := q.proposal.Text()
	return m.edit(name, before, func(text string) tea.Cmd {
		if m.question != q {
			return m.flash("That review ended while you were editing")
		}
		if text != before {
			q.proposal.Replace(text)
		}
		return m.arm(newDelay)
	})
}

func (m *model) answer(decision agent.Decision) {
	q := m.question
	q.Answer <- decision
	q.field = nil
	for _, step := range q.steps {
		step.Phase, step.Began = timeline.Running, time.Now()
	}
	m.dismiss()
	m.wake()
}

// fieldKey edits the reason or the rules. Enter never approves: it only sets the rules that y will save.
func (m *model) fieldKey(action keys.Action, key tea.KeyPressMsg) tea.Cmd {
	q := m.question
	switch {
	case action == keys.NewLine:
		q.field.Insert("\n")
	case action != keys.Enter:
		q.field.Key(key)
	case !q.forRules:
		m.answer(agent.Decision{Comment: strings.TrimSpace(q.field.Text())})
	default:
		rules := q.writtenRules()
		for _, rule := range rules {
			if _, err := approval.ParseRule(rule, "this rule"); err != nil {
				q.problem = err.Error()
				return nil
			}
		}
		q.field, q.rules = nil, rules
		return m.arm(returnDelay)
	}
	return nil
}

// writtenRules are the lines of the field that are not blank.
func (q *question) writtenRules() (rules []string) {
	for line := range strings.Lines(q.field.Text()) {
		if line = strings.TrimSpace(line); line != "" {
			rules = append(rules, line)
		}
	}
	return rules
}

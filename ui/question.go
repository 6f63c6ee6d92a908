package ui

import (
	"path"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/approval"
	"rein/tools"
	"rein/ui/composer"
	"rein/ui/keys"
	"rein/ui/review"
	"rein/ui/theme"
	"rein/ui/timeline"
)

// question is the review that waits for the user.
type question struct {
	*agent.Review
	subject subject
	step    *timeline.Step
	view    *review.View
	asked   time.Time
	edited  bool
	rules   []string // saved if the user accepts

	background bool     // the command will go on as a job
	spareHints []string // had no room in the box's edge

	// field is open for the reason of a rejection or, with forRules, for the rules.
	field    *composer.Input
	forRules bool
	problem  string
}

func (q *question) age() time.Duration { return time.Since(q.asked) }

func (m *model) ask(event agent.Event) tea.Cmd {
	m.dismiss()
	step := m.timeline.Step(event.Step)
	q := &question{Review: event.Review, subject: subjectOf(event.Review), step: step, asked: time.Now(), background: step.Background()}
	m.question, q.view = q, q.subject.view(m.theme, q.Text)
	if !m.input.Empty() || m.pager != nil || m.picker != nil || len(m.guard.held) > 0 {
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
		return subject{"Edit", true, "proposed" + path.Ext(r.Title), diff}
	case tools.Run:
		return subject{"Run this command", false, "command.sh", review.Command}
	case tools.Proposal:
		return subject{"Approve this plan", false, "plan.md", review.Plan}
	case tools.MCP:
		return subject{"Call", true, "arguments.json", review.Arguments}
	case tools.Fetch:
		return subject{verb: "Fetch", view: title}
	case tools.Read:
		return subject{verb: "Read", view: title}
	}
	return subject{verb: "Allow", view: title}
}

func (m *model) reviewKey(action keys.Action) tea.Cmd {
	q := m.question
	switch action {
	case keys.Accept:
		text := q.Text
		if q.subject.draft != "" {
			text = q.view.Text()
		}
		m.answer(agent.Decision{Accept: text == q.Text || q.view.Kept(), Text: text, Rules: q.rules})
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
		q.view.Next()
	case keys.PreviousPart:
		q.view.Prev()
	case keys.Toggle:
		q.view.Toggle()
	case keys.SideBySide:
		q.view.SideBySide()
	case keys.Up:
		q.view.Scroll(-1)
	case keys.Down:
		q.view.Scroll(1)
	}
	return nil
}

func (m *model) editProposal() tea.Cmd {
	q := m.question
	if q.subject.draft == "" {
		return m.flash("There is nothing to edit here")
	}
	before := q.view.Text()
	return m.edit(q.subject.draft, before, func(text string) tea.Cmd {
		if m.question != q {
			return m.flash("That review ended while you were editing")
		}
		if text != before {
			q.edited, q.view = true, q.subject.view(m.theme, text)
		}
		return m.arm(newDelay)
	})
}

func (m *model) answer(decision agent.Decision) {
	q := m.question
	q.Answer <- decision
	q.field, q.step.Phase, q.step.Began = nil, timeline.Running, time.Now()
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
		var rules []string
		for line := range strings.Lines(q.field.Text()) {
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			if _, err := approval.ParseRule(line, "this rule"); err != nil {
				q.problem = err.Error()
				return nil
			}
			rules = append(rules, line)
		}
		q.field, q.rules = nil, rules
		return m.arm(returnDelay)
	}
	return nil
}

package ui

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/approval"
	"rein/internal/safetext"
	"rein/tools"
	"rein/ui/composer"
	"rein/ui/keys"
	"rein/ui/review"
	"rein/ui/theme"
	"rein/ui/timeline"
)

const fieldRows = 4

// question is the review that waits for the user.
type question struct {
	*agent.Review
	step   *timeline.Step
	view   *review.View
	asked  time.Time
	edited bool
	rules  []string // saved if the user accepts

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
	step := m.line.Step(event.Step)
	m.question = &question{Review: event.Review, step: step, asked: time.Now(), background: step.Background()}
	m.showProposal(event.Review.Text)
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

func (m *model) showProposal(text string) {
	q := m.question
	switch q.Kind {
	case tools.Write:
		q.view = review.Diff(m.theme, q.Title, q.Before, text)
	case tools.Proposal:
		q.view = review.Plan(m.theme, text)
	case tools.MCP:
		q.view = review.Arguments(m.theme, text)
	case tools.Run:
		q.view = review.Command(m.theme, text)
	default:
		q.view = review.Arguments(m.theme, q.Title)
	}
}

// draftName names the file in which a proposal is edited, so that the editor knows its language.
// It is empty for what cannot be edited.
func (q *question) draftName() string {
	return map[tools.Kind]string{
		tools.Write: "proposed" + path.Ext(q.Title), tools.Run: "command.sh", tools.Proposal: "plan.md", tools.MCP: "arguments.json",
	}[q.Kind]
}

func (m *model) reviewKey(action keys.Action) tea.Cmd {
	q := m.question
	switch action {
	case keys.Accept:
		text := q.Text
		if q.draftName() != "" {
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
	if q.draftName() == "" {
		return m.flash("There is nothing to edit here")
	}
	before := q.view.Text()
	return m.edit(q.draftName(), before, func(text string) tea.Cmd {
		if m.question != q {
			return m.flash("That review ended while you were editing")
		}
		if text != before {
			q.edited = true
			m.showProposal(text)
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

// reviewView draws the question in at most some rows. It also says which of them show the proposal.
func (m *model) reviewView(most int) (lines []string, first, count int, cursor *tea.Cursor) {
	q, th, room := m.question, m.theme, max(m.width-boxEdges, 1)
	frame := box{style: th.Border}
	if m.focus == reviewPane {
		frame.style = th.Warn
	}
	below, cursor := m.reviewField(room)
	above := m.reviewReasons(room, most > 16)
	above = above[:max(min(len(above), most-3-len(below)), 0)]
	count = q.view.Height(room, max(most-2-len(above)-len(below), 1))
	rows := append(append(above, q.view.Lines(room, count)...), below...)
	if cursor != nil {
		cursor.X, cursor.Y = cursor.X+2, cursor.Y+1+len(rows)-len(below)
	}

	frame.aside = th.Muted.Render(q.view.Status())
	frame.title = (th.Bold + th.Warn).Render(q.heading(room - theme.Width(frame.aside) - 6))
	if unseen := q.view.Unseen(); unseen > 0 {
		frame.below = (th.Warn + th.Bold).Render("↓ " + plural(unseen, "more row"))
	} else if above := q.view.Above(); above > 0 {
		frame.below = th.Muted.Render("↑ " + plural(above, "more row"))
	}
	hints := m.reviewHints()
	inEdge := fit(room-theme.Width(frame.below)-4, hints)
	frame.hints, q.spareHints = m.dotted(hints[:inEdge]...), hints[inEdge:]
	return frame.around(rows, m.width), 1 + len(above), count, cursor
}

func (q *question) heading(width int) string {
	verb := map[tools.Kind]string{tools.Write: "Edit", tools.Run: "Run this command", tools.Proposal: "Approve this plan",
		tools.MCP: "Call", tools.Fetch: "Fetch", tools.Read: "Read"}[q.Kind]
	if q.NewFile {
		verb = "Create"
	} else if q.background {
		verb += " in the background"
	}
	suffix := ""
	if q.edited {
		suffix = " (edited by you)"
	}
	if q.Kind == tools.Write || q.Kind == tools.MCP {
		verb += " " + cutLeft(spelt(q.Title), width-len(verb+suffix)-1)
	}
	return cmp.Or(verb, "Allow") + suffix
}

// spelt draws a name on one line with nothing hidden.
func spelt(name string) string {
	return strings.NewReplacer("\n", "␊", "\t", "␉").Replace(safetext.Visible(name))
}

// reviewReasons says who wants the change and why, and why it needs the user.
func (m *model) reviewReasons(room int, roomy bool) (lines []string) {
	q, th, rows := m.question, m.theme, 1
	if roomy {
		rows = 3
	}
	add := func(style theme.Style, label, text string, rows int) {
		if text != "" {
			lines = append(lines, hang(theme.Fit(style.Render(label), 10), clamp(text, room-10, rows))...)
		}
	}
	if q.Kind == tools.Write && theme.Width(q.heading(room/2)) < theme.Width(q.heading(glance)) {
		add(th.Muted, "File", spelt(q.Title), 4) // the heading may have room only for its end
	}
	add(th.Muted, "Sub-agent", oneLine(q.Asker), 1)
	add(th.Thought, "Thought", m.phrase(q.step.Reason(), th.Text), rows)
	if q.Kind != tools.Proposal {
		add(th.Muted, "Asks", th.Muted.Render(oneLine(q.Verdict.Reason)), 2)
	}
	if roomy && len(lines) > 0 {
		lines = append(lines, "")
	}
	return lines
}

func (m *model) reviewField(room int) (lines []string, cursor *tea.Cursor) {
	q, th := m.question, m.theme
	if q.field == nil {
		for _, rule := range q.rules {
			lines = append(lines, hang(th.Warn.Render("Always allow "), theme.Break(spelt(rule), room-13))...)
		}
		return lines, nil
	}
	label := "Why not? The model will read this."
	if q.forRules {
		label = "Always allow in this workspace, one rule a line:"
	}
	rows, cursor := q.field.View(room-2, fieldRows)
	lines = append([]string{th.Warn.Render(label)}, hang(th.Accent.Render("› "), rows)...)
	if q.problem != "" {
		lines = append(lines, clamp(th.Bad.Render(oneLine(q.problem)), room, 2)...)
	}
	cursor.X, cursor.Y = cursor.X+2, cursor.Y+1
	return lines, cursor
}

func (m *model) reviewHints() []string {
	q := m.question
	switch {
	case m.focus == stepsPane:
		return []string{m.hint("tab tab", "to review")}
	case m.focus != reviewPane:
		return []string{m.hint("tab", "to review")}
	case q.field != nil && q.forRules:
		return []string{m.hint("enter", "use this rule"), m.hint("esc", "back")}
	case q.field != nil:
		return []string{m.hint("enter", "reject"), m.hint("esc", "back")}
	case !m.guard.armed:
		return nil
	}
	var without []keys.Action
	if q.Kind != tools.Write {
		without = append(without, keys.SideBySide)
	}
	if q.view.Parts() < 2 && q.view.Kept() {
		without = append(without, keys.Toggle)
	}
	if q.view.Parts() < 2 && q.view.Unseen() == 0 {
		without = append(without, keys.NextPart)
	}
	if q.draftName() == "" {
		without = append(without, keys.Edit)
	}
	if len(q.Verdict.Rules) == 0 {
		without = append(without, keys.Always)
	}
	hints := m.hints(keys.Review, without...)
	if len(q.rules) > 0 {
		hints[0] += m.theme.Muted.Render(fmt.Sprintf(" and save %s", plural(len(q.rules), "rule")))
	}
	return hints
}

package ui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"rein/internal/words"
	"rein/tools"
	"rein/ui/keys"
	"rein/ui/theme"
)

const fieldRows = 4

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
		frame.below = (th.Warn + th.Bold).Render("↓ " + words.Count(unseen, "more row"))
	} else if above := q.view.Above(); above > 0 {
		frame.below = th.Muted.Render("↑ " + words.Count(above, "more row"))
	}
	hints := m.reviewHints()
	inEdge := fit(room-theme.Width(frame.below)-4, hints)
	frame.hints, q.spareHints = m.dotted(hints[:inEdge]...), hints[inEdge:]
	return frame.around(rows, m.width), 1 + len(above), count, cursor
}

func (q *question) heading(width int) string {
	verb := q.subject.verb
	if q.NewFile {
		verb = "Create"
	} else if q.background {
		verb += " in the background"
	}
	suffix := ""
	if q.edited {
		suffix = " (edited by you)"
	}
	if q.subject.named {
		verb += " " + cutLeft(visibleName(q.Title), width-len(verb+suffix)-1)
	}
	return verb + suffix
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
		add(th.Muted, "File", visibleName(q.Title), 4) // the heading may have room only for its end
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
			lines = append(lines, hang(th.Warn.Render("Always allow "), theme.Break(visibleName(rule), room-13))...)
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
	if q.subject.draft == "" {
		without = append(without, keys.Edit)
	}
	if len(q.Verdict.Rules) == 0 {
		without = append(without, keys.Always)
	}
	hints := m.hints(keys.Review, without...)
	if len(q.rules) > 0 {
		hints[0] += m.theme.Muted.Render(fmt.Sprintf(" and save %s", words.Count(len(q.rules), "rule")))
	}
	return hints
}

package ui

import (
	"fmt"
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"

	"rein/internal/words"
	"rein/tools"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
)

// fieldRows has room for as many rules as a verdict offers.
const fieldRows = 8

// view draws the question in at most some rows. It also says where among them the proposal is.
func (q *question) view(most int, focus pane, armed bool) (lines []string, area image.Rectangle, cursor *tea.Cursor) {
	th, room := q.Theme, max(q.Width-layout.BoxEdges, 1)
	box := layout.Box{Style: th.Border}
	if focus == reviewPane {
		box.Style = th.Warn
	}
	below, cursor := q.fieldView(room, min(max(most-8, 3), fieldRows))
	above := q.reasons(room, most > 16)
	above = above[:max(min(len(above), most-3-len(below)), 0)]
	proposed := q.proposal.Lines(room, q.proposal.Height(room, max(most-2-len(above)-len(below), 1)))
	area = image.Rect(0, 0, q.Width, len(proposed)).Add(image.Pt(0, 1+len(above)))
	rows := slices.Concat(above, proposed, below)
	if cursor != nil {
		cursor.X, cursor.Y = cursor.X+2, cursor.Y+1+len(rows)-len(below)
	}

	box.Aside = th.Muted.Render(q.proposal.Status())
	box.Title = (th.Bold + th.Warn).Render(q.heading(room - theme.Width(box.Aside) - 6))
	if unseen := q.proposal.Unseen(); unseen > 0 {
		box.Below = (th.Warn + th.Bold).Render("↓ " + words.Count(unseen, "more row"))
	} else if above := q.proposal.Above(); above > 0 {
		box.Below = th.Muted.Render("↑ " + words.Count(above, "more row"))
	}
	hints := q.hints(focus, armed)
	inEdge := layout.Fitting(room-theme.Width(box.Below)-4, hints)
	box.Hints, q.spareHints = q.Dotted(hints[:inEdge]...), hints[inEdge:]
	return box.Around(rows, q.Width), area, cursor
}

func (q *question) heading(width int) string {
	verb := q.subject.verb
	if q.Kind == tools.Write && !q.Files[0].Before.Exists() {
		verb = "Create"
	} else if q.background {
		verb += " in the background"
	}
	suffix := ""
	if q.edited {
		suffix = " (edited by you)"
	}
	if q.subject.named {
		verb += " " + layout.CutLeft(visibleName(q.Title), width-len(verb+suffix)-1)
	}
	return verb + suffix
}

// reasons says who wants the change and why, and why it needs the user.
func (q *question) reasons(room int, roomy bool) (lines []string) {
	th, rows := q.Theme, 1
	if roomy {
		rows = 3
	}
	add := func(style theme.Style, label, text string, rows int) {
		if text != "" {
			lines = append(lines, layout.Hang(theme.Fit(style.Render(label), 10), layout.Clamp(text, room-10, rows))...)
		}
	}
	if q.Kind == tools.Write && theme.Width(q.heading(room/2)) < theme.Width(q.heading(glance)) {
		add(th.Muted, "File", visibleName(q.Title), 4) // the heading may have room only for its end
	}
	add(th.Muted, "Sub-agent", oneLine(q.Asker), 1)
	add(th.Thought, "Thought", q.phrase(q.step.Reason(), th.Text), rows)
	if q.Kind != tools.Proposal {
		add(th.Muted, "Asks", th.Muted.Render(oneLine(q.Verdict.Reason)), 2)
	}
	if roomy && len(lines) > 0 {
		lines = append(lines, "")
	}
	return lines
}

func (q *question) fieldView(room, most int) (lines []string, cursor *tea.Cursor) {
	th := q.Theme
	if q.field == nil {
		for _, rule := range q.rules {
			lines = append(lines, layout.Hang(th.Warn.Render("Always allow "), theme.Break(visibleName(rule), room-13))...)
		}
		return lines, nil
	}
	label := "Why not? The model will read this."
	if q.forRules {
		label = "Always allow in this workspace, one rule a line:"
		if count := len(q.writtenRules()); count > 1 { // some may be out of sight
			label = fmt.Sprintf("Always allow these %d rules in this workspace:", count)
		}
	}
	rows, cursor := q.field.View(room-2, most)
	lines = append([]string{th.Warn.Render(label)}, layout.Hang(th.Accent.Render("› "), rows)...)
	if q.problem != "" {
		lines = append(lines, layout.Clamp(th.Bad.Render(oneLine(q.problem)), room, 2)...)
	}
	cursor.X, cursor.Y = cursor.X+2, cursor.Y+1
	return lines, cursor
}

func (q *question) hints(focus pane, armed bool) []string {
	tab, enter := keys.Anywhere.Key(keys.NextPane), keys.Field.Key(keys.Enter)
	back := q.Hint(keys.Anywhere.Key(keys.Escape), "back")
	switch {
	case focus == stepsPane:
		return []string{q.Hint(tab+" "+tab, "to review")}
	case focus != reviewPane:
		return []string{q.Hint(tab, "to review")}
	case q.field != nil && q.forRules:
		return []string{q.Hint(enter, "use this rule"), back}
	case q.field != nil:
		return []string{q.Hint(enter, "reject"), back}
	case !armed:
		return nil
	}
	var without []keys.Action
	if q.Kind != tools.Write {
		without = append(without, keys.SideBySide)
	}
	if q.proposal.Parts() < 2 && q.proposal.Kept() {
		without = append(without, keys.Toggle)
	}
	if q.proposal.Parts() < 2 && q.proposal.Unseen() == 0 {
		without = append(without, keys.NextPart)
	}
	if q.subject.draft == "" {
		without = append(without, keys.Edit)
	}
	if len(q.Verdict.Rules) == 0 {
		without = append(without, keys.Always)
	}
	hints := q.Hints(keys.Review, without...)
	if len(q.rules) > 0 {
		hints[0] += q.Theme.Muted.Render(" and save " + words.Count(len(q.rules), "rule"))
	}
	return hints
}

package ui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/internal/words"
	"rein/tools"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/review"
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
	above, free := q.target(room), most-2-len(below)
	least := q.proposal.Height(room, review.LeastRows)
	if q.legible = q.Width >= leastWidth && len(above)+least <= free; !q.legible && q.field == nil {
		q.spareHints = nil
		hint := q.Hint(keys.Review.Key(keys.Reject), "reject")
		if focus != reviewPane {
			hint = q.hints(focus, armed)[0]
		}
		return q.tooSmall(most, hint), image.Rectangle{}, nil
	}
	above = append(above, q.reasons(room, most > 16)...)
	above = above[:max(min(len(above), free-least), 0)]
	var proposed []string
	if q.legible {
		proposed = q.proposal.Lines(room, free-len(above))
	}
	area = image.Rect(0, 0, q.Width, len(proposed)).Add(image.Pt(0, 1+len(above)))
	rows := slices.Concat(above, proposed, below)
	if cursor != nil {
		cursor.X, cursor.Y = cursor.X+2, cursor.Y+1+len(rows)-len(below)
	}

	if status := q.proposal.Status(); theme.Width(status)+6+min(theme.Width(q.heading(glance)), room/2) <= room {
		box.Aside = th.Muted.Render(status)
	}
	box.Title = (th.Bold + th.Warn).Render(q.heading(room - theme.Width(box.Aside) - 4))
	box.Below = q.outOfView()
	hints := q.hints(focus, armed)
	inEdge := layout.Fitting(room-theme.Width(box.Below)-4, hints)
	box.Hints, q.spareHints = q.Dotted(hints[:inEdge]...), hints[inEdge:]
	return box.Around(rows, q.Width), area, cursor
}

// outOfView tells what the user has yet to read, or else where more is.
func (q *question) outOfView() string {
	th, hidden := q.Theme, q.proposal.Hidden()
	var unread []string
	if hidden.RowsBelow > 0 {
		unread = append(unread, "↓ "+words.Count(hidden.RowsBelow, "more row"))
	}
	if hidden.FilesUnseen > 0 {
		unread = append(unread, words.Count(hidden.FilesUnseen, "file")+" not seen")
	}
	switch {
	case len(unread) > 0:
		return (th.Warn + th.Bold).Render(strings.Join(unread, layout.Dot))
	case hidden.FilesBelow > 0:
		return th.Muted.Render("↓ " + words.Count(hidden.FilesBelow, "more file"))
	case hidden.RowsAbove > 0:
		return th.Muted.Render("↑ " + words.Count(hidden.RowsAbove, "more row"))
	}
	return ""
}

func (q *question) heading(width int) string {
	verb, titled := q.verb()
	suffix := ""
	if q.proposal.Edited() {
		suffix = " (edited by you)"
	}
	if titled {
		verb += " " + layout.CutLeft(review.Name(q.Title), width-len(verb+suffix)-1)
	}
	return verb + suffix
}

// labelled draws at most some rows of a fact about the review, and none if there is no text.
func labelled(style theme.Style, label, text string, room, rows int) []string {
	const labelCells = 10
	if text == "" {
		return nil
	}
	return layout.Hang(theme.Fit(style.Render(label), labelCells), layout.Clamp(text, room-labelCells, rows))
}

// target says what the action works on where the heading cannot. Unlike the reasons, it never gives way.
func (q *question) target(room int) []string {
	if q.Kind == tools.Write && len(q.Files) == 1 && theme.Width(q.heading(room/2)) < theme.Width(q.heading(glance)) {
		return labelled(q.Theme.Muted, "File", review.Name(q.Title), room, 4)
	}
	return nil
}

// reasons says who wants the change and why, and why it needs the user.
func (q *question) reasons(room int, roomy bool) (lines []string) {
	th, rows := q.Theme, 1
	if roomy {
		rows = 3
	}
	add := func(style theme.Style, label, text string, rows int) {
		lines = append(lines, labelled(style, label, text, room, rows)...)
	}
	add(th.Muted, "Sub-agent", oneLine(q.Asker), 1)
	add(th.Thought, "Thought", q.phrase(q.steps[0].Reason(), th.Text), rows)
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
			lines = append(lines, layout.Hang(th.Warn.Render("Always allow "), theme.Break(review.Name(rule), room-13))...)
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
	if q.proposal.Parts() < 2 && q.proposal.Hidden().RowsBelow == 0 {
		without = append(without, keys.NextPart)
	}
	if len(q.Files) < 2 {
		without = append(without, keys.NextFile, keys.ToggleFile)
	}
	if _, editable := q.proposal.DraftName(); !editable {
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

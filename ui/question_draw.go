package ui

import (
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/approval"
	"rein/internal/words"
	"rein/tools"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/review"
	"rein/ui/theme"
)

// drawnQuestion is a review as it stands on the screen. Places count from its first row.
type drawnQuestion struct {
	lines    []string
	cursor   *tea.Cursor
	proposal image.Rectangle
	tooSmall bool // the proposal is left out for want of room
}

// view draws the review in at most some rows. The reasons give way to the proposal, which is shown legibly or not at all.
func (q *question) view(most int, inSteps bool) (drawn drawnQuestion) {
	q.proposal.SetTheme(q.Theme)
	room := max(q.Width-layout.BoxEdges, 1)
	roomy := most > 24 || most > 16 && q.Rehearsed == nil // which has more to say
	above, below := append(q.target(room), q.consequences(room, roomy)...), q.rulesToSave(room)
	if q.field != nil {
		below, drawn.cursor = q.field.view(room, max(most-8, 3))
	}
	free, least := most-2-len(below), q.proposal.LeastHeight(room)
	if drawn.tooSmall = q.Width < leastWidth || len(above)+least > free; drawn.tooSmall && q.field == nil {
		hint := q.Hint(keys.Review.Key(keys.Reject), "reject")
		if !q.hasFocus() {
			hint = q.edgeHints(inSteps)[0]
		}
		drawn.lines, q.spareHints = q.tooSmall(most, hint), nil
		return drawn
	}
	above = slices.Concat(above, q.errorRows(room, roomy), q.ending(room, min(max(most/7, 2), 6)), q.reasons(room, roomy))
	above = above[:max(min(len(above), free-least), 0)]
	var proposed []string
	if !drawn.tooSmall {
		proposed = q.proposal.Lines(room, free-len(above))
	}
	drawn.proposal = image.Rect(0, 0, q.Width, len(proposed)).Add(image.Pt(0, 1+len(above)))
	if q.focus.current != q.field {
		drawn.cursor = nil
	} else {
		drawn.cursor.X, drawn.cursor.Y = drawn.cursor.X+2, drawn.cursor.Y+1+len(above)+len(proposed)
	}
	drawn.lines = q.box(room, inSteps).Around(slices.Concat(above, proposed, below), q.Width)
	return drawn
}

// box fills in the edges around rows of some width.
func (q *question) box(room int, inSteps bool) layout.Box {
	th := q.Theme
	box := layout.Box{Style: th.Border, Below: q.outOfView(room - 2)}
	if q.hasFocus() {
		box.Style = th.Warn
	}
	spare := room - 4 - min(theme.Width(q.heading(glance)), room/2)
	if facts := strings.Split(q.proposal.Status(), layout.Dot); theme.Width(facts[0]) <= spare {
		box.Aside = th.Muted.Render(q.fitting(spare, facts))
	}
	box.Title = (th.Bold + th.Warn).Render(q.heading(room - theme.Width(box.Aside) - 4))
	if hints, spare := q.edgeHints(inSteps), room-theme.Width(box.Below)-4; len(hints) > 0 && theme.Width(hints[0]) <= spare {
		inEdge := layout.Fitting(spare, hints)
		box.Hints, q.spareHints = q.Dotted(hints[:inEdge]...), hints[inEdge:]
	} else {
		q.spareHints = hints
	}
	return box
}

// outOfView tells what the user has yet to read, or else where more is.
func (q *question) outOfView(width int) string {
	th, hidden := q.Theme, q.proposal.Hidden()
	var unread []string
	if hidden.RowsBelow > 0 {
		unread = append(unread, "↓ "+words.Count(hidden.RowsBelow, "more row"))
	}
	if hidden.FilesUnseen > 0 {
		unread = append(unread, words.Count(hidden.FilesUnseen, "file")+" not seen")
	}
	if len(unread) > 1 && theme.Width(strings.Join(unread, layout.Dot)) > width {
		unread = unread[len(unread)-1:]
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

const labelCells = 10

// labelled draws at most some rows of a fact about the review, and none if there is no text.
func labelled(style theme.Style, label, text string, room, rows int) []string {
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
	return labelled(q.Theme.Muted, "Folder", (q.Theme.Warn + q.Theme.Bold).Render(review.Name(q.Review.Folder)), room, 4)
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
	add(th.Thought, "Thought", q.phrase(q.step.Reason(), th.Text), rows)
	isWall := q.Rehearsed != nil && q.Verdict.Reason == q.Rehearsed.Wall // which has a row of its own
	if q.Kind != tools.Proposal && !isWall {
		add(th.Muted, "Asks", th.Muted.Render(oneLine(q.Verdict.Reason)), 2)
	}
	if roomy && len(lines) > 0 {
		lines = append(lines, "")
	}
	return lines
}

func (q *question) rulesToSave(room int) (lines []string) {
	label := "Always allow "
	if q.forConversation {
		label = "Allow for now "
	}
	for _, rule := range q.rules {
		lines = append(lines, layout.Hang(q.Theme.Warn.Render(label), theme.Break(review.Name(rule), room-len(label)))...)
	}
	return lines
}

// hints gives the footer the keys that had no room in the box's edge.
func (q *question) hints() []string {
	return append([]string{q.Hint(keys.Review.Key(keys.Help), "help")}, q.spareHints...)
}

func (q *question) edgeHints(inSteps bool) []string {
	tab, enter := keys.Anywhere.Key(keys.NextPane), keys.Field.Key(keys.Enter)
	back := q.Hint(keys.Anywhere.Key(keys.Escape), "back")
	switch {
	case inSteps:
		return []string{q.Hint(tab+" "+tab, "to review")}
	case !q.hasFocus():
		return []string{q.Hint(tab, "to review")}
	case q.field != nil && q.field.forRules:
		other := "only this conversation"
		if q.forConversation {
			other = "for good"
		}
		return []string{q.Hint(enter, "use this rule"), q.Hint(keys.Field.Key(keys.RuleSpan), other), back}
	case q.field != nil:
		return []string{q.Hint(enter, "reject"), back}
	case !q.focus.guard.armed:
		return nil
	}
	var without []keys.Action
	if len(q.Files) == 0 {
		without = append(without, keys.SideBySide)
	}
	if q.whole() {
		without = append(without, keys.Toggle, keys.ToggleFile, keys.Edit)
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
	if !q.moreEditsWouldAsk() {
		without = append(without, keys.AcceptEdits)
	}
	hints := q.Hints(keys.Review, without...)
	if q.Rehearsed != nil && q.Rehearsed.Wall != "" {
		hints[0] += q.Theme.Muted.Render(" and run it for real")
	} else if q.whole() {
		hints[0] += q.Theme.Muted.Render(" all of it")
	}
	if q.feedsGit() {
		hints = slices.Insert(hints, 2, q.Hint(keys.Anywhere.Key(keys.OpenChange), "diff"))
	}
	if len(q.rules) > 0 && !q.forConversation {
		hints[0] += q.Theme.Muted.Render(" and save " + words.Count(len(q.rules), "rule"))
	}
	return hints
}

// moreEditsWouldAsk reports whether this is an edit or a plan, and the edits after it would each be a review.
func (q *question) moreEditsWouldAsk() bool {
	return (len(q.Files) > 0 || q.Kind == tools.Proposal) && q.Host.Mode() == approval.ModeAsk && !q.Agent.AcceptsEdits()
}

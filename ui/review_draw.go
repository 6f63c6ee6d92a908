package ui

import (
	"image"
	"slices"
	"strings"

	"rein/approval"
	"rein/internal/words"
	"rein/tools"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/review"
	"rein/ui/theme"
)

// view draws the review in at most some rows. The reasons give way to the proposal, which is shown legibly or not at all.
func (p *reviewPane) view(most int) (drawn drawnWaiting) {
	p.proposal.SetTheme(p.Theme)
	room := max(p.Width-layout.BoxEdges, 1)
	roomy := most > 24 || most > 16 && p.Rehearsed == nil // which has more to say
	above, below := append(p.target(room), p.consequences(room, roomy)...), p.rulesToSave(room)
	if p.field != nil {
		below, drawn.cursor = p.field.view(room, max(most-8, 3))
	}
	free, least := most-2-len(below), p.proposal.LeastHeight(room)
	if drawn.tooSmall = p.Width < leastWidth || len(above)+least > free; drawn.tooSmall && p.field == nil {
		hint := p.Hint(keys.Review.Key(keys.Reject), "reject")
		if !p.hasFocus() {
			hint = p.edgeHints()[0]
		}
		drawn.lines, p.spareHints = p.tooSmall(most, hint), nil
		return drawn
	}
	above = slices.Concat(above, p.errorRows(room, roomy), p.rehearsalEnd(room, min(max(most/7, 2), 6)), p.reasons(room, roomy))
	above = above[:max(min(len(above), free-least), 0)]
	var proposed []string
	if !drawn.tooSmall {
		proposed = p.proposal.Lines(room, free-len(above))
	}
	drawn.proposal = image.Rect(0, 0, p.Width, len(proposed)).Add(image.Pt(0, 1+len(above)))
	if p.focus.current != p.field {
		drawn.cursor = nil
	} else {
		drawn.cursor.X, drawn.cursor.Y = drawn.cursor.X+2, drawn.cursor.Y+1+len(above)+len(proposed)
	}
	drawn.lines = p.box(room).Around(slices.Concat(above, proposed, below), p.Width)
	return drawn
}

// box fills in the edges around rows of some width.
func (p *reviewPane) box(room int) layout.Box {
	th := p.Theme
	box := layout.Box{Style: th.Border, Below: p.outOfView(room - 2)}
	if p.hasFocus() {
		box.Style = th.Warn
	}
	spare := room - 4 - min(theme.Width(p.heading(glance)), room/2)
	if facts := p.proposal.Status(); len(facts) > 0 && theme.Width(facts[0]) <= spare {
		box.Aside = th.Muted.Render(p.fitting(spare, facts))
	}
	box.Title = (th.Bold + th.Warn).Render(p.heading(room - theme.Width(box.Aside) - 4))
	if hints, spare := p.edgeHints(), room-theme.Width(box.Below)-4; len(hints) > 0 && theme.Width(hints[0]) <= spare {
		inEdge := layout.Fitting(spare, hints)
		box.Hints, p.spareHints = p.Dotted(hints[:inEdge]...), hints[inEdge:]
	} else {
		p.spareHints = hints
	}
	return box
}

// outOfView tells what the user has yet to read, or else where more is.
func (p *reviewPane) outOfView(width int) string {
	th, hidden := p.Theme, p.proposal.Hidden()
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

func (p *reviewPane) heading(width int) string {
	verb, titled := p.verb()
	suffix := ""
	if p.proposal.Edited() {
		suffix = " (edited by you)"
	}
	if titled {
		verb += " " + layout.CutLeft(review.Name(p.Title), width-len(verb+suffix)-1)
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
func (p *reviewPane) target(room int) []string {
	if p.Kind == tools.Write && len(p.Files) == 1 && theme.Width(p.heading(room/2)) < theme.Width(p.heading(glance)) {
		return labelled(p.Theme.Muted, "File", review.Name(p.Title), room, 4)
	}
	return labelled(p.Theme.Muted, "Folder", (p.Theme.Warn + p.Theme.Bold).Render(review.Name(p.Review.Folder)), room, 4)
}

// reasons says who wants the change and why, and why it needs the user.
func (p *reviewPane) reasons(room int, roomy bool) (lines []string) {
	th, rows := p.Theme, 1
	if roomy {
		rows = 3
	}
	add := func(style theme.Style, label, text string, rows int) {
		lines = append(lines, labelled(style, label, text, room, rows)...)
	}
	add(th.Muted, "Sub-agent", oneLine(p.Asker), 1)
	add(th.Thought, "Thought", p.markdownLine(p.step.Reason(), th.Text), rows)
	isWall := p.MetWall() && p.Verdict.Reason == p.Rehearsed.Wall // which has a row of its own
	if p.Kind != tools.Proposal && !isWall {
		add(th.Muted, "Asks", th.Muted.Render(oneLine(p.Verdict.Reason)), 2)
	}
	if roomy && len(lines) > 0 {
		lines = append(lines, "")
	}
	return lines
}

func (p *reviewPane) rulesToSave(room int) (lines []string) {
	label := "Always allow "
	if p.forConversation {
		label = "Allow for now "
	}
	for _, rule := range p.rules {
		lines = append(lines, layout.Hang(p.Theme.Warn.Render(label), theme.Break(review.Name(rule), room-len(label)))...)
	}
	return lines
}

// hints gives the footer the keys that had no room in the box's edge.
func (p *reviewPane) hints() []string {
	return append([]string{p.Hint(keys.Review.Key(keys.Help), "help")}, p.spareHints...)
}

func (p *reviewPane) edgeHints() []string {
	enter := keys.Field.Key(keys.Enter)
	back := p.Hint(keys.Anywhere.Key(keys.Escape), "back")
	switch {
	case !p.hasFocus():
		return []string{p.wayToWaiting("to review")}
	case p.field != nil && p.field.forRules:
		other := "only this conversation"
		if p.forConversation {
			other = "for good"
		}
		return []string{p.Hint(enter, "use this rule"), p.Hint(keys.Field.Key(keys.RuleSpan), other), back}
	case p.field != nil:
		return []string{p.Hint(enter, "reject"), back}
	case !p.focus.guard.armed:
		return nil
	}
	var without []keys.Action
	if len(p.Files) == 0 {
		without = append(without, keys.SideBySide)
	}
	if p.allOrNothing() {
		without = append(without, keys.Toggle, keys.ToggleFile, keys.Edit)
	}
	if p.proposal.Parts() < 2 && p.proposal.Kept() {
		without = append(without, keys.Toggle)
	}
	if p.proposal.Parts() < 2 && p.proposal.Hidden().RowsBelow == 0 {
		without = append(without, keys.NextPart)
	}
	if len(p.Files) < 2 {
		without = append(without, keys.NextFile, keys.ToggleFile)
	}
	if _, editable := p.proposal.DraftName(); !editable {
		without = append(without, keys.Edit)
	}
	if len(p.Verdict.Rules) == 0 {
		without = append(without, keys.Always)
	}
	if !p.moreEditsWouldAsk() {
		without = append(without, keys.AcceptEdits)
	}
	hints := p.Hints(keys.Review, without...)
	if p.MetWall() {
		hints[0] += p.Theme.Muted.Render(" and run it for real")
	} else if p.allOrNothing() {
		hints[0] += p.Theme.Muted.Render(" all of it")
	}
	if p.addsToGit() {
		hints = slices.Insert(hints, 2, p.Hint(keys.Anywhere.Key(keys.OpenChange), "diff"))
	}
	if len(p.rules) > 0 && !p.forConversation {
		hints[0] += p.Theme.Muted.Render(" and save " + words.Count(len(p.rules), "rule"))
	}
	return hints
}

// moreEditsWouldAsk reports whether this is an edit or a plan, and the edits after it would each be a review.
func (p *reviewPane) moreEditsWouldAsk() bool {
	return (len(p.Files) > 0 || p.Kind == tools.Proposal) && p.Host.Mode() == approval.ModeAsk && !p.Agent.AcceptsEdits()
}

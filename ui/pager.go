package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/internal/safetext"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/list"
	"rein/ui/review"
	"rein/ui/theme"
	"rein/ui/timeline"
)

// part is a piece of a page. It is drawn when it comes into view.
type part = review.Block

// lines makes a part of what draws all of its lines at once.
func lines(draw func(width int) []string) part {
	return func(width int) list.Item { return list.Lines(draw(width)) }
}

// leastPageRows reaches from the top of a rewind's preview to the first of its changes.
const leastPageRows = 8

// pager is a page that fills the screen: a step, a diff, the help, or what a restore would do.
type pager struct {
	list.List
	*display
	title string
	fill  func() []part // runs again when the theme, or what the page shows, has changed
	match string        // is marked
	// accept, if set, makes the page a question.
	accept func() tea.Cmd

	step *timeline.Step // if the page shows one
	live bool           // the step is still going on

	changes   *review.View // if not nil, stand below what fill returns
	firstDiff int          // in parts

	parts []part
	width int
	drawn map[int]list.Item
}

func (m *model) openPage(title string, fill func() []part) *pager {
	p := &pager{display: m.display, title: title, fill: fill, drawn: map[int]list.Item{}}
	p.refill()
	p.List = list.List{Count: func() int { return len(p.parts) }, Item: p.item}
	m.picker, m.pager = nil, p
	return p
}

func (p *pager) refill() {
	var names, diffs []part
	if p.changes != nil {
		names, diffs = p.changes.Blocks(p.Theme)
	}
	p.parts = slices.Concat(p.fill(), names, diffs)
	p.firstDiff = len(p.parts) - len(diffs)
	clear(p.drawn)
}

// show puts a change set at the end of the page.
func (p *pager) show(changes *review.View) {
	p.changes = changes
	p.refill()
}

// legible reports whether enough of the page is in view to answer it.
func (p *pager) legible() bool {
	p.Rows(p.room())
	return p.Width >= leastWidth && (p.room() >= leastPageRows || !p.More() && p.Top() == list.Position{})
}

// moveFile scrolls to the next diff, or to the start of the one above.
func (p *pager) moveFile(action keys.Action) {
	top := p.Top()
	to := max(top.Item+1, p.firstDiff)
	if action == keys.PreviousFile {
		if to = top.Item; top.Line == 0 {
			to--
		}
		if to < p.firstDiff {
			to = 0
		}
	}
	p.Jump(list.Position{Item: to})
}

func (p *pager) item(index int) list.Item {
	if width := max(p.Width-layout.BoxEdges, 1); width != p.width {
		p.width = width
		clear(p.drawn)
	}
	if p.drawn[index] == nil {
		p.drawn[index] = p.parts[index](p.width)
	}
	return p.drawn[index]
}

// room is the rows that are left by the header, the footer and the box.
func (p *pager) room() int { return max(p.Height-4, 0) }

// seek marks a query, which is in lower case, and scrolls to its first match.
func (p *pager) seek(query string) {
	p.match = query
	p.Rows(p.room()) // the list learns its height
	for item := range p.parts {
		if line := firstMatch(p.item(item), query); line >= 0 {
			p.Reveal(list.Position{Item: item, Line: line})
			return
		}
	}
}

func (p *pager) view(armed, reviewWaits bool) []string {
	if p.accept != nil && !p.legible() {
		return p.tooSmall(p.Height-2, p.Hint(keys.Confirm.Key(keys.Close), "cancel"))
	}
	var without []keys.Action
	if p.step == nil {
		without = append(without, keys.Copy)
	}
	if len(p.parts)-p.firstDiff < 2 {
		without = append(without, keys.NextFile)
	}
	if p.firstDiff == len(p.parts) {
		without = append(without, keys.SideBySide)
	}
	th, rows := p.Theme, make([]string, p.room())
	for i, row := range p.Rows(len(rows)) {
		rows[i] = marked(row.Text, p.match, th.Match)
	}
	box := layout.Box{Style: th.Accent, Title: th.Heading.Render(oneLine(p.title))}
	switch {
	case p.accept != nil:
		if box.Style = th.Warn; armed {
			box.Hints = p.Dotted(p.Hints(keys.Confirm)...)
		}
	default:
		box.Hints = p.Dotted(p.Hints(keys.Details, without...)...)
	}
	if p.More() {
		box.Below = th.Warn.Render(moreBelow)
	}
	if reviewWaits {
		box.Aside = th.Warn.Render("a review is waiting")
	}
	return box.Around(rows, p.Width)
}

func (m *model) pagerKey(action keys.Action) tea.Cmd {
	p := m.pager
	switch {
	case action == keys.Accept && !p.legible():
		return m.flash(tooSmallToAccept)
	case action == keys.NextFile || action == keys.PreviousFile:
		p.moveFile(action)
	case action == keys.SideBySide && p.changes != nil:
		p.changes.SideBySide()
		clear(p.drawn)
	case action == keys.Accept:
		return tea.Batch(m.closeDialog(), p.accept())
	case action == keys.Copy && p.step != nil:
		return m.copyStep(p.step)
	}
	scrollKey(&p.List, action)
	return nil
}

func prose(text string) part {
	return lines(func(width int) []string { return theme.Wrap(text, width) })
}

// paragraphs makes a part of each line of outside text, so that a long text costs only what is seen of it.
func paragraphs(text string, wrap func(string, int) []string) (parts []part) {
	for line := range strings.Lines(text) {
		parts = append(parts, lines(func(width int) []string { return wrap(safetext.Clean(strings.TrimSuffix(line, "\n")), width) }))
	}
	return parts
}

func scrollKey(l *list.List, action keys.Action) {
	switch action {
	case keys.Up:
		l.Scroll(-1)
	case keys.Down:
		l.Scroll(1)
	case keys.Top:
		l.Jump(list.Position{})
	case keys.Bottom:
		l.End()
	}
}

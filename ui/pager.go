package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/internal/safetext"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/list"
	"rein/ui/theme"
	"rein/ui/timeline"
)

// part is a piece of a page. It is drawn when it comes into view.
type part func(width int) []string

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

	parts []part
	width int
	drawn map[int][]string
}

func (m *model) openPage(title string, fill func() []part) *pager {
	p := &pager{display: m.display, title: title, fill: fill, parts: fill(), drawn: map[int][]string{}}
	p.List = list.List{Count: func() int { return len(p.parts) }, Lines: p.item}
	m.picker, m.pager = nil, p
	return p
}

func (p *pager) refill() {
	p.parts = p.fill()
	clear(p.drawn)
}

func (p *pager) item(index int) []string {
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
	case p.step != nil:
		box.Hints = p.Dotted(p.Hints(keys.Details)...)
	default:
		box.Hints = p.Dotted(p.Hints(keys.Details, keys.Copy)...)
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
	case action == keys.Accept:
		return tea.Batch(m.closeDialog(), p.accept())
	case action == keys.Copy && p.step != nil:
		return m.copyStep(p.step)
	}
	scrollKey(&p.List, action)
	return nil
}

func prose(text string) part { return func(width int) []string { return theme.Wrap(text, width) } }

// paragraphs makes a part of each line of outside text, so that a long text costs only what is seen of it.
func paragraphs(text string, wrap func(string, int) []string) (parts []part) {
	for line := range strings.Lines(text) {
		parts = append(parts, func(width int) []string { return wrap(safetext.Clean(strings.TrimSuffix(line, "\n")), width) })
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

package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/internal/safetext"
	"rein/ui/keys"
	"rein/ui/list"
	"rein/ui/theme"
	"rein/ui/timeline"
)

// part is a piece of a page. It is drawn when it comes into view.
type part func(width int) []string

// pager is a page that fills the screen: a step, a diff, the help, or what a restore would do.
type pager struct {
	list.List
	title string
	parts []part
	step  *timeline.Step
	live  bool // the step is still going on
	// accept, if set, makes the page a question.
	accept func() tea.Cmd
	match  string // is marked, and scrolled to when the page opens
	sought bool

	width int
	drawn map[int][]string
}

func (m *model) openPage(title string, parts []part) *pager {
	p := &pager{title: title, parts: parts, drawn: map[int][]string{}}
	p.List = list.List{Count: func() int { return len(p.parts) }, Lines: func(i int) []string {
		if p.drawn[i] == nil {
			p.drawn[i] = p.parts[i](max(p.width, 1))
		}
		return p.drawn[i]
	}}
	m.picker, m.pager = nil, p
	return p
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

func (m *model) pagerKey(action keys.Action) tea.Cmd {
	p := m.pager
	switch {
	case action == keys.Close:
		_, cmd := m.closeTop()
		return cmd
	case action == keys.Accept:
		_, cmd := m.closeTop()
		return tea.Batch(cmd, p.accept())
	case action == keys.Copy && p.step != nil:
		return m.copyStep(p.step)
	}
	scrollKey(&p.List, action)
	return nil
}

func (m *model) pagerView(height int) []string {
	p, th := m.pager, m.theme
	if width := m.width - boxEdges; width != p.width {
		p.width = width
		clear(p.drawn)
	}
	rows := make([]string, max(height-2, 0))
	if p.match != "" && !p.sought {
		p.Rows(len(rows))
		p.seek(th.Match)
	}
	for i, row := range p.Rows(len(rows)) {
		rows[i] = marked(row.Text, p.match, th.Match)
	}
	frame := box{style: th.Accent, title: th.Heading.Render(oneLine(p.title))}
	switch {
	case p.accept != nil:
		if frame.style = th.Warn; m.guard.armed {
			frame.hints = m.dotted(m.hints(keys.Confirm)...)
		}
	case p.step != nil:
		frame.hints = m.dotted(m.hints(keys.Details)...)
	default:
		frame.hints = m.dotted(m.hints(keys.Details, keys.Copy)...)
	}
	if p.More() {
		frame.below = th.Warn.Render("↓ more below")
	}
	if m.question != nil {
		frame.aside = th.Warn.Render("a review is waiting")
	}
	return frame.around(rows, m.width)
}

func (p *pager) seek(style theme.Style) {
	p.sought = true
	for item := range p.parts {
		for i, line := range p.Lines(item) {
			if marked(line, p.match, style) != line {
				p.Jump(list.Position{Item: item, Line: i})
				if p.More() {
					p.Scroll(-3)
				}
				return
			}
		}
	}
}

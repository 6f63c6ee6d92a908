package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/internal/change"
	"rein/internal/safetext"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/list"
	"rein/ui/review"
	"rein/ui/theme"
)

// part is a piece of a page. It is drawn when it comes into view.
type part = review.Block

// drawn makes a part of what draws all of its lines at once.
func drawn(draw func(width int) []string) part {
	return func(width int) list.Item { return list.Lines(draw(width)) }
}

func prose(text string) part {
	return drawn(func(width int) []string { return theme.Wrap(text, width) })
}

// paragraphs makes a part of each line of outside text, so that a long text costs only what is seen of it.
func paragraphs(text string, wrap func(string, int) []string) (parts []part) {
	for line := range strings.Lines(text) {
		parts = append(parts, drawn(func(width int) []string { return wrap(safetext.Clean(strings.TrimSuffix(line, "\n")), width) }))
	}
	return parts
}

// pager is the dialog that fills the screen with text to scroll through, and perhaps a change set below it.
// The pages of a step and of a restore build on it.
type pager struct {
	*env
	list.List
	title   string
	fill    func() []part // runs again when the theme has changed, and at refill
	changes *review.View
	match   string // is marked

	parts     []part
	firstDiff int // in parts
	items     map[int]list.Item
	width     int          // of items
	filledIn  *theme.Theme // of parts
}

// noText fills a page that has only a change set.
func noText() []part { return nil }

func newPager(e *env, title string, fill func() []part) *pager {
	p := &pager{env: e, title: title, fill: fill, items: map[int]list.Item{}}
	p.List = list.List{Count: func() int { return len(p.parts) }, Item: p.item}
	p.refill()
	return p
}

func (p *pager) refill() {
	var names, diffs []part
	if p.changes != nil {
		names, diffs = p.changes.Blocks(p.Theme)
	}
	p.parts, p.filledIn = slices.Concat(p.fill(), names, diffs), p.Theme
	p.firstDiff = len(p.parts) - len(diffs)
	clear(p.items)
}

// showChanges puts a change set at the end of the page.
func (p *pager) showChanges(changes *review.View) {
	p.changes = changes
	p.refill()
}

// load reads the files of some changes, and puts them at the end of the page.
func (p *pager) load(changes []change.Change) tea.Cmd {
	th := p.Theme
	if len(changes) == 0 {
		return nil
	}
	return func() tea.Msg {
		diffs := review.Files(th, change.Load(changes, p.Content))
		return then(func() tea.Cmd { p.showChanges(diffs); return nil })
	}
}

func (p *pager) item(index int) list.Item {
	if width := max(p.Width-layout.BoxEdges, 1); width != p.width {
		p.width = width
		clear(p.items)
	}
	if p.items[index] == nil {
		p.items[index] = p.parts[index](p.width)
	}
	return p.items[index]
}

// seek marks a query, which is in lower case, and scrolls to its first match.
func (p *pager) seek(query string) {
	p.match = query
	p.Rows(max(p.Height-4, 0)) // the list learns its height: all but the header, the footer and the box
	for item := range p.parts {
		if line := firstMatch(p.item(item), query); line >= 0 {
			p.Reveal(list.Position{Item: item, Line: line})
			return
		}
	}
}

func (p *pager) scopes() []keys.Scope { return []keys.Scope{keys.Details} }

func (p *pager) key(action keys.Action, _ tea.KeyPressMsg) tea.Cmd {
	switch top := p.Top(); {
	case p.firstDiff == len(p.parts) && (action == keys.NextFile || action == keys.PreviousFile || action == keys.SideBySide):
	case action == keys.NextFile:
		p.Jump(list.Position{Item: max(top.Item+1, p.firstDiff)})
	case action == keys.PreviousFile:
		if top.Line == 0 {
			top.Item--
		}
		if top.Item < p.firstDiff {
			top.Item = 0
		}
		p.Jump(list.Position{Item: top.Item})
	case action == keys.SideBySide:
		p.changes.SideBySide()
		clear(p.items)
	default:
		scroll(&p.List, action)
	}
	return nil
}

func (p *pager) view(rows int) ([]string, *tea.Cursor) {
	return p.box(rows, p.Theme.Accent, p.keyHints(keys.Copy, keys.TakeBack)), nil
}

// keyHints returns the hints that apply to the page, but for some.
func (p *pager) keyHints(without ...keys.Action) []string {
	diffs := len(p.parts) - p.firstDiff
	if diffs < 2 {
		without = append(without, keys.NextFile)
	}
	if diffs == 0 {
		without = append(without, keys.SideBySide)
	}
	return p.Hints(keys.Details, without...)
}

// box draws the page in a frame of some rows.
func (p *pager) box(height int, style theme.Style, hints []string) []string {
	if p.filledIn != p.Theme {
		p.refill()
	}
	th, rows := p.Theme, make([]string, max(height-2, 0))
	for i, row := range p.Rows(len(rows)) {
		rows[i] = marked(row.Text, p.match, th.Match)
	}
	box := layout.Box{Style: style, Title: th.Heading.Render(oneLine(p.title))}
	if p.More() {
		box.Below = th.Warn.Render(moreBelow)
	}
	if p.timeline.Asks() {
		box.Aside = th.Warn.Render("a review is waiting")
	}
	if p.timeline.Question != nil {
		box.Aside = th.Warn.Render("a question is waiting")
	}
	box.Hints = p.fitting(p.Width-theme.Width(box.Below)-8, hints)
	return box.Around(rows, p.Width)
}

package ui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/ui/composer"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
)

const pickerRows = 12

// choice is an entry of a picker.
type choice struct {
	tag, label, aside string
	// more is further text in which the entry can be found.
	more []string
	pick func() tea.Cmd

	lower []string // label and more, made at the first search
}

// picker is the dialog with a list to choose from, which typing narrows.
type picker struct {
	*env
	title, note string
	choices     []choice
	// other, if set, takes text that matches no choice.
	other func(text string) tea.Cmd

	filter   *composer.Input
	query    string
	shown    []int
	selected int
}

func newPicker(e *env, title string, choices []choice) *picker {
	p := &picker{env: e, title: title, filter: composer.NewInput()}
	p.setChoices(choices)
	return p
}

// showList ends some work by opening a picker, or with a notice if there is nothing to pick.
func (e *env) showList(title string, choices []choice, none string) then {
	if len(choices) == 0 {
		return e.told(none)
	}
	return func() tea.Cmd { return newPicker(e, title, choices).open() }
}

// open shows the picker, in the place of one that is in sight: Ctrl+F twice opens one search.
func (p *picker) open() tea.Cmd {
	if other, ok := p.focus.top().(*picker); ok {
		return tea.Batch(p.focus.close(other), p.focus.open(p))
	}
	return p.focus.open(p)
}

func (p *picker) setChoices(choices []choice) {
	p.choices, p.shown = choices, nil
	p.narrowDown()
}

// narrowDown keeps the choices that hold the typed text.
func (p *picker) narrowDown() {
	query := strings.ToLower(strings.TrimSpace(p.filter.Text()))
	if p.shown != nil && query == p.query {
		return
	}
	if p.shown == nil || !strings.Contains(query, p.query) { // a longer query only needs what the last one left
		p.shown = make([]int, len(p.choices))
		for i := range p.shown {
			p.shown[i] = i
		}
	}
	p.query, p.selected = query, 0
	if query != "" {
		p.shown = slices.DeleteFunc(p.shown, func(i int) bool { return p.choices[i].find(query) < 0 })
	}
}

// find returns which of the entry's texts holds the query, 0 being its label, or -1.
func (c *choice) find(query string) int {
	for i := range 1 + len(c.more) {
		if i == len(c.lower) {
			c.lower = append(c.lower, strings.ToLower(c.text(i)))
		}
		if strings.Contains(c.lower[i], query) {
			return i
		}
	}
	return -1
}

func (c *choice) text(i int) string {
	if i == 0 {
		return c.label
	}
	return c.more[i-1]
}

// excerpt returns the label or, if the query would not show in that, the text around the query.
func (c *choice) excerpt(query string, width int) string {
	label := theme.Cut(oneLine(c.label), width)
	if query == "" || strings.Contains(strings.ToLower(label), query) {
		return label
	}
	i := c.find(query)
	text, at := c.text(i), strings.Index(c.lower[i], query)
	if len(text) != len(c.lower[i]) { // lower case took other bytes, so the place holds only there
		text = c.lower[i]
	}
	start := max(strings.LastIndexByte(text[:at], '\n')+1, at-max(width, 0)/4)
	around := "… " + oneLine(strings.ToValidUTF8(head(text[start:]), ""))
	if i == 0 || label == "" {
		return around
	}
	return strings.TrimSuffix(theme.Cut(label, width/3), "…") + " " + around
}

func (p *picker) move(by int) { p.selected = max(min(p.selected+by, len(p.shown)-1), 0) }

func (p *picker) scopes() []keys.Scope { return []keys.Scope{keys.Picker} }

func (p *picker) key(action keys.Action, key tea.KeyPressMsg) tea.Cmd {
	switch action {
	case keys.Up, keys.WheelUp:
		p.move(-1)
	case keys.Down, keys.WheelDown:
		p.move(1)
	case keys.PageUp:
		p.move(-pickerRows)
	case keys.PageDown:
		p.move(pickerRows)
	case keys.Enter:
		if len(p.shown) > 0 {
			return tea.Batch(p.focus.close(p), p.choices[p.shown[p.selected]].pick())
		} else if p.other != nil && p.query != "" {
			return tea.Batch(p.focus.close(p), p.other(strings.TrimSpace(p.filter.Text())))
		}
	default:
		p.filter.Key(key)
		p.narrowDown()
	}
	return nil
}

func (p *picker) paste(text string) tea.Cmd {
	p.filter.Insert(oneLine(text))
	p.narrowDown()
	return nil
}

// follow closes the picker when another conversation is loaded, since its choices may point into the old one.
func (p *picker) follow(events []agent.Event) tea.Cmd {
	if !slices.ContainsFunc(events, func(event agent.Event) bool { return event.Kind == agent.Loaded }) {
		return nil
	}
	return p.focus.close(p)
}

func (p *picker) view(most int) ([]string, *tea.Cursor) {
	th, room := p.Theme, max(p.Width-layout.BoxEdges, 1)
	field, cursor := p.filter.View(room-2, 1)
	cursor.X, cursor.Y = cursor.X+4, 1
	rows := []string{th.Accent.Render("› ") + field[0]}
	if p.note != "" {
		rows = append(rows, layout.Clamp(th.Muted.Render(oneLine(p.note)), room, 3)...)
	}
	height := len(rows) + max(min(len(p.choices), pickerRows, most-2-len(rows)), 1) // the same however few match
	first, end := layout.Window(p.selected, len(p.shown), height-len(rows))
	for i, index := range p.shown[first:end] {
		c := &p.choices[index]
		aside := theme.Cut(oneLine(c.aside), max(room-3-theme.Width(c.tag+oneLine(c.label)), room*2/5)) // it gives way to the label
		label := marked(c.excerpt(p.query, room-3-theme.Width(c.tag+aside)), p.query, th.Warn+th.Bold)
		row := layout.Spread(th.Muted.Render(c.tag)+label, th.Muted.Render(aside), room-2)
		rows = append(rows, p.option(row, first+i == p.selected, room))
	}
	switch {
	case len(p.shown) > 0:
	case p.other != nil && p.query != "":
		rows = append(rows, p.option("Use "+oneLine(p.filter.Text()), true, room))
	case len(p.choices) > 0, p.note == "": // otherwise the note says why there are none
		rows = append(rows, th.Muted.Render("  Nothing found"))
	}
	rows = append(rows, make([]string, max(height-len(rows), 0))...)
	return layout.Box{
		Style: th.Accent, Title: th.Heading.Render(oneLine(p.title)),
		Aside: th.Muted.Render(fmt.Sprintf("%d of %d", min(p.selected+1, len(p.shown)), len(p.shown))),
		Hints: p.Dotted(append(p.Hints(keys.Picker), p.Hint(keys.Anywhere.Key(keys.Escape), "close"))...),
	}.Around(rows, p.Width), cursor
}

package setup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"rein/internal/safetext"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
)

// A page asks one question, with a field, a list or both; then the field filters the list.
type page struct {
	title, text, fault, note string

	field   *textinput.Model
	submit  func(text string) tea.Cmd // takes what was typed, if anything does
	options []option
	cursor  int

	cancel context.CancelFunc // ends the work that a waiting page stands for
}

type option struct {
	label, detail string
	choose        func() tea.Cmd
}

func newField(placeholder string, echo textinput.EchoMode) *textinput.Model {
	field := textinput.New()
	field.Prompt, field.Placeholder, field.EchoMode, field.EchoCharacter = "", placeholder, echo, '•'
	field.SetStyles(textinput.Styles{})
	field.SetVirtualCursor(false)
	field.Focus()
	return &field
}

func (p *page) typed() string {
	if p.field == nil {
		return ""
	}
	return strings.TrimSpace(p.field.Value())
}

// shown returns the options that hold every typed word. An exact match comes first; without one, the typed text comes last.
func (p *page) shown() []option {
	typed := p.typed()
	words := strings.Fields(strings.ToLower(typed))
	var found []option
	exact := false
	for _, o := range p.options {
		text := strings.ToLower(o.label + " " + o.detail)
		switch {
		case strings.EqualFold(o.label, typed):
			found, exact = slices.Insert(found, 0, o), true
		case !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }):
			found = append(found, o)
		}
	}
	if len(p.options) > 0 && p.submit != nil && typed != "" && !exact {
		found = append(found, option{typed, "as typed", func() tea.Cmd { return p.submit(typed) }})
	}
	return found
}

func (p *page) update(f *frame, msg tea.Msg) tea.Cmd {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		shown, action := p.shown(), action(key)
		if p.field == nil && key.Text != "" { // with nothing to type into, j and k move too
			action = keys.Find(key.String(), keys.Details).Action
		}
		switch rows := move(action, 10); {
		case rows != 0:
			p.cursor = max(0, min(p.cursor+rows, len(shown)-1))
			return nil
		case action == keys.Enter && len(shown) > 0:
			return shown[p.cursor].choose()
		case action == keys.Enter && p.submit != nil:
			return p.submit(p.typed())
		}
	}
	if p.field == nil {
		return nil
	}
	p.field.SetWidth(f.inner() - 3)
	before := p.typed()
	field, cmd := p.field.Update(msg)
	if *p.field = field; p.typed() != before {
		p.cursor = 0
	}
	return cmd
}

func (p *page) view(f *frame, back string) tea.View {
	shown := p.shown()
	above := paragraphs(f.prose(f.Theme.Text, p.text), f.prose(f.Theme.Bad, p.fault))
	// In a small terminal the field and some of the list come before the end of a long message.
	needed := min(len(shown), 3) + 1
	if p.field != nil {
		needed += 2
	}
	body := above[:max(0, min(len(above), f.room()-needed))]
	var cursor *tea.Cursor
	if p.field != nil {
		text := p.field.View()
		if p.field.Value() == "" {
			text = f.Theme.Muted.Render(p.field.Placeholder)
		}
		body = paragraphs(body, []string{f.Theme.Accent.Render("› ") + text})
		cursor = tea.NewCursor(margin+2+p.field.Cursor().X, 1+len(body))
	}
	note := f.prose(f.Theme.Muted, p.note)
	rows := f.room() - len(body) - 1
	if rows-len(note)-1 < min(len(shown), 5) {
		note = nil
	} else if note != nil {
		rows -= len(note) + 1
	}
	var hints []string
	if len(shown) > 1 {
		hints = append(hints, f.Hint(keys.Picker.Key(keys.Up)+keys.Picker.Key(keys.Down), "move"))
	}
	if len(shown) > 0 || p.submit != nil {
		hints = append(hints, f.Hint(keys.Picker.Key(keys.Enter), "continue"))
	}
	hints = append(hints, f.Hint(keys.Anywhere.Key(keys.Escape), back))
	if len(shown) > rows {
		hints = append(hints, f.Theme.Muted.Render(fmt.Sprintf("%d of %d", p.cursor+1, len(shown))))
	}
	view := f.view(p.title, paragraphs(body, p.list(f, shown, max(1, rows)), note), hints...)
	view.Cursor = cursor
	return view
}

func (p *page) list(f *frame, shown []option, rows int) []string {
	if len(shown) == 0 && len(p.options) > 0 {
		return []string{f.Theme.Muted.Render("  Nothing found")}
	}
	first, end := layout.Window(p.cursor, len(shown), rows)
	shown = shown[first:end]
	column := 0
	for _, o := range shown {
		column = max(column, theme.Width(safetext.Clean(o.label)))
	}
	var lines []string
	for i, o := range shown {
		mark, style := "  ", f.Theme.Text
		if first+i == p.cursor {
			mark, style = "▸ ", f.Theme.Accent+f.Theme.Bold
		}
		label := style.Render(mark + theme.Fit(safetext.OneLine(o.label), column))
		lines = append(lines, label+"  "+f.Theme.Muted.Render(safetext.OneLine(o.detail)))
	}
	return lines
}

// paragraphs puts an empty line between the parts that have any lines.
func paragraphs(parts ...[]string) []string {
	var lines []string
	for _, part := range parts {
		if len(lines) > 0 && len(part) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, part...)
	}
	return lines
}

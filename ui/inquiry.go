package ui

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/internal/safetext"
	"rein/internal/words"
	"rein/ui/composer"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
)

// inquiry is the pane of a question that the user answers with one of its options, or in their own words.
// Only Enter answers, and it passes the guard as a review's y does.
type inquiry struct {
	*env
	asked    *agent.Question
	composer *composerPane
	answered func()

	input    *composer.Input
	selected int
	top      int // the first row of a long question that is in view
	page     int // how many are
}

// inquire shows a question. Like a review, it waits for Tab if the user is in the middle of something else.
func (m *model) inquire(question *agent.Question) tea.Cmd {
	m.dismiss()
	m.inquiry = &inquiry{env: m.env, asked: question, composer: m.composer, answered: m.dismiss, input: composer.NewInput()}
	return tea.Batch(m.offer(m.inquiry), m.notify("rein has a question for you"))
}

func (q *inquiry) scopes() []keys.Scope { return []keys.Scope{keys.Inquiry} }

func (q *inquiry) typed() string { return strings.TrimSpace(q.input.Text()) }

// chosen returns the option that Enter would send, or -1 for the user's own words. A typed number picks its option.
func (q *inquiry) chosen() int {
	typed := q.typed()
	if typed == "" && len(q.asked.Options) > 0 {
		return q.selected
	}
	if number, err := strconv.Atoi(typed); err == nil && number > 0 && number <= len(q.asked.Options) && !slices.Contains(q.asked.Options, typed) {
		return number - 1
	}
	return slices.Index(q.asked.Options, typed)
}

func (q *inquiry) key(action keys.Action, key tea.KeyPressMsg) tea.Cmd {
	switch chosen := q.chosen(); {
	case action == keys.Accept:
		q.answer(chosen)
	case action == keys.NewLine:
		q.input.Insert("\n")
	case chosen >= 0 && (action == keys.Up || action == keys.Down):
		q.input.Set("")
		q.selected = max(min(chosen+rowsOf(action, 1), len(q.asked.Options)-1), 0)
	case slices.Contains([]keys.Action{keys.PageUp, keys.PageDown, keys.WheelUp, keys.WheelDown}, action):
		q.top += rowsOf(action, q.page)
	default:
		q.input.Key(key)
	}
	return nil
}

func (q *inquiry) answer(chosen int) {
	answer := q.typed()
	if chosen >= 0 {
		answer = q.asked.Options[chosen]
	}
	if answer != "" {
		q.input.Set("")
		q.asked.Answer <- answer
		q.answered()
	}
}

// paste takes all text. What was typed before the question could be read was meant for the composer.
func (q *inquiry) paste(text string) tea.Cmd {
	if !q.focus.guard.armed && q.input.Empty() {
		return tea.Batch(q.focus.turnTo(q.composer), q.composer.paste(text))
	}
	q.input.Insert(text)
	return nil
}

func (q *inquiry) click(int) tea.Cmd { return q.focus.turnTo(q) }

// view draws the question in at most some rows. A long one scrolls above its options.
func (q *inquiry) view(most int) (drawn drawnQuestion) {
	th, room, focused := q.Theme, max(q.Width-layout.BoxEdges, 1), q.focus.current == q
	field, cursor := q.input.View(room-2, max(most/4, 1))
	free := most - 2 - len(field)
	if drawn.tooSmall = q.Width < leastWidth || free < 3; drawn.tooSmall {
		drawn.lines = q.tooSmall(most, q.Hint(keys.Anywhere.Key(keys.Escape), "interrupt"))
		return drawn
	}
	if q.input.Empty() && len(q.asked.Options) > 0 {
		field[0] = th.Muted.Render("or type your own answer")
	}
	text := theme.Wrap(th.Bold.Render(safetext.Clean(q.asked.Text)), room)
	options := q.options(room, max(free-1-len(text), free/2))
	q.page = min(len(text), free-1-len(options))
	q.top = max(min(q.top, len(text)-q.page), 0)
	above := slices.Concat(text[q.top:q.top+q.page], []string{""}, options)

	box := layout.Box{Style: th.Border, Title: (th.Bold + th.Warn).Render(oneLine(cmp.Or(q.asked.Asker, "The model")) + " asks"), Hints: q.edgeHints(focused)}
	if below := len(text) - q.top - q.page; below > 0 {
		box.Below = th.Warn.Render("PgDn: " + words.Count(below, "more row"))
	}
	if chosen := q.chosen(); chosen >= 0 {
		box.Aside = th.Muted.Render(fmt.Sprintf("%d of %d", chosen+1, len(q.asked.Options)))
	}
	if focused {
		cursor.X, cursor.Y = cursor.X+4, cursor.Y+1+len(above)
		box.Style, drawn.cursor = th.Warn, cursor
	}
	drawn.lines = box.Around(append(above, layout.Hang(th.Accent.Render("› "), field)...), q.Width)
	drawn.proposal = image.Rect(0, 0, q.Width, len(drawn.lines))
	return drawn
}

// options draws at most some rows, with the chosen option among them.
func (q *inquiry) options(room, most int) (rows []string) {
	chosen, first := q.chosen(), 0
	for i, option := range q.asked.Options {
		number := fmt.Sprintf("%d. ", i+1)
		lines := layout.Hang(q.Theme.Muted.Render(number), theme.Wrap(safetext.OneLine(option), room-2-len(number)))
		if i == chosen {
			first = min(len(rows), max(len(rows)+len(lines)-most, 0))
		}
		for n, line := range lines {
			rows = append(rows, q.option(line, i == chosen && n == 0, room))
		}
	}
	return rows[first:min(first+most, len(rows))]
}

func (q *inquiry) edgeHints(focused bool) string {
	tab := keys.Anywhere.Key(keys.NextPane)
	switch {
	case !focused && q.focus.current != q.composer:
		return q.Hint(tab+" "+tab, "to answer")
	case !focused:
		return q.Hint(tab, "to answer")
	case !q.focus.guard.armed:
		return ""
	}
	hints := q.Hints(keys.Inquiry)
	if len(q.asked.Options) > 1 {
		hints = append(hints, q.Hint(keys.Inquiry.Key(keys.Up)+keys.Inquiry.Key(keys.Down), "choose"))
	}
	return q.fitting(q.Width/2+8, append(hints, q.Hint(keys.Anywhere.Key(keys.Escape), "interrupt")))
}

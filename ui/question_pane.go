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

// questionPane is the pane of a question that the user answers with one of its options, or in their own words.
// Only Enter answers, and it passes the guard as a review's y does.
type questionPane struct {
	*env
	asked    *agent.Question
	composer *composerPane
	answered func()

	input    *composer.Input
	selected int
	top      int // the first row of a long question that is in view
	page     int // how many are
}

func newQuestionPane(beside *composerPane, asked *agent.Question, answered func()) *questionPane {
	return &questionPane{env: beside.env, asked: asked, composer: beside, answered: answered, input: composer.NewInput()}
}

func (q *questionPane) scopes() []keys.Scope { return []keys.Scope{keys.Question} }

func (q *questionPane) hasFocus() bool { return q.focus.current == q }

func (q *questionPane) takeFocus() tea.Cmd { return q.focus.turnTo(q) }

func (q *questionPane) unsent() string { return strings.TrimSpace(q.input.Text()) }

// chosen returns the option that Enter would send, or -1 for the user's own words. A typed number picks its option.
func (q *questionPane) chosen() int {
	typed := q.unsent()
	if typed == "" && len(q.asked.Options) > 0 {
		return q.selected
	}
	if number, err := strconv.Atoi(typed); err == nil && number > 0 && number <= len(q.asked.Options) && !slices.Contains(q.asked.Options, typed) {
		return number - 1
	}
	return slices.Index(q.asked.Options, typed)
}

func (q *questionPane) key(action keys.Action, key tea.KeyPressMsg) tea.Cmd {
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

func (q *questionPane) answer(chosen int) {
	answer := q.unsent()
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
func (q *questionPane) paste(text string) tea.Cmd {
	if !q.focus.guard.armed && q.input.Empty() {
		return tea.Batch(q.focus.turnTo(q.composer), q.composer.paste(text))
	}
	q.input.Insert(text)
	return nil
}

func (q *questionPane) click(int) tea.Cmd { return q.takeFocus() }

// view draws the question in at most some rows. A long one scrolls above its options.
func (q *questionPane) view(most int) (drawn drawnWaiting) {
	th, room := q.Theme, max(q.Width-layout.BoxEdges, 1)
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

	box := layout.Box{Style: th.Border, Title: (th.Bold + th.Warn).Render(oneLine(cmp.Or(q.asked.Asker, "The model")) + " asks"), Hints: q.edgeHints()}
	if below := len(text) - q.top - q.page; below > 0 {
		box.Below = th.Warn.Render("PgDn: " + words.Count(below, "more row"))
	}
	if chosen := q.chosen(); chosen >= 0 {
		box.Aside = th.Muted.Render(fmt.Sprintf("%d of %d", chosen+1, len(q.asked.Options)))
	}
	if q.hasFocus() {
		cursor.X, cursor.Y = cursor.X+4, cursor.Y+1+len(above)
		box.Style, drawn.cursor = th.Warn, cursor
	}
	drawn.lines = box.Around(append(above, layout.Hang(th.Accent.Render("› "), field)...), q.Width)
	drawn.proposal = image.Rect(0, 0, q.Width, len(drawn.lines))
	return drawn
}

// options draws at most some rows, with the chosen option among them.
func (q *questionPane) options(room, most int) (rows []string) {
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

func (q *questionPane) edgeHints() string {
	switch {
	case !q.hasFocus():
		return q.wayToWaiting("to answer")
	case !q.focus.guard.armed:
		return ""
	}
	hints := q.Hints(keys.Question)
	if len(q.asked.Options) > 1 {
		hints = append(hints, q.Hint(keys.Question.Key(keys.Up)+keys.Question.Key(keys.Down), "choose"))
	}
	return q.fitting(q.Width/2+8, append(hints, q.Hint(keys.Anywhere.Key(keys.Escape), "interrupt")))
}

package setup

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/internal/config"
	"rein/internal/safetext"
	"rein/internal/words"
	"rein/ui/keys"
	"rein/ui/layout"
	"rein/ui/theme"
)

// Someone who starts rein and types at once must not answer by accident,
// so a key counts only with a pause before it and after it.
const (
	pause       = 300 * time.Millisecond
	pauseInText = time.Second
)

// Trust shows what the workspace's own settings would change and asks. If the user agrees, they are saved as trusted and put in force.
func Trust(ctx context.Context, settings *config.Settings) error {
	q := &trustPage{frame: newFrame(), workspace: settings.Workspace, claims: settings.ToTrust()}
	if err := run(ctx, q); err != nil || !q.trusted {
		return err
	}
	return settings.Trust()
}

// trustPage asks whether to trust the workspace's settings.
type trustPage struct {
	frame
	workspace string
	claims    []string

	lines   []string // the whole text, laid out for the terminal
	offset  int
	seen    bool        // its end has been on the screen
	inputs  int         // keys and pastes so far
	answer  keys.Action // the last of them, if it was a yes or a no and came after a pause
	ready   bool
	trusted bool
}

// quiet is sent a pause after an input, and carries that input's number. If none has come since, the input stood alone.
type quiet int

func (q *trustPage) after(wait time.Duration, answer keys.Action) tea.Cmd {
	q.inputs++
	q.ready, q.answer = false, answer
	msg := quiet(q.inputs)
	return tea.Tick(wait, func(time.Time) tea.Msg { return msg })
}

func (q *trustPage) Init() tea.Cmd {
	return tea.Batch(tea.RequestBackgroundColor, q.after(pause, keys.None))
}

func (q *trustPage) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if q.Track(msg) {
		q.layOut()
	}
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		q.layOut()
		q.seen = false
		q.scroll(0)
	case tea.PasteMsg:
		return q, q.after(pauseInText, keys.None)
	case tea.KeyPressMsg:
		return q, q.press(msg)
	case quiet:
		if int(msg) != q.inputs {
			break
		}
		if q.ready, q.trusted = true, q.answer == keys.Accept; q.answer != keys.None {
			return q, tea.Quit
		}
	}
	return q, nil
}

func (q *trustPage) press(key tea.KeyPressMsg) tea.Cmd {
	answer := keys.Find(strings.ToLower(key.String()), keys.Confirm).Action
	switch rows := move(action(key), q.room()); {
	case action(key) == keys.Escape:
		q.answer = keys.Close
		return tea.Quit
	case rows != 0:
		q.scroll(rows)
		return nil
	case q.ready && answer == keys.Close, q.ready && q.seen && answer == keys.Accept:
		return q.after(pause, answer)
	}
	return q.after(pauseInText, keys.None)
}

func (q *trustPage) scroll(by int) {
	last := max(0, len(q.lines)-q.room())
	q.offset = max(0, min(q.offset+by, last))
	q.seen = q.seen || q.offset == last
}

func (q *trustPage) layOut() {
	var claims []string
	for _, claim := range q.claims {
		claims = append(claims, layout.Hang(q.Theme.Warn.Render("• "), theme.Wrap(safetext.Visible(claim), q.inner()-2))...)
	}
	q.lines = paragraphs(
		q.prose(q.Theme.Text, q.workspace+" has settings that are new or have changed:"),
		claims,
		q.prose(q.Theme.Muted, "Settings can send your code and keys to another server, start programs and skip approvals. "+
			"Trust them only if you know who wrote them."),
	)
}

func (q *trustPage) View() tea.View {
	no := q.Hint(keys.Confirm.Key(keys.Close), "go on without them")
	hints := []string{q.Theme.Muted.Render("one moment…")}
	if !q.seen {
		down := keys.Picker.Key(keys.Down) + " " + keys.Anywhere.Key(keys.PageDown)
		hints = []string{q.Hint(down, words.Count(max(0, len(q.lines)-q.room()-q.offset), "more line")), no}
	} else if q.ready {
		hints = []string{q.Hint(keys.Confirm.Key(keys.Accept), "trust them"), no}
	}
	return q.view("Trust this folder's settings?", q.lines[min(q.offset, len(q.lines)):], hints...)
}

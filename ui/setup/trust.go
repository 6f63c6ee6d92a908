package setup

import (
	"context"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/internal/config"
	"rein/internal/safetext"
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
	q := &question{frame: newFrame(), workspace: settings.Workspace, claims: settings.ToTrust()}
	if err := q.run(ctx, q); err != nil || !q.trusted {
		return err
	}
	return settings.Trust()
}

type question struct {
	frame
	workspace string
	claims    []string

	lines   []string // the whole text, laid out for the terminal
	offset  int
	seen    bool   // its end has been on the screen
	inputs  int    // keys and pastes so far
	answer  string // the last of them, if it was y or n and came after a pause
	ready   bool
	trusted bool
}

// quiet comes a pause after the input of that number.
type quiet int

func (q *question) after(wait time.Duration, answer string) tea.Cmd {
	q.inputs++
	q.ready, q.answer = false, answer
	msg := quiet(q.inputs)
	return tea.Tick(wait, func(time.Time) tea.Msg { return msg })
}

func (q *question) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, q.after(pause, "")) }

func (q *question) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := q.update(msg)
	switch msg := msg.(type) {
	case tea.WindowSizeMsg, tea.BackgroundColorMsg, tea.ColorProfileMsg:
		q.layOut()
		if _, resized := msg.(tea.WindowSizeMsg); resized {
			q.seen = false
			q.scroll(0)
		}
	case tea.PasteMsg:
		cmd = q.after(pauseInText, "")
	case tea.KeyPressMsg:
		if cmd == nil {
			cmd = q.press(msg.String())
		}
	case quiet:
		if int(msg) == q.inputs {
			q.ready, q.trusted = true, q.answer == "y"
			if q.answer != "" {
				cmd = tea.Quit
			}
		}
	}
	return q, cmd
}

func (q *question) press(key string) tea.Cmd {
	moves := map[string]int{"up": -1, "down": 1, "pgup": -q.room(), "pgdown": q.room()}
	switch {
	case key == "esc":
		q.answer = "n"
		return tea.Quit
	case moves[key] != 0:
		q.scroll(moves[key])
		return nil
	case q.ready && q.seen && (key == "y" || key == "Y"):
		return q.after(pause, "y")
	case q.ready && (key == "n" || key == "N"):
		return q.after(pause, "n")
	}
	return q.after(pauseInText, "")
}

func (q *question) scroll(by int) {
	last := max(0, len(q.lines)-q.room())
	q.offset = max(0, min(q.offset+by, last))
	q.seen = q.seen || q.offset == last
}

func (q *question) layOut() {
	var claims []string
	for _, claim := range q.claims {
		for i, line := range theme.Wrap(safetext.Visible(claim), q.inner()-2) {
			mark := "  "
			if i == 0 {
				mark = q.theme.Warn.Render("• ")
			}
			claims = append(claims, mark+line)
		}
	}
	q.lines = paragraphs(
		q.prose(q.theme.Text, q.workspace+" has settings that are new or have changed:"),
		claims,
		q.prose(q.theme.Muted, "Settings can send your code and keys to another server, start programs and skip approvals. Trust them only if you know who wrote them."),
	)
}

func (q *question) View() tea.View {
	var keys string
	switch {
	case !q.seen:
		keys = q.keys("↓ pgdn", fmt.Sprintf("%d more lines", max(0, len(q.lines)-q.room()-q.offset)), "n", "go on without them")
	case q.ready:
		keys = q.keys("y", "trust them", "n", "go on without them")
	default:
		keys = q.theme.Muted.Render("one moment…")
	}
	return q.view("Trust this folder's settings?", q.lines[min(q.offset, len(q.lines)):], keys)
}

package ui

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"rein/ui/editor"
)

// copy puts text on the clipboard through the terminal (OSC 52), which works over SSH too.
func (m *model) copy(what, text string) tea.Cmd {
	return tea.Batch(tea.SetClipboard(text), m.flash("Copied "+what), func() tea.Msg {
		if os.Getenv("TMUX") != "" { // by default tmux passes on only what it is handed itself
			ctx, cancel := context.WithTimeout(m.ctx, 2*time.Second)
			defer cancel()
			load := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
			load.Stdin = strings.NewReader(text)
			_ = load.Run() // an older tmux lacks -w, and OSC 52 may still get through
		}
		return nil
	})
}

// notify calls the user back to a terminal that has lost the focus: by OSC 9, and the bell where that is unknown.
func (m *model) notify(text string) tea.Cmd {
	if !m.blurred {
		return nil
	}
	return tea.Raw(ansi.Notify(text) + "\a")
}

// edit hands the terminal to the user's editor.
func (m *model) edit(name, text string, done func(edited string) tea.Cmd) tea.Cmd {
	draft := &editor.Draft{Name: name, Text: text}
	return tea.Exec(draft, func(err error) tea.Msg {
		if err != nil {
			return then(func() tea.Cmd { return tea.Batch(m.flash("Cannot edit: "+err.Error()), m.arm(newDelay)) })
		}
		return then(func() tea.Cmd { return done(draft.Text) })
	})
}

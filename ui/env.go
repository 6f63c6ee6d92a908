package ui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"rein/agent"
	"rein/ui/editor"
)

const quitDelay = 10 * time.Millisecond

// env is what panes, dialogs and slash commands share: the agent and the host, what they draw from, and the ways
// to open a dialog, to tell the user something and to do slow work.
type env struct {
	Options
	*display
	ctx        context.Context
	focus      focus
	chat       *chat
	footer     *footer
	drops      drops
	protection *Protection // nil until it is known
	// handBack puts messages in the composer, before what is written there.
	handBack func([]agent.Prompt)

	blurred, mouseOff, quitting bool
	lastWork                    chan struct{} // closed when the newest work of inOrder is done
}

// then is the message of a command that has finished: it runs in Update, and may start the next.
type then func() tea.Cmd

// after runs a function in Update once some time has passed.
func after(wait time.Duration, next then) tea.Cmd {
	return tea.Tick(wait, func(time.Time) tea.Msg { return next })
}

// inOrder runs work outside Update, after all that was handed to it before: a prompt typed after /new
// must not overtake it. What the work returns, if anything, runs in Update again.
func (e *env) inOrder(work func() then) tea.Cmd {
	previous, done := e.lastWork, make(chan struct{})
	e.lastWork = done
	return func() tea.Msg {
		defer close(done)
		if previous != nil {
			<-previous
		}
		if next := work(); next != nil {
			return next
		}
		return nil
	}
}

// told ends some work with a notice in the chat.
func (e *env) told(text string) then {
	return func() tea.Cmd { e.chat.tell(text); return nil }
}

// failed ends some work with a warning in the chat, if there is an error.
func (e *env) failed(what string, err error) then {
	if err == nil {
		return nil
	}
	return func() tea.Cmd { e.chat.cannot(what, err); return nil }
}

// reported ends some work with a warning if there is an error, and else with a notice.
func (e *env) reported(what string, err error, done string) then {
	if err != nil {
		return e.failed(what, err)
	}
	return e.told(done)
}

// notify calls the user back to a terminal that has lost the focus: by OSC 9, and the bell where that is unknown.
func (e *env) notify(text string) tea.Cmd {
	if !e.blurred {
		return nil
	}
	return tea.Raw(ansi.Notify(text) + "\a")
}

// edit hands the terminal to the user's editor. A question that has the keyboard afterwards counts as new.
func (e *env) edit(name, text string, done func(edited string) tea.Cmd) tea.Cmd {
	draft := &editor.Draft{Name: name, Text: text}
	return tea.Exec(draft, func(err error) tea.Msg {
		return then(func() tea.Cmd {
			e.focus.guard.appeared()
			if err != nil {
				return tea.Batch(e.footer.flash("Cannot edit: "+err.Error()), e.focus.rearm())
			}
			return tea.Batch(done(draft.Text), e.focus.rearm())
		})
	})
}

// quit drops all input for a moment before it ends the program. If Bubble Tea stops with keys that it has read
// but not yet delivered, it waits half a second for someone to take them.
func (e *env) quit() tea.Cmd {
	e.quitting = true
	return tea.Tick(quitDelay, func(time.Time) tea.Msg { return tea.Quit() })
}

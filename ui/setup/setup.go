// Package setup holds the two small screens that may come before the main one: trusting a workspace, and setting up a model.
package setup

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"rein/internal/config"
	"rein/internal/llm"
	"rein/ui/keys"
)

// Outcome is how the set-up ended.
type Outcome int

// The outcomes.
const (
	Quit       Outcome = iota
	Configured         // a model is saved, and in force in the settings
	Demo
)

// Run guides the user to a working model and saves it. It reaches no server until the user picks one.
func Run(ctx context.Context, settings *config.Settings) (Outcome, error) {
	var local []config.Pick
	for _, p := range llm.Presets {
		if p.Local {
			local = append(local, config.Pick{Provider: p.Name})
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w := newWizard(ctx, settings, local)
	err := run(ctx, w)
	return w.outcome, err
}

// A wizard is a stack of pages; Esc goes back to the one below, as it was left.
type wizard struct {
	frame
	ctx      context.Context
	settings *config.Settings
	local    []config.Pick // the servers to look for
	pages    []*page
	outcome  Outcome
}

// finished carries what follows the work of a waiting page.
type finished struct {
	waiting *page
	next    func() tea.Cmd
}

func newWizard(ctx context.Context, settings *config.Settings, local []config.Pick) *wizard {
	w := &wizard{frame: newFrame(), ctx: ctx, settings: settings, local: local}
	w.welcome()
	return w
}

func (w *wizard) top() *page { return w.pages[len(w.pages)-1] }

func (w *wizard) push(p *page) tea.Cmd {
	w.pages = append(w.pages, p)
	return nil
}

func (w *wizard) pop() {
	if cancel := w.top().cancel; cancel != nil {
		cancel()
	}
	w.pages = w.pages[:len(w.pages)-1]
}

// wait shows a page while work runs in the background. The function that work returns runs in Update.
func (w *wizard) wait(title, text string, work func(context.Context) func() tea.Cmd) tea.Cmd {
	ctx, cancel := context.WithCancel(w.ctx)
	waiting := &page{title: title, text: text, cancel: cancel}
	w.push(waiting)
	return func() tea.Msg { return finished{waiting, work(ctx)} }
}

func (w *wizard) end(outcome Outcome) tea.Cmd {
	w.outcome = outcome
	return tea.Quit
}

func (w *wizard) Init() tea.Cmd { return tea.RequestBackgroundColor }

func (w *wizard) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	w.Track(msg)
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		for _, p := range w.pages { // those below too, to which Esc goes back
			p.update(&w.frame, msg)
		}
		return w, nil
	case finished:
		if msg.waiting != w.top() {
			return w, nil
		}
		w.pop()
		return w, msg.next()
	case tea.KeyPressMsg:
		if action(msg) == keys.Escape {
			if len(w.pages) == 1 {
				return w, w.end(Quit)
			}
			w.pop()
			return w, nil
		}
	}
	return w, w.top().update(&w.frame, msg)
}

func (w *wizard) View() tea.View {
	if len(w.pages) == 1 {
		return w.top().view(&w.frame, "quit")
	}
	return w.top().view(&w.frame, "back")
}

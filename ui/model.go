package ui

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/ui/composer"
	"rein/ui/layout"
	"rein/ui/timeline"
)

const longTurn = 10 * time.Second

// model is the root. It makes the panes and routes to them: events here, keys in keyboard.go,
// the mouse in mouse.go, and room in frame.go.
type model struct {
	*env
	header   *header
	steps    *steps
	activity *activity
	composer *composerPane // nil in a replay
	waiting  waitingPane   // nil unless a review or a question waits
	home     pane          // the composer, or in a replay the chat

	frame  frame
	loaded bool // the first conversation has arrived
}

func newModel(ctx context.Context, options Options) *model {
	d := &display{Screen: layout.NewScreen(), timeline: &timeline.Timeline{}}
	e := &env{Options: options, display: d, ctx: ctx, footer: &footer{display: d}}
	e.chat = newChat(e)
	m := &model{env: e, header: &header{env: e}, steps: newSteps(e), activity: &activity{env: e}}
	if e.replay() {
		m.home, e.focus.current = e.chat, m.steps
		d.timeline.Apply(agent.Event{Kind: agent.Loaded, Past: e.Past})
	} else {
		m.composer = newComposer(e)
		m.home, e.focus.current, e.handBack = m.composer, m.composer, m.composer.putBack
	}
	e.Past = nil
	m.layOut()
	return m
}

func (m *model) Init() tea.Cmd {
	if m.replay() {
		return tea.RequestBackgroundColor
	}
	// The conversation comes before any key, or loading it would close a list that the first keys had opened.
	loaded := m.apply(<-m.Agent.Events())
	return tea.Batch(tea.RequestBackgroundColor, loaded, listen(m.env, 0), m.header.readBranch(), m.header.readProtection(), m.activity.watchJobs())
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if m.quitting {
		return m, nil
	}
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case then:
		cmd = msg()
	case []agent.Event:
		cmd = tea.Batch(m.apply(msg), listen(m.env, len(msg)))
	case tea.KeyPressMsg:
		cmd = m.focus.guard.press(m, msg)
	case tea.PasteMsg:
		cmd = tea.Batch(m.focus.guard.release(m), m.paste(composer.Pasted(msg.Content)))
	case tea.MouseWheelMsg:
		cmd = m.wheel(msg.Mouse())
	case tea.MouseClickMsg:
		cmd = m.click(msg.Mouse())
	case tea.FocusMsg:
		m.blurred, cmd = false, m.header.readBranch()
	case tea.BlurMsg:
		m.blurred = true
	default:
		m.Track(msg)
	}
	if m.layOut(); len(m.chat.unread) > 0 {
		cmd = tea.Batch(cmd, m.chat.readBriefs(m.Content))
	}
	return m, cmd
}

// apply folds events into the timeline, and then lets the panes and the dialogs follow.
func (m *model) apply(events []agent.Event) tea.Cmd {
	var cmds []tea.Cmd
	for _, event := range events {
		began := m.timeline.Since
		m.timeline.Apply(event)
		switch {
		case event.Kind == agent.Loaded:
			cmds = append(cmds, m.reset())
		case event.Kind == agent.Asking:
			cmds = append(cmds, m.await(newReviewPane(m.env, event.Review, m.dismiss)), m.notify("rein is waiting for your review"))
		case event.Kind == agent.Checked && m.review() != nil:
			m.review().showErrors(event.Errors)
		case event.Question != nil:
			cmds = append(cmds, m.await(newQuestionPane(m.composer, event.Question, m.dismiss)), m.notify("rein has a question for you"))
		case event.EndsTurn():
			m.composer.completion.stale = true // the turn may have made or removed files
			cmds = append(cmds, m.header.readBranch())
			if event.Time.Sub(began) >= longTurn {
				cmds = append(cmds, m.notify("rein has finished"))
			}
		}
		if !m.timeline.Asks() {
			m.dismiss()
		}
	}
	for _, open := range slices.Clone(m.focus.dialogs) { // one may close itself
		if f, ok := open.(follower); ok {
			cmds = append(cmds, f.follow(events))
		}
	}
	return tea.Batch(cmds...)
}

// reset starts the panes afresh for the conversation that was just loaded.
func (m *model) reset() tea.Cmd {
	m.chat.reset()
	m.steps.reset()
	if m.focus.current == m.steps {
		m.focus.current = m.composer
	}
	if m.loaded {
		return nil
	}
	m.loaded = true
	if len(m.Instructions) > 0 {
		m.chat.tell("Instructions from " + strings.Join(m.Instructions, ", "))
	}
	var renamed []string // a command of the user's gives way to one of rein's that has its name
	m.Commands, renamed = m.Commands.Yield(commands().Has)
	for _, notice := range renamed {
		m.chat.tell(notice)
	}
	if m.Choose != nil {
		m.composer.input.Insert(m.Prompt)
		return pickConversation(m.env, m.Choose)
	}
	if m.Prompt == "" {
		return nil
	}
	return tea.Batch(send(m.env, agent.Prompt{Text: m.Prompt, Label: m.Prompt}, m.Prompt), m.composer.history.remember(m.Prompt))
}

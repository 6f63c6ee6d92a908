package ui

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/internal/shell"
	"rein/ui/composer"
	"rein/ui/layout"
	"rein/ui/timeline"
)

const (
	flashTime = 4 * time.Second
	quitDelay = 10 * time.Millisecond
	longTurn  = 10 * time.Second
)

// model owns the panes, gives them keys, and does what they ask of the agent.
type model struct {
	Options
	*display
	ctx   context.Context
	frame frame

	focus      pane // under any dialog; see active
	chat       *chat
	steps      *steps
	input      *composer.Input
	recall     composer.Recall
	lastSaved  string // in the history file; recall also holds what was cleared
	completion completion
	question   *question
	pager      *pager
	picker     *picker
	guard      guard

	branch              string
	jobs                []shell.JobInfo
	flashed             string // a passing message
	flashes             int
	quitArmed, quitting bool
	blurred, mouseOff   bool
	loaded              bool // the first conversation has arrived
	woken               chan struct{}
	lastWork            chan struct{} // closed when the newest command of inOrder is done
}

func newModel(ctx context.Context, options Options) *model {
	d := &display{Screen: layout.NewScreen(), timeline: &timeline.Timeline{}, phrases: map[styled]string{}}
	m := &model{Options: options, display: d, ctx: ctx, input: composer.NewInput(), woken: make(chan struct{}, 1)}
	m.chat, m.steps = newChat(d, m.welcome), newSteps(d)
	m.timeline.Inserted = func(index int) { m.steps.Inserted(index) }
	if m.replay() {
		m.focus = stepsPane
		m.timeline.Apply(agent.Event{Kind: agent.Loaded, Past: m.Past})
	}
	m.Past = nil
	return m
}

func (m *model) replay() bool { return m.Agent == nil }

func (m *model) Init() tea.Cmd {
	if m.replay() {
		return tea.RequestBackgroundColor
	}
	return tea.Batch(tea.RequestBackgroundColor, m.listen(0), m.loadHistory(), m.readBranch(), m.watchJobs())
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
		cmd = tea.Batch(m.apply(msg), m.listen(len(msg)))
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	case tea.PasteMsg:
		cmd = tea.Batch(m.release(), m.paste(msg.Content))
	case tea.MouseWheelMsg:
		m.wheel(msg.Mouse())
	case tea.MouseClickMsg:
		cmd = m.click(msg.Mouse())
	case tea.FocusMsg:
		m.blurred, cmd = false, m.readBranch()
	case tea.BlurMsg:
		m.blurred = true
	default:
		if m.Track(msg) {
			m.restyle()
		}
	}
	m.layOut()
	return m, cmd
}

// restyle drops all that was drawn in the old theme.
func (m *model) restyle() {
	clear(m.chat.drawn)
	clear(m.steps.drawn)
	clear(m.phrases)
	if m.question != nil {
		m.question.proposal.SetTheme(m.Theme)
	}
	if m.pager != nil {
		m.pager.refill()
	}
}

func (m *model) apply(events []agent.Event) tea.Cmd {
	var cmds []tea.Cmd
	for _, event := range events {
		began := m.timeline.Since
		m.timeline.Apply(event)
		switch {
		case event.Kind == agent.Loaded:
			cmds = append(cmds, m.reset())
		case event.Kind == agent.Asking:
			cmds = append(cmds, m.ask(event), m.notify("rein is waiting for your review"))
		case event.Kind == agent.Finished && event.Parent == 0:
			cmds = append(cmds, m.readBranch())
			m.completion.stale = true
			if event.Time.Sub(began) >= longTurn {
				cmds = append(cmds, m.notify("rein has finished"))
			}
		}
		if m.question != nil && (m.question.withdrawn() || event.Kind == agent.Loaded) {
			m.dismiss()
		}
	}
	if m.pager != nil && m.pager.live {
		cmds = append(cmds, m.followStep(m.pager))
	}
	return tea.Batch(cmds...)
}

// reset starts the panes afresh for the conversation that was just loaded.
func (m *model) reset() tea.Cmd {
	m.chat, m.steps, m.picker = newChat(m.display, m.welcome), newSteps(m.display), nil // a search points into the old ones
	if m.focus == stepsPane {
		m.focus = composerPane
	}
	if m.loaded {
		return nil
	}
	m.loaded = true
	if len(m.Instructions) > 0 {
		m.timeline.Tell("Instructions from "+strings.Join(m.Instructions, ", "), false)
	}
	if m.Prompt == "" {
		return nil
	}
	return tea.Batch(m.send(agent.Prompt{Text: m.Prompt, Label: m.Prompt}, m.Prompt), m.remember(m.Prompt))
}

// quit drops all input for a moment before it ends the program. If Bubble Tea stops with keys that it has read
// but not yet delivered, it waits half a second for someone to take them.
func (m *model) quit() tea.Cmd {
	m.quitting = true
	return tea.Tick(quitDelay, func(time.Time) tea.Msg { return tea.Quit() })
}

// flash shows a passing message in the footer.
func (m *model) flash(text string) tea.Cmd {
	m.flashed = oneLine(text)
	m.flashes++
	count := m.flashes
	return after(flashTime, func() tea.Cmd {
		if m.flashes == count {
			m.flashed, m.quitArmed = "", false
		}
		return nil
	})
}

// tell puts a notice in the chat.
func (m *model) tell(text string, warning bool) {
	m.timeline.Tell(text, warning)
	m.chat.End()
}

// cannot tells that something failed.
func (m *model) cannot(what string, err error) { m.tell("Cannot "+what+": "+err.Error(), true) }

func (m *model) readBranch() tea.Cmd {
	if m.replay() {
		return nil
	}
	return func() tea.Msg {
		branch := m.Host.Branch()
		return then(func() tea.Cmd { m.branch = branch; return nil })
	}
}

func (m *model) watchJobs() tea.Cmd {
	return func() tea.Msg {
		select {
		case <-m.ctx.Done():
			return nil
		case <-m.Host.JobsChanged():
		}
		jobs := m.Host.Jobs()
		return then(func() tea.Cmd { m.jobs = jobs; return m.watchJobs() })
	}
}

package ui

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"rein/agent"
	"rein/internal/shell"
	"rein/ui/composer"
	"rein/ui/theme"
	"rein/ui/timeline"
)

const (
	flashTime = 4 * time.Second
	longTurn  = 10 * time.Second
)

// pane is what has the keyboard while no dialog is open.
type pane int

const (
	composerPane pane = iota
	stepsPane
	reviewPane
	chatPane // only in a replay, which has no composer
)

// then is the message of a command that has finished: it runs in Update, and may start the next.
type then func() tea.Cmd

type model struct {
	Options
	ctx      context.Context
	timeline *timeline.Timeline

	theme         *theme.Theme
	dark          bool
	profile       colorprofile.Profile
	width, height int
	areas         areas
	phrases       map[styled]string

	focus      pane
	chat       *chat
	steps      *steps
	input      *composer.Input
	recall     composer.Recall
	completion completion
	question   *question
	pager      *pager
	picker     *picker
	guard      guard

	branch            string
	jobs              []shell.JobInfo
	flashed           string // a passing message
	flashes           int
	quitArmed         bool
	blurred, mouseOff bool
	loaded            bool
	woken             chan struct{}
	lastWork          chan struct{} // closed when the newest command of inOrder is done
}

func newModel(ctx context.Context, options Options) *model {
	m := &model{Options: options, ctx: ctx, timeline: &timeline.Timeline{}, dark: true, profile: colorprofile.TrueColor}
	m.theme, m.input, m.woken = theme.New(m.dark), composer.NewInput(), make(chan struct{}, 1)
	m.chat, m.steps = newChat(m), newSteps(m)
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
	case tea.WindowSizeMsg:
		wasNarrow := m.narrow()
		if m.width, m.height = msg.Width, msg.Height; m.narrow() != wasNarrow {
			clear(m.chat.drawn) // calls are drawn otherwise, and the chat may be as wide as before
		}
	case tea.FocusMsg:
		m.blurred, cmd = false, m.readBranch()
	case tea.BlurMsg:
		m.blurred = true
	case tea.BackgroundColorMsg:
		m.dark = msg.IsDark()
		m.restyle()
	case tea.ColorProfileMsg:
		m.profile = msg.Profile
		m.restyle()
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore {
			theme.UseGraphemes(msg.Value.IsSet() || msg.Value == ansi.ModeReset)
			m.restyle()
		}
	}
	return m, cmd
}

func (m *model) restyle() {
	m.theme = theme.ForProfile(m.dark, m.profile)
	clear(m.chat.drawn)
	clear(m.steps.drawn)
	clear(m.phrases)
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
		if m.question != nil && (m.question.step.Phase == timeline.Ended || event.Kind == agent.Loaded) {
			m.dismiss()
		}
	}
	if m.pager != nil && m.pager.live {
		cmds = append(cmds, m.fillStep(m.pager))
	}
	return tea.Batch(cmds...)
}

// reset starts the panes afresh for the conversation that was just loaded.
func (m *model) reset() tea.Cmd {
	m.chat, m.steps, m.picker = newChat(m), newSteps(m), nil // a search points into the old ones
	if m.focus == stepsPane {
		m.focus = composerPane
	}
	if m.loaded {
		return nil
	}
	if m.loaded = true; len(m.Instructions) > 0 {
		m.timeline.Tell("Instructions from "+strings.Join(m.Instructions, ", "), false)
	}
	if m.Prompt == "" {
		return nil
	}
	return tea.Batch(m.send(agent.Prompt{Text: m.Prompt, Label: m.Prompt}, m.Prompt), m.remember(m.Prompt))
}

// inOrder runs work outside Update, after all that was handed to it before: a prompt typed after /new
// must not overtake it.
func (m *model) inOrder(work func() then) tea.Cmd {
	previous, done := m.lastWork, make(chan struct{})
	m.lastWork = done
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

// after runs a function in Update once some time has passed.
func after(wait time.Duration, next then) tea.Cmd {
	return tea.Tick(wait, func(time.Time) tea.Msg { return next })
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

// told is tell as the end of a command.
func (m *model) told(text string) then {
	return func() tea.Cmd { m.tell(text, false); return nil }
}

// failed is cannot as the end of a command, and nil for no error.
func (m *model) failed(what string, err error) then {
	if err == nil {
		return nil
	}
	return func() tea.Cmd { m.cannot(what, err); return nil }
}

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

package layout

import (
	tea "charm.land/bubbletea/v2"

	"rein/internal/crash"
)

// Traced moves a panic in one of a model's commands into Update. Bubble Tea reports one in Update before Run
// returns, but one in a command only afterwards, when the program may have exited with the cause untold.
type Traced struct{ tea.Model }

type commandPanic struct{ trace error }

// Init starts the model.
func (t Traced) Init() tea.Cmd { return traced(t.Model.Init()) }

// Update hands a message to the model.
func (t Traced) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if failure, ok := msg.(commandPanic); ok {
		panic(failure.trace)
	}
	model, cmd := t.Model.Update(msg)
	return Traced{model}, traced(cmd)
}

func traced(cmd tea.Cmd) tea.Cmd {
	if cmd == nil {
		return nil
	}
	return func() (msg tea.Msg) {
		if err := crash.AsError(func() error { msg = cmd(); return nil }); err != nil {
			return commandPanic{err}
		}
		batch, _ := msg.(tea.BatchMsg)
		for i := range batch {
			batch[i] = traced(batch[i])
		}
		return msg
	}
}

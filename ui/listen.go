package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
)

const (
	// streamPace is the least time between two batches of a turn's events. A frame costs far more than
	// the text in it, and keys are drawn at once whatever the pace.
	streamPace = 40 * time.Millisecond
	// A batch of flood events or more comes faster than anyone reads, and the next waits for the spinner.
	flood    = 8
	spinPace = 100 * time.Millisecond
)

// listen waits for the events that follow a batch of some size. It is also the screen's only clock: while the agent works,
// a wait without events ends in an empty batch, which moves the spinner.
func (m *model) listen(last int) tea.Cmd {
	events, working := m.Agent.Events(), m.line.Busy && m.question == nil
	paced, pace := m.line.Busy, streamPace
	if last >= flood {
		pace = spinPace
	}
	return func() tea.Msg {
		if paced {
			time.Sleep(pace)
		}
		var spin <-chan time.Time
		if working {
			spin = time.After(spinPace - pace + time.Millisecond)
		}
		select {
		case batch, open := <-events:
			if !open {
				return tea.Quit()
			}
			if paced { // that batch was made up before the pause; what came during it is right behind
				select {
				case more := <-events:
					batch = append(batch, more...)
				case <-time.After(time.Millisecond):
				}
			}
			return batch
		case <-spin:
		case <-m.woken:
		}
		return []agent.Event(nil)
	}
}

// wake starts the clock again after a review, during which it stands still.
func (m *model) wake() {
	select {
	case m.woken <- struct{}{}:
	default:
	}
}

package ui

import (
	"slices"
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
	// peekPace is how often a pause looks for a reason to end early. Waking for every token would cost more.
	peekPace = 10 * time.Millisecond
)

// listen waits for the events that follow a batch of some size. It is also the screen's only clock: while
// the agent works, a wait without events ends in an empty batch, which moves the spinner.
func (m *model) listen(last int) tea.Cmd {
	events, busy, asking := m.Agent.Events(), m.line.Busy, m.question != nil
	pace := streamPace
	if !busy {
		pace = 0
	} else if last >= flood {
		pace = spinPace
	}
	return func() tea.Msg {
		var spin <-chan time.Time
		if busy && !asking {
			spin = time.After(spinPace)
		}
		if batch := gather(events, pace); len(batch) > 0 {
			return batch
		}
		select {
		case batch, open := <-events:
			if !open {
				return tea.Quit()
			}
			return batch
		case <-spin:
		case <-m.woken:
		}
		return []agent.Event(nil)
	}
}

// gather collects the events of a pause, which a review or the end of a turn cuts short.
func gather(events <-chan []agent.Event, pause time.Duration) (batch []agent.Event) {
	for end := time.Now().Add(pause); time.Now().Before(end); {
		time.Sleep(min(peekPace, time.Until(end)))
		select {
		case more := <-events:
			if batch = append(batch, more...); slices.ContainsFunc(more, urgent) {
				return batch
			}
		default:
		}
	}
	return batch
}

func urgent(event agent.Event) bool {
	return event.Kind == agent.Asking || event.Kind == agent.Finished && event.Parent == 0
}

// wake starts the clock again after a review, during which it stands still.
func (m *model) wake() {
	select {
	case m.woken <- struct{}{}:
	default:
	}
}

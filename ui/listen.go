package ui

import (
	"slices"
	"time"

	spinners "charm.land/bubbles/v2/spinner"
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

// listen gathers the events that follow a batch of some size. While the agent works it does so for a pause,
// which an urgent event cuts short. It is also the screen's only clock: a wait without events
// ends in an empty batch, which moves the spinner. The clock stands still while a review waits.
func listen(e *env, last int) tea.Cmd {
	events, busy, asking := e.Agent.Events(), e.timeline.Busy, e.timeline.Asks()
	pace, tick := streamPace, spinPace
	if retry := e.timeline.Retry; retry != nil && time.Until(retry.At) > time.Minute {
		tick = time.Second // only a countdown moves, perhaps for hours
	}
	if last >= flood {
		pace = spinPace
	}
	return func() tea.Msg {
		var pause, spin <-chan time.Time
		if busy {
			pause = time.After(pace)
		}
		if busy && !asking {
			spin = time.After(tick)
		}
		var batch []agent.Event
		for {
			select {
			case more, open := <-events:
				if !open {
					return tea.Quit()
				}
				if batch = append(batch, more...); pause == nil || slices.ContainsFunc(more, urgent) {
					return batch
				}
			case <-pause:
				if pause = nil; len(batch) > 0 {
					return batch
				}
			case <-spin:
				return batch
			}
		}
	}
}

func urgent(event agent.Event) bool {
	return event.Kind == agent.Asking || event.Kind == agent.Answered || event.Kind == agent.Questioned || event.EndsTurn()
}

// spinner goes by the time of day, so that all spinners share the one clock of listen.
func spinner() string {
	frames := spinners.MiniDot.Frames
	return frames[time.Now().UnixMilli()/spinPace.Milliseconds()%int64(len(frames))]
}

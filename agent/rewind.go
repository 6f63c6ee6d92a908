package agent

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"rein/agent/history"
)

func (a *Agent) rewindConversation(step, message int) error {
	old := a.current()
	old.mu.Lock()
	err := old.save(Event{Kind: Rewound, Time: time.Now(), Step: step, Prompt: message})
	old.mu.Unlock()
	if err != nil {
		return fmt.Errorf("the conversation cannot be rewound until it can be saved: %w", err)
	}
	contents, err := history.Read[Event](old.file.Path)
	if err == nil {
		err = a.adopt(old.file, contents)
	}
	if err == nil && old.board.State().Planning { // going back never lifts a guard
		a.current().board.SetPlanning(true)
	}
	return err
}

// begins reports whether an event can be the first of its step.
func (e Event) begins() bool { return e.Kind == Replied || e.Kind == Acted }

// withoutRewound applies the rewinds among events. The tokens that they spent stay spent.
func withoutRewound(events []Event) []Event {
	if !slices.ContainsFunc(events, func(event Event) bool { return event.Kind == Rewound }) {
		return events
	}
	var kept []Event
	for _, event := range events {
		if event.Kind == Rewound {
			spent := lastUsage(kept)
			text := fmt.Sprintf("Rewound to before step %d.", event.Step)
			if event.Prompt > 0 {
				kept, text = eventsBeforeMessage(kept, event.Prompt), "Rewound to before your message."
			} else {
				kept = eventsBefore(kept, event.Step)
			}
			if spent != (Usage{}) {
				spent.Context = lastUsage(kept).Context
				kept = append(kept, Event{Kind: Counted, Time: event.Time, Usage: &spent})
			}
			event = Event{Kind: Finished, Time: event.Time, Reason: Interrupted, Text: text}
		}
		kept = append(kept, event)
	}
	return kept
}

func lastUsage(events []Event) Usage {
	for _, event := range slices.Backward(events) {
		if event.Kind == Counted {
			return *event.Usage
		}
	}
	return Usage{}
}

// eventsBefore returns what happened before a step of the main agent. If the step is not the first call of
// its reply, the earlier calls stay, with their results.
func eventsBefore(events []Event, step int) []Event {
	start := slices.IndexFunc(events, func(e Event) bool {
		return e.Parent == 0 && e.begins() && (e.Step == step || slices.Contains(e.Steps, step))
	})
	if start < 0 {
		return events
	}
	reply, calls := &events[start], slices.Index(events[start].Steps, step)
	if calls <= 0 {
		return events[:start]
	}
	reply.Steps, reply.Message.Calls, reply.Message.Native = reply.Steps[:calls], reply.Message.Calls[:calls], nil
	earlier := slices.DeleteFunc(events[start+1:], func(e Event) bool {
		return e.Kind == Compacted || !slices.Contains(reply.Steps, cmp.Or(e.Parent, e.Step)) // a later summary may bear the reply's step
	})
	return events[:start+1+len(earlier)]
}

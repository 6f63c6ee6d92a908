package agent

import (
	"context"
	"fmt"
	"slices"

	"rein/agent/history"
	"rein/approval"
	"rein/internal/parallel"
	"rein/internal/secret"
	"rein/plan"
	"rein/tools"
)

// Open continues the saved conversation with this id, or starts a new one if id is empty.
func (a *Agent) Open(id string) error {
	return a.whileIdle(func() error {
		if id == "" {
			return a.adopt(history.New(a.options.Conversations), history.Contents[Event]{})
		}
		path, err := history.Find(a.options.Conversations, id)
		if err != nil {
			return err
		}
		if old := a.current(); old != nil && old.file.Path == path {
			return nil
		}
		file, contents, err := history.Resume[Event](path)
		if err != nil {
			return err
		}
		return a.adopt(file, contents)
	})
}

// adopt makes the conversation in file the open one.
func (a *Agent) adopt(file *history.File, contents history.Contents[Event]) error {
	c := &conversation{agent: a, file: file, thread: newThread()}
	for _, event := range contents.Records { // rewound events count here: their numbers and tokens are spent
		c.ledger.apply(event)
		c.lastStep.Store(max(c.lastStep.Load(), int64(slices.Max(append(event.Steps, event.Step)))))
	}
	past := pastOf(contents, a.options.Secrets)
	c.usage = lastUsage(past)
	for _, event := range unfinished(past) {
		event.Time = past[len(past)-1].Time
		_ = c.save(event) // the line is kept for the next write, which reports a failure
		past = append(past, event)
	}
	var state plan.State
	for _, event := range past {
		if event.Kind == Planned {
			state = *event.Plan
		}
		if event.Parent == 0 {
			c.thread.apply(event)
		}
	}
	c.board = plan.NewBoard(state, func(state plan.State, step int) {
		c.record(c.thread, Event{Kind: Planned, Step: step, Plan: &state})
	})
	c.tools = append(a.options.Tools(), c.board.Tool(), tools.Ask())

	a.mu.Lock()
	old := a.conversation
	a.conversation = c
	c.started = old != nil && old.file == file && old.started && len(c.thread.prompts) > 0 // a rewind starts nothing anew
	a.outbox.put(Event{Kind: Loaded, Text: file.ID, Past: past})
	a.mu.Unlock()

	a.measureWindow()
	if old == nil || old.file == file {
		return nil
	}
	a.options.Gate.Remove(func(rule approval.Rule) bool { return rule.Source == approval.Conversation })
	return old.close()
}

// ReadConversation returns the events saved at path, without those that a rewind took back.
func ReadConversation(path string, secrets *secret.Keeper) ([]Event, error) {
	contents, err := history.Read[Event](path)
	return pastOf(contents, secrets), err
}

// pastOf masks again, since more may be known to be secret than when the events were saved.
func pastOf(contents history.Contents[Event], secrets *secret.Keeper) []Event {
	past := withoutRewound(contents.Records)
	fillInChoices(past)
	_ = parallel.Each(context.Background(), len(past), func(i int) error { // masking cannot fail
		past[i] = past[i].masked(secrets)
		return nil
	})
	if damaged := contents.Damaged; len(damaged) > 0 {
		text := fmt.Sprintf("The saved conversation is damaged at line %d; lines left out: %d.", damaged[0], len(damaged))
		past = append(past, Event{Kind: Noticed, Text: text, Warning: true})
	}
	return past
}

// fillInChoices adds what a conversation saved by an older rein lacks: a step that had to ask, and then took time, was approved.
func fillInChoices(past []Event) {
	asked := map[int]bool{}
	for _, event := range past {
		switch {
		case event.Kind == Acted:
			asked[event.Step] = event.Action.Verdict == approval.Ask
		case event.Kind == Observed && event.Outcome.Choice == "" && asked[event.Step] && event.Outcome.Elapsed > 0:
			event.Outcome.Choice = Approved
		}
	}
}

// unfinished returns the events that close a turn which a crash left open.
func unfinished(past []Event) (closing []Event) {
	start := len(past)
	for start > 0 && past[start-1].Kind != Finished {
		start--
	}
	began := false
	for _, event := range past[start:] {
		began = began || event.Kind == Prompted || event.Kind == Acted
		steps := event.Steps
		if event.Kind == Acted || event.Kind == Observed {
			steps = []int{event.Step}
		}
		for _, step := range steps {
			closing = slices.DeleteFunc(closing, func(open Event) bool { return open.Step == step })
			if event.Kind != Observed {
				closing = append(closing, Event{
					Kind: Observed, Step: step, Parent: event.Parent, Text: interruptedResult, Outcome: &Outcome{Status: Cancelled},
				})
			}
		}
	}
	if !began {
		return nil
	}
	return append(closing, Event{Kind: Finished, Reason: Interrupted, Text: "This turn did not finish. Send a message to go on."})
}

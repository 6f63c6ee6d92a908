// Package timeline folds the agent's events into what the screen shows: the chat, the steps and the counters.
// Live, resumed and replayed conversations all take this one road.
package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rein/agent"
	"rein/internal/change"
	"rein/plan"
	"rein/tools"
)

// Kind is the kind of a chat entry.
type Kind int

// What the chat holds.
const (
	Prompt  Kind = iota // the user's Text
	Answer              // what Step said
	Call                // Step's action
	Notice              // Text
	Warning             // Text
	Summary             // how Turn ended
	Changed             // the Changes that Step and Later made, or with no Step a background job
	Git                 // Text says what Step committed or checked out
)

// Entry is one part of the chat.
type Entry struct {
	Kind    Kind
	Text    string
	Step    *Step
	Later   []*Step
	Turn    *Turn
	Changes []change.Change

	told time.Time // of a notice that is not from the agent
}

// Turn is how a turn ended and what it took.
type Turn struct {
	Reason  agent.Reason
	Elapsed time.Duration
	Changes []change.Change
	Usage   agent.Usage // of this turn alone
}

// Retry is a failed request that is tried again.
type Retry struct {
	Why string
	At  time.Time
}

// Timeline is a conversation as the screen knows it. The zero value is an empty one.
type Timeline struct {
	ID          string
	Entries     []*Entry
	Steps       []*Step // each sub-agent's steps follow the step that started it
	Highest     int     // of the steps' numbers
	Plan        plan.State
	Usage       agent.Usage
	Queue       []string
	Begun       bool   // the user has said or run something
	LastChanged *Entry // the newest of the kind Changed

	Busy  bool
	Since time.Time // when the turn began
	Retry *Retry
	// Waiting holds the steps that wait for the one open review.
	Waiting  []*Step
	Question *agent.Question // nil unless one waits

	// Inserted, if set, hears of each step that is put in before others.
	Inserted func(index int)

	numbered    map[int]*Step
	open        []*Step         // not ended yet
	usageBefore agent.Usage     // the counter when the last turn ended
	changed     map[string]bool // the paths that this turn's steps changed
	inCommand   bool            // a slash command's prompt has come, and the model has not yet replied
	now         time.Time       // of the event in hand
}

// Apply folds in one event. It trusts that saved events have passed [agent.Event.Whole].
func (t *Timeline) Apply(event agent.Event) {
	if t.now = event.Time; t.Retry != nil && (event.Time.After(t.Retry.At) || event.Kind == agent.Finished) {
		t.Retry = nil
	}
	switch event.Kind {
	case agent.Loaded:
		*t = Timeline{ID: event.Text, Inserted: t.Inserted}
		for _, past := range event.Past {
			t.Apply(past)
		}
		t.settle()
	case agent.Started:
		t.Busy, t.Since, t.usageBefore = true, event.Time, t.Usage
	case agent.Prompted:
		if t.Since.IsZero() {
			t.Since = event.Time
		}
		if event.Parent == 0 {
			t.Begun, t.inCommand = true, strings.HasPrefix(event.Typed, "/")
			t.add(Entry{Kind: Prompt, Text: cmp.Or(event.Typed, event.Text)})
		}
	case agent.Retrying:
		t.retry(event)
	case agent.Thinking, agent.Saying, agent.Calling, agent.Replied:
		t.inCommand = false
		t.reply(event)
	case agent.Acted, agent.Asking, agent.Answered, agent.Printing, agent.Observed:
		t.act(event)
	case agent.Questioned:
		t.Question = event.Question
		if step := t.numbered[event.Step]; step != nil && t.Question != nil {
			step.Phase = Asking
		} else if step != nil {
			step.Phase, step.Began = Running, event.Time
		}
	case agent.Planned:
		if event.Parent == 0 {
			t.Plan = *event.Plan
		}
	case agent.Counted:
		t.Usage = *event.Usage
	case agent.Queued:
		t.Queue = event.Queue
	case agent.Noticed:
		t.add(notice(event.Text, event.Warning))
	case agent.Finished:
		if event.Parent == 0 {
			t.inCommand = false
			t.finish(event)
		}
	}
}

// Tell adds a notice of the screen's own to the chat.
func (t *Timeline) Tell(text string, warning bool) {
	entry := notice(text, warning)
	entry.told = time.Now()
	t.Entries = append(t.Entries, &entry)
}

func notice(text string, warning bool) Entry {
	if warning {
		return Entry{Kind: Warning, Text: text}
	}
	return Entry{Kind: Notice, Text: text}
}

// Asks reports whether a review or a question waits for the user.
func (t *Timeline) Asks() bool { return len(t.Waiting) > 0 || t.Question != nil }

// Current returns the step that waits for the user, or else the newest that runs, or nil. Later calls of its reply
// may follow it in Steps.
func (t *Timeline) Current() *Step {
	if len(t.Waiting) > 0 {
		return t.Waiting[0]
	}
	for _, step := range slices.Backward(t.open) {
		if step.Phase != Pending {
			return step
		}
	}
	return nil
}

// Open returns the steps that have not ended, oldest first.
func (t *Timeline) Open() []*Step { return t.open }

// add puts an entry in the order of time. Events arrive late, in batches, so one may belong above a notice that Tell has added.
func (t *Timeline) add(entry Entry) *Entry {
	at := len(t.Entries)
	for at > 0 && !t.now.IsZero() && t.Entries[at-1].told.After(t.now) {
		at--
	}
	t.Entries = slices.Insert(t.Entries, at, &entry)
	return &entry
}

func (t *Timeline) retry(event agent.Event) {
	if step := t.numbered[event.Step]; step != nil {
		step.rewrite("", "")
		step.Action.Tool, step.Received, step.Remarks = "", 0, false
	}
	t.Retry = &Retry{Why: event.Text, At: event.Time.Add(event.Wait).Round(0)} // by the wall clock, as the wait itself
}

func (t *Timeline) reply(event agent.Event) {
	step := t.step(event.Step, event)
	switch event.Kind {
	case agent.Thinking:
		step.reasoning.WriteString(event.Text)
	case agent.Saying:
		step.said.WriteString(event.Text)
	case agent.Calling:
		step.Action.Tool, step.Received = event.Text, event.Size
	case agent.Replied:
		step.rewrite(event.Message.Thought, event.Message.Text)
		if len(event.Steps) == 0 {
			step.Action = agent.Action{}
			t.end(step, agent.Outcome{Status: agent.Succeeded})
		}
		for i, call := range event.Message.Calls {
			called := t.step(event.Steps[i], event)
			called.Phase, called.Lead, called.Action = Pending, step, agent.Action{Tool: call.Name, Args: call.Args}
		}
	}
	step.Remarks = step.onlyRemarks()
	if !step.inChat && step.Parent == nil && strings.TrimSpace(step.Said()) != "" {
		step.inChat = true
		t.add(Entry{Kind: Answer, Step: step})
	}
}

func (t *Timeline) act(event agent.Event) {
	step := t.step(event.Step, event)
	switch event.Kind {
	case agent.Acted:
		if step.Parent == nil {
			t.listCall(step)
		}
		step.Phase, step.Action, step.Began = Running, *event.Action, event.Time
		step.Attached = t.inCommand
		step.Output = "" // of its rehearsal, if it now runs for real
		t.Begun = true
	case agent.Asking:
		t.Waiting = []*Step{step}
		for _, number := range event.Steps {
			t.Waiting = append(t.Waiting, t.step(number, event))
		}
		for _, waiting := range t.Waiting {
			waiting.Phase = Asking
		}
	case agent.Answered:
		for _, waiting := range t.Waiting {
			waiting.Phase, waiting.Began, waiting.Outcome.Choice = Running, event.Time, event.Choice
		}
		t.Waiting = nil
	case agent.Printing:
		step.print(event.Text)
	case agent.Observed:
		step.Output, step.Changes, step.Answered = event.Text, event.Changes, tools.Answered(step.Action.Tool, event.Text)
		t.landed(step, event.Changes)
		if moves := event.Outcome.Git; moves != "" && !step.Action.ByUser {
			t.add(Entry{Kind: Git, Step: step, Text: moves})
		}
		t.end(step, *event.Outcome)
		for _, child := range slices.Clone(t.open) {
			if child.Parent == step {
				t.end(child, agent.Outcome{Status: agent.Cancelled})
			}
		}
	}
}

// listCall puts a call in the chat, after those that the model made before it: calls that run side by side
// start in any order.
func (t *Timeline) listCall(step *Step) {
	for _, open := range t.open {
		earlierInReply := open.Lead != nil && open.Lead == step.Lead && open.Number < step.Number
		if !open.listed && (open == step || earlierInReply) {
			open.listed = true
			t.add(Entry{Kind: Call, Step: open})
		}
	}
}

// Latest returns the newest step of the sub-agent that a step started, or nil.
func (t *Timeline) Latest(parent *Step) (latest *Step) {
	for _, step := range t.Steps[parent.Index+1:] {
		if step.Parent != parent {
			break
		}
		latest = step
	}
	return latest
}

// step finds a step, or makes it.
func (t *Timeline) step(number int, event agent.Event) *Step {
	if step := t.numbered[number]; step != nil {
		return step
	}
	if t.numbered == nil {
		t.numbered = map[int]*Step{}
	}
	step := &Step{Number: number, Index: len(t.Steps), Began: event.Time}
	if event.Parent != 0 {
		step.Parent = t.numbered[event.Parent]
	}
	if step.Parent != nil {
		step.Index = cmp.Or(t.Latest(step.Parent), step.Parent).Index + 1
	}
	t.numbered[number], t.open, t.Highest = step, append(t.open, step), max(t.Highest, number)
	t.Steps = slices.Insert(t.Steps, step.Index, step)
	for _, later := range t.Steps[step.Index+1:] {
		later.Index++
	}
	if step.Index < len(t.Steps)-1 && t.Inserted != nil {
		t.Inserted(step.Index)
	}
	return step
}

func (t *Timeline) end(step *Step, outcome agent.Outcome) {
	step.Phase, step.Outcome = Ended, outcome
	if slices.Contains(t.Waiting, step) { // the review is withdrawn
		t.Waiting = nil
	}
	t.open = slices.DeleteFunc(t.open, func(open *Step) bool { return open == step })
}

// settle marks whatever did not end as interrupted.
func (t *Timeline) settle() {
	for _, step := range t.open {
		step.Phase, step.Outcome = Ended, agent.Outcome{Status: agent.Cancelled}
	}
	t.changed = nil
	t.open, t.Waiting, t.Busy, t.Since, t.usageBefore = nil, nil, false, time.Time{}, t.Usage
}

func (t *Timeline) finish(event agent.Event) {
	t.landed(nil, slices.DeleteFunc(slices.Clone(event.Changes), func(c change.Change) bool { return t.changed[c.Path] }))
	turn := &Turn{Reason: event.Reason, Changes: event.Changes, Usage: t.Usage}
	turn.Usage.Input -= t.usageBefore.Input
	turn.Usage.Output -= t.usageBefore.Output
	turn.Usage.Cost -= t.usageBefore.Cost
	if !t.Since.IsZero() {
		turn.Elapsed = event.Time.Sub(t.Since)
	}
	if turn.Reason != agent.Completed || len(turn.Changes) > 0 || turn.Usage.Input > 0 {
		t.add(Entry{Kind: Summary, Text: event.Text, Turn: turn})
	}
	t.settle()
}

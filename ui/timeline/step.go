package timeline

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"rein/agent"
	"rein/internal/change"
	"rein/internal/safetext"
	"rein/tools"
)

// liveOutput is how much of a running command's output is kept, from its end.
const liveOutput = 32 << 10

// Phase is how far a step has come.
type Phase int

// The phases, in order.
const (
	Streaming Phase = iota // the model is writing it
	Pending                // it waits for the calls before it
	Running
	Asking
	Ended
)

// Step is a call, or an answer, with the thought before it and the observation after it.
type Step struct {
	Number int
	Index  int   // in Timeline.Steps
	Parent *Step // the step that started this sub-agent
	Lead   *Step // the first step of the same reply, which holds the thought

	Phase    Phase
	Began    time.Time
	Received int // bytes of the call so far
	Action   agent.Action
	Attached bool // a slash command, such as /review, ran it for the model to read
	Answered bool // it was a question, and the outcome's summary is the user's answer
	Output   string
	Outcome  agent.Outcome
	Changes  []change.Change
	// Rewrites counts the times that Said was replaced rather than continued.
	Rewrites int
	// Remarks says that all the model wrote before its call is a sentence or two, which a list of steps has room for.
	Remarks bool

	reasoning, said strings.Builder
	inChat, listed  bool // what it said, and its call, have their entries
	gist            string
	gistOf          agent.Action
}

// Said returns the text that the model wrote for the user.
func (s *Step) Said() string { return s.said.String() }

// Reasoning returns the text that the model wrote for itself.
func (s *Step) Reasoning() string { return s.reasoning.String() }

// IsCall tells a call from an answer.
func (s *Step) IsCall() bool { return s.Action.Tool != "" }

// Thought returns the reasoning and, before a call, what was said.
func (s *Step) Thought() string {
	return agent.Thought(s.Reasoning(), s.Said(), s.IsCall())
}

func (s *Step) onlyRemarks() bool {
	const most = 240 // bytes
	return s.IsCall() && s.Reasoning() == "" && len(s.Said()) <= most && !strings.Contains(strings.TrimSpace(s.Said()), "\n")
}

// Reason returns the shortest account that the model gave of why it makes this call.
func (s *Step) Reason() string {
	lead := cmp.Or(s.Lead, s)
	return cmp.Or(strings.TrimSpace(lead.Said()), strings.TrimSpace(lead.Reasoning()))
}

// Printed returns a command's output, without how it ended and the notes for the model that follow that.
func (s *Step) Printed() string {
	if output, _ := tools.CutAtSummary(s.Output, s.Outcome.Summary); output != tools.NoOutput {
		return output
	}
	return ""
}

// Source returns the whole step as plain text.
func (s *Step) Source() string {
	var text strings.Builder
	part := func(label, body string) {
		if body != "" {
			fmt.Fprintf(&text, "%s: %s\n", label, strings.TrimSuffix(body, "\n"))
		}
	}
	part("Thought", s.Thought())
	if s.IsCall() {
		part("Action", s.Action.Tool+" "+s.Action.Args)
	} else {
		part("Answer", s.Said())
	}
	part("Observation", s.Output)
	return text.String()
}

func (s *Step) rewrite(reasoning, said string) {
	if reasoning != s.Reasoning() {
		s.reasoning.Reset()
		s.reasoning.WriteString(reasoning)
	}
	if said != s.Said() {
		s.Rewrites++
		s.said.Reset()
		s.said.WriteString(said)
	}
}

func (s *Step) print(text string) {
	s.Output = safetext.Tail(s.Output+text, liveOutput)
}

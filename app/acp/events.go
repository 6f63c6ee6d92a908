package acp

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"rein/agent"
	"rein/app/transcript"
	"rein/plan"
)

// show turns an event of a running turn into updates and questions.
func (s *session) show(ctx context.Context, event agent.Event) {
	switch event.Kind {
	case agent.Thinking, agent.Saying:
		if event.Parent == 0 { // a sub-agent's report is the result of its step
			s.streamed[event.Kind] = true
			s.say(event.Kind, event.Text)
		}
	case agent.Retrying:
		if event.Parent == 0 {
			clear(s.streamed)
		}
		s.tell(transcript.Retry(event))
	case agent.Printing:
		s.showOutput(event)
	case agent.Asking:
		s.review(s.newQuestion(ctx, append(slices.Clone(event.Steps), event.Step)), event)
	case agent.Answered:
		if event.Choice == agent.Approved {
			s.send(sdk.UpdateToolCall(callID(event.Step), sdk.WithUpdateStatus(sdk.ToolCallStatusInProgress)))
		}
	case agent.Questioned:
		if event.Step == 0 { // it may outlast the turn, and no review opens until it is answered
			ctx = s.life
		}
		if s.withdraw(); event.Question != nil {
			go s.inquire(s.newQuestion(ctx, nil), event)
		}
	default:
		s.showSaved(event)
	}
}

// showPast also shows what the editor itself adds to a running turn: the user's message, and how the turn ended.
func (s *session) showPast(event agent.Event) {
	switch {
	case event.Kind == agent.Prompted && event.Parent == 0:
		s.send(sdk.UpdateUserMessageText(cmp.Or(event.Typed, event.Text)))
	case event.EndsTurn():
		s.tell(event.Text)
	default:
		s.showSaved(event)
	}
}

func (s *session) showSaved(event agent.Event) {
	switch event.Kind {
	case agent.Replied:
		if event.Parent == 0 {
			s.sayUnstreamed(agent.Thinking, event.Message.Thought)
			s.sayUnstreamed(agent.Saying, event.Message.Text)
		}
	case agent.Acted:
		s.showAction(event)
	case agent.Observed:
		if slices.Contains(s.asked, event.Step) {
			s.withdraw()
		}
		s.showOutcome(event)
	case agent.Planned:
		s.tellMode()
		s.showChecklist(*event.Plan)
	case agent.Counted:
		s.showUsage(*event.Usage)
	case agent.Noticed:
		s.tell(event.Text)
	default:
	}
}

func (s *session) say(kind agent.Kind, text string) {
	if kind == agent.Thinking {
		s.send(sdk.UpdateAgentThoughtText(text))
	} else {
		s.send(sdk.UpdateAgentMessageText(text))
	}
}

// sayUnstreamed sends a part of a whole reply, unless it came in pieces.
func (s *session) sayUnstreamed(kind agent.Kind, text string) {
	if !s.streamed[kind] && text != "" {
		s.say(kind, text)
	}
	delete(s.streamed, kind)
}

// tell shows words of rein's own, if there are any, as a quotation that sets them apart from the model's.
func (s *session) tell(text string) {
	if text != "" {
		s.say(agent.Saying, "\n\n"+quoted(s.app.Secrets().Mask(text))+"\n\n")
	}
}

func (s *session) showChecklist(state plan.State) {
	list := plan.Format(state.Steps)
	if list == s.checklist {
		return
	}
	s.checklist = list
	entries := make([]sdk.PlanEntry, len(state.Steps))
	current := state.Next()
	for i, step := range state.Steps {
		entries[i] = sdk.PlanEntry{Content: step.Text, Priority: sdk.PlanEntryPriorityMedium, Status: sdk.PlanEntryStatusPending}
		if step.Done {
			entries[i].Status = sdk.PlanEntryStatusCompleted
		} else if i == current && !state.Planning {
			entries[i].Status = sdk.PlanEntryStatusInProgress
		}
	}
	s.send(sdk.UpdatePlan(entries...))
}

func (s *session) showUsage(usage agent.Usage) {
	if usage.Window == 0 {
		return
	}
	update := &sdk.SessionUsageUpdate{Used: int64(usage.Context), Size: int64(usage.Window)}
	if usage.Cost > 0 && !usage.Unpriced {
		update.Cost = &sdk.Cost{Amount: usage.Cost, Currency: "USD"}
	}
	s.send(sdk.SessionUpdate{UsageUpdate: update})
}

package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"rein/tools"
)

// What the model is told when the user switches plan mode. The gate enforces it either way.
const (
	OnNote  = "Plan mode is on: nothing can be changed. Investigate, then propose numbered steps with the plan tool."
	OffNote = "Plan mode is off: changes are possible again."
)

// Board holds a conversation's [State]. It is safe for concurrent use.
type Board struct {
	mu      sync.Mutex
	state   State
	changed func(state State, step int)
}

// NewBoard returns a board that reports each change, with the step that made it or zero for the user.
func NewBoard(state State, changed func(state State, step int)) *Board {
	return &Board{state: state, changed: changed}
}

// State returns the current state.
func (b *Board) State() State {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state
}

// SetPlanning switches plan mode.
func (b *Board) SetPlanning(on bool) {
	b.update(0, func(state *State) { state.Planning = on })
}

func (b *Board) update(step int, change func(*State)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.state)
	b.changed(b.state, step)
}

type arguments struct {
	Steps []Step `json:"steps"`
}

// Tool returns the plan tool.
func (b *Board) Tool() tools.Tool {
	const description = "In plan mode, propose steps for approval. Otherwise track longer work: resend all steps, marking those done."
	return tools.Define(tools.PlanTool, description, func(args arguments) (*tools.Action, error) {
		for i := range args.Steps {
			args.Steps[i].Text = tidy(args.Steps[i].Text)
		}
		steps := slices.DeleteFunc(args.Steps, func(step Step) bool { return step.Text == "" })
		if len(steps) == 0 {
			return nil, errors.New("a plan needs at least one step with text")
		}
		if b.State().Planning {
			return b.proposal(steps), nil
		}
		return b.progress(steps), nil
	})
}

func (b *Board) proposal(steps []Step) *tools.Action {
	for i := range steps {
		steps[i].Done = false
	}
	run := func(_ context.Context, grant tools.Grant) (tools.Result, error) {
		approved := Parse(grant.Plan)
		if len(approved) == 0 {
			return tools.Result{}, errors.New("the user dropped every step; plan mode is still on")
		}
		b.update(grant.Step, func(state *State) { *state = State{Steps: approved, Approved: true} })
		verb := "approved the plan"
		if !slices.Equal(approved, steps) {
			verb = "changed the plan, and approved only this"
		}
		text := fmt.Sprintf("The user %s:\n%sPlan mode is off. Do these steps now, and mark each done with the plan tool.", verb, Format(approved))
		return tools.Result{Text: text, Summary: "approved"}, nil
	}
	return &tools.Action{Kind: tools.Proposal, Title: fmt.Sprintf("%d-step plan", len(steps)), Subject: tools.Subject{Plan: Format(steps)}, Run: run}
}

func (b *Board) progress(reported []Step) *tools.Action {
	run := func(_ context.Context, grant tools.Grant) (tools.Result, error) {
		var now State
		b.update(grant.Step, func(state *State) {
			*state = state.report(reported)
			now = *state
		})
		summary := fmt.Sprintf("%d of %d done", now.Done(), len(now.Steps))
		if !slices.Equal(now.Steps, reported) {
			return tools.Result{Text: "Only the user can change an approved plan. It stands as:\n" + Format(now.Steps), Summary: summary}, nil
		}
		return tools.Result{Text: summary, Summary: summary}, nil
	}
	return &tools.Action{Kind: tools.Internal, Title: "progress", Alters: true, Run: run}
}

// report applies the model's account of its progress. While an approved plan is unfinished,
// the model can tick its steps, but cannot reword them or bring back one that the user dropped.
func (s State) report(reported []Step) State {
	find := func(steps []Step, text string) int {
		return slices.IndexFunc(steps, func(step Step) bool { return step.Text == text })
	}
	related := slices.ContainsFunc(reported, func(step Step) bool { return find(s.Steps, step.Text) >= 0 })
	if !s.Approved || !related && s.Done() == len(s.Steps) {
		return State{Planning: s.Planning, Steps: reported}
	}
	steps := slices.Clone(s.Steps)
	for i, step := range steps {
		sameLength := len(reported) == len(steps)
		if sameLength && (reported[i].Text == step.Text || find(reported, step.Text) < 0 && find(steps, reported[i].Text) < 0) {
			steps[i].Done = reported[i].Done // in its place, perhaps reworded
		} else if at := find(reported, step.Text); at >= 0 {
			steps[i].Done = reported[at].Done
		}
	}
	s.Steps = steps
	return s
}

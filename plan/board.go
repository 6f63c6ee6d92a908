package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	Summary string `json:"summary,omitempty"`
	Steps   []Step `json:"steps"`
}

const maxSteps = 200

// Tool returns the plan tool.
func (b *Board) Tool() tools.Tool {
	const description = "In plan mode, propose steps for approval, with the design in summary. Else track longer work: resend all steps, marking those done."
	return tools.Define(tools.PlanTool, description, func(args arguments) (*tools.Action, error) {
		for i := range args.Steps {
			args.Steps[i].Text = tidy(args.Steps[i].Text)
		}
		steps := slices.DeleteFunc(args.Steps, func(step Step) bool { return step.Text == "" })
		if len(steps) == 0 {
			return nil, errors.New("a plan needs at least one step with text")
		}
		if len(steps) > maxSteps {
			return nil, fmt.Errorf("a plan can have %d steps at most: join some", maxSteps)
		}
		sent := State{Summary: strings.TrimSpace(args.Summary), Steps: steps}
		if b.State().Planning {
			return b.proposal(sent), nil
		}
		return b.progress(sent), nil
	})
}

func (b *Board) proposal(proposed State) *tools.Action {
	for i := range proposed.Steps {
		proposed.Steps[i].Done = false
	}
	run := func(_ context.Context, grant tools.Grant) (tools.Result, error) {
		approved := Parse(grant.Plan)
		if len(approved.Steps) == 0 {
			return tools.Result{}, errors.New("the user dropped every step; plan mode is still on")
		}
		approved.Approved = true
		b.update(grant.Step, func(state *State) { *state = approved })
		verb := "approved the plan"
		if approved.Text() != Parse(proposed.Text()).Text() {
			verb = "changed the plan, and approved only this"
		}
		text := fmt.Sprintf("The user %s:\n%sPlan mode is off. Do these steps now, and mark each done with the plan tool.", verb, approved.Text())
		return tools.Result{Text: text, Summary: "approved"}, nil
	}
	title := fmt.Sprintf("%d-step plan", len(proposed.Steps))
	return &tools.Action{Kind: tools.Proposal, Title: title, Subject: tools.Subject{Plan: proposed.Text()}, Run: run}
}

func (b *Board) progress(reported State) *tools.Action {
	run := func(_ context.Context, grant tools.Grant) (tools.Result, error) {
		var now State
		b.update(grant.Step, func(state *State) {
			*state = state.report(reported)
			now = *state
		})
		summary := fmt.Sprintf("%d of %d done", now.Done(), len(now.Steps))
		if !slices.Equal(now.Steps, reported.Steps) {
			const stands = "Only the user can change an approved plan. To tick a step, send it in these words. It stands as:\n"
			return tools.Result{Text: stands + Format(now.Steps), Summary: summary}, nil
		}
		return tools.Result{Text: summary, Summary: summary}, nil
	}
	return &tools.Action{Kind: tools.Internal, Title: "progress", Alters: true, Run: run}
}

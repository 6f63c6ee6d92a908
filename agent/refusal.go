package agent

import (
	"context"
	"fmt"

	"rein/approval"
	"rein/plan"
	"rein/tools"
)

// refusal is why an action did not run.
type refusal struct {
	status Status
	text   string
}

func (r refusal) Error() string { return r.text }

// refuse returns why an action with this verdict can go no further, or nil.
func (s *step) refuse(ctx context.Context, action *tools.Action, verdict approval.Verdict) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case verdict.Effect == approval.Deny:
		return refusal{Denied, "Denied: " + s.explainDenial(ctx, action, verdict)}
	case verdict.Effect == approval.Allow || !s.agent.options.Unattended:
		return nil
	case action.Kind == tools.Proposal:
		s.turn.proposed.Store(true)
		s.emit(Event{Kind: Planned, Step: s.number, Plan: &plan.State{Planning: true, Steps: plan.Parse(action.Plan)}})
		return refusal{Unasked, "The plan was shown to the user, and is not approved yet."}
	default:
		s.turn.refused.Store(true)
		s.notice(fmt.Sprintf("Refused %s %s: %s. %s", s.call.Name, action.Title, verdict.Reason, verdict.Remedy()), true)
		const text = "Not run: this needs the user's approval (%s), and nobody is there to give it. Go on without it."
		return refusal{Unasked, fmt.Sprintf(text, verdict.Reason)}
	}
}

// explainDenial points to a plan only if an approved one would lift the denial.
func (s *step) explainDenial(ctx context.Context, action *tools.Action, verdict approval.Verdict) string {
	if s.conversation.board.State().Planning {
		afterPlan := s.agent.options.Gate.Judge(ctx, action, false)
		if afterPlan.Effect != approval.Deny {
			return verdict.Reason + ". Until a plan is approved, keep to the reading tools and plain read-only commands."
		}
		verdict = afterPlan
	}
	return verdict.Reason + ". Do not try to get around this."
}

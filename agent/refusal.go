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
	status  Status
	text    string
	comment string // the user's reason
}

func (r refusal) Error() string { return r.text }

// passable reports whether an action with this verdict is allowed, or the user can be asked.
func (s *step) passable(verdict approval.Verdict) bool {
	return verdict.Effect == approval.Allow || verdict.Rehearse || verdict.Effect == approval.Ask && !s.agent.options.Unattended
}

// refuse returns why an action with this verdict can go no further, or nil.
func (s *step) refuse(ctx context.Context, action *tools.Action, verdict approval.Verdict) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case s.passable(verdict):
		return nil
	case verdict.Effect == approval.Deny:
		return refusal{status: Denied, text: "Denied: " + s.explainDenial(ctx, action, verdict)}
	case action.Kind == tools.Proposal:
		s.turn.proposed.Store(true)
		proposed := plan.Parse(action.Plan)
		proposed.Planning = true
		s.emit(Event{Kind: Planned, Step: s.number, Plan: &proposed})
		return refusal{status: Unasked, text: "The plan was shown to the user, and is not approved yet."}
	default:
		s.turn.refused.Store(true)
		s.notice(fmt.Sprintf("Refused %s %s: %s. %s", s.call.Name, action.Title, verdict.Reason, verdict.Remedy()), true)
		const text = "Not run: this needs the user's approval (%s), and nobody is there to give it. Go on without it."
		return refusal{status: Unasked, text: fmt.Sprintf(text, verdict.Reason)}
	}
}

// explainDenial points to a plan only if an approved one would lift the denial.
func (s *step) explainDenial(ctx context.Context, action *tools.Action, verdict approval.Verdict) string {
	if s.restriction() == approval.InPlanMode {
		afterPlan := s.agent.options.Gate.Judge(ctx, action, approval.Unrestricted)
		if afterPlan.Effect != approval.Deny {
			return verdict.Reason + ". Until a plan is approved, keep to " + s.planModeAllows() + "."
		}
		verdict = afterPlan
	}
	return verdict.Reason + ". Do not try to get around this."
}

func (l *loop) planModeAllows() string {
	if l.rehearses() {
		return "the reading tools, and to commands such as tests that need nothing outside the repository"
	}
	return "the reading tools and plain read-only commands"
}

// stopLaterCalls notes an ending after which the rest of the reply must not go on as if all were well:
// a commit must not follow the edit that was to go into it. A command that ran and failed stops nothing.
func (s *step) stopLaterCalls(status Status) {
	var why string
	switch {
	case status == Rejected:
		why = "the user rejected"
	case status == Denied || status == Unasked:
		why = "the gate refused"
	case status == Failed && !s.ran && !s.concurrent():
		why = "an error stopped"
	default:
		return
	}
	why = fmt.Sprintf("%s an earlier call of this reply (%s)", why, s.call.Name)
	s.stops.Store(&why)
}

// heldBack refuses an action that could change something, if an earlier call of its reply was refused or came to nothing.
func (s *step) heldBack(ctx context.Context, action *tools.Action) error {
	if action.Kind == tools.Read || action.Kind == tools.Fetch || action.Kind == tools.Proposal || action.Kind == tools.Internal && !action.Alters {
		return nil
	}
	for _, earlier := range s.earlier {
		_ = s.wait(func() error { <-earlier.decided; return nil }) // one that runs beside this may still be under review
		why := earlier.stops.Load()
		if why == nil {
			continue
		}
		if action.Kind == tools.Run && s.agent.options.Gate.Judge(ctx, action, approval.InPlanMode).Effect != approval.Deny {
			return nil // plan mode would let it run, so it only reads
		}
		return refusal{status: Skipped, text: "Not run, because " + *why + ". Read that result, and send this again only if it still makes sense."}
	}
	return nil
}

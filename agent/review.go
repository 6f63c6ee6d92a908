package agent

import (
	"cmp"
	"context"

	"golang.org/x/sync/semaphore"

	"rein/approval"
	"rein/tools"
)

// permit returns the grant for an action, asking the user if the gate says so. A verdict does not
// outlast a wait, because the mode, the rules, plan mode and the action itself may change meanwhile.
func (s *step) permit(ctx context.Context, action *tools.Action, verdict approval.Verdict) (tools.Grant, error) {
	if verdict.Effect == approval.Ask {
		waited, err := s.acquire(ctx, s.agent.reviewing)
		if err != nil {
			return tools.Grant{}, err
		}
		defer s.agent.reviewing.Release(1)
		if waited {
			verdict = s.judge(ctx, action)
		}
	}
	if verdict.Effect != approval.Ask || s.agent.options.Unattended {
		return tools.Grant{Subject: action.Subject, Confine: verdict.Confine}, s.refuse(ctx, action, verdict)
	}

	decision, err := s.ask(ctx, action, verdict)
	if err != nil {
		return tools.Grant{}, err
	}
	if action.Changed != nil { // it has run already
		decision.Command = action.Command
	}
	edited := userEdit(action.Subject, decision.Subject) != ""
	if edited && action.Kind == tools.Run {
		action.SetCommand(decision.Command)
	} else if edited {
		s.call.Args = decision.Arguments
	}
	if verdict = s.judge(ctx, action); edited {
		s.announce(action, verdict)
	}
	if verdict.Effect == approval.Deny {
		return tools.Grant{}, s.refuse(ctx, action, verdict)
	}
	s.keep(decision)
	return tools.Grant{Subject: decision.Subject}, nil
}

// userEdit returns the command or the arguments that the user put in place of the model's, if they did.
// For files and plans, the result itself says what was kept.
func userEdit(proposed, accepted tools.Subject) string {
	switch {
	case accepted.Command != proposed.Command:
		return cmp.Or(accepted.Command, "(nothing)")
	case accepted.Arguments != proposed.Arguments:
		return cmp.Or(accepted.Arguments, "(nothing)")
	}
	return ""
}

// acquire takes a lock that another loop may hold while the user decides.
func (l *loop) acquire(ctx context.Context, lock *semaphore.Weighted) (waited bool, err error) {
	if lock.TryAcquire(1) {
		return false, nil
	}
	return true, l.wait(func() error { return lock.Acquire(ctx, 1) })
}

// ask waits for the user. Anything but acceptance is an error.
func (s *step) ask(ctx context.Context, action *tools.Action, verdict approval.Verdict) (Decision, error) {
	answer := make(chan Decision, 1)
	review := &Review{
		Kind: action.Kind, Title: action.Title, Subject: action.Subject,
		Background: action.Background, Verdict: verdict, Answer: answer,
	}
	if s.sub != nil {
		review.Asker = s.sub.task
	}
	if s.check != nil {
		review.Revise = s.check.Revise
	}
	var scanned <-chan struct{}
	if action.Changed == nil { // undo covers all that a rehearsal lands
		scanned = s.agent.options.Checkpoints.ScanDone()
		s.tellUndoLimits(action.Kind)
	}
	s.show(Event{Kind: Asking, Step: s.number, Steps: s.joined, Review: review})
	defer s.notifyWaiting(ctx, "permission_prompt", "rein needs your approval: "+s.call.Name+" "+action.Title)()
	defer s.watchErrors()()

	var decision Decision
	err := s.wait(func() error {
		for {
			select {
			case <-scanned: // in a large workspace, only now
				s.tellUndoLimits(action.Kind)
				scanned = nil
			case decision = <-answer:
				return ctx.Err()
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	})
	if err != nil {
		return decision, err
	}
	if s.choice = Approved; !decision.Accept {
		s.choice, err = Declined, rejection(action.Kind, decision.Comment)
	} else if decision.AcceptEdits {
		s.agent.acceptsEdits.Store(true)
	}
	s.show(Event{Kind: Answered, Step: s.number, Choice: s.choice})
	return decision, err
}

func rejection(kind tools.Kind, comment string) refusal {
	text := "The user rejected this, and nothing was changed."
	if kind == tools.Proposal {
		text = "The user rejected this plan. Plan mode is still on: propose a new one."
	}
	if comment != "" {
		text += " They said: " + comment
	}
	return refusal{status: Rejected, text: text, comment: comment}
}

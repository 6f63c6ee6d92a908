package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"rein/approval"
	"rein/internal/change"
	"rein/internal/change/diff"
	"rein/tools"
)

// permit returns the grant for an action, asking the user if the gate says so. A verdict does not
// outlast a wait, because the mode, the rules, plan mode and the action itself may change meanwhile.
func (s *step) permit(ctx context.Context, action *tools.Action, verdict approval.Verdict, draft tools.Draft) (tools.Grant, error) {
	if verdict.Effect == approval.Ask {
		if err := s.queueFor(ctx, s.agent.reviewing, action, &verdict); err != nil {
			return tools.Grant{}, err
		}
		defer s.agent.reviewing.Release(1)
	}
	if verdict.Effect != approval.Ask {
		return tools.Grant{Subject: action.Subject, Confine: verdict.Confine}, s.refuse(ctx, action, verdict)
	}

	decision, err := s.ask(ctx, action, verdict, draft)
	if err != nil {
		return tools.Grant{}, err
	}
	edited := revised(action.Subject, decision.Subject)
	switch {
	case action.Kind == tools.Run:
		action.SetCommand(decision.Command)
	case action.Kind == tools.MCP && edited:
		s.call.Args = decision.Arguments
	default: // the result gives what was written or planned
		edited = false
	}
	if verdict = s.judge(ctx, action); edited {
		s.announce(action, verdict)
	}
	if verdict.Effect == approval.Deny {
		return tools.Grant{}, s.refuse(ctx, action, verdict)
	}
	s.keep(decision.Rules)
	return tools.Grant{Subject: decision.Subject}, nil
}

// queueFor takes a lock that another loop may hold while the user decides, and judges again if it had to wait.
func (s *step) queueFor(ctx context.Context, lock *semaphore.Weighted, action *tools.Action, verdict *approval.Verdict) error {
	if lock.TryAcquire(1) {
		return nil
	}
	if err := s.wait(func() error { return lock.Acquire(ctx, 1) }); err != nil {
		return err
	}
	*verdict = s.judge(ctx, action)
	return nil
}

// ask waits for the user. Anything but acceptance is an error.
func (s *step) ask(ctx context.Context, action *tools.Action, verdict approval.Verdict, draft tools.Draft) (Decision, error) {
	answer := make(chan Decision, 1)
	review := &Review{
		Kind: action.Kind, Title: action.Title, Subject: action.Subject,
		Verdict: verdict, Answer: answer,
	}
	if s.sub != nil {
		review.Asker = s.sub.task
	}
	scanned := s.agent.options.Checkpoints.ScanDone()
	s.tellUndoLimits()
	s.show(Event{Kind: Asking, Step: s.number, Review: review})

	var decision Decision
	err := s.wait(func() error {
		for {
			select {
			case <-scanned: // in a large workspace, only now
				s.tellUndoLimits()
				scanned = nil
			case decision = <-answer:
				return ctx.Err()
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	})
	nothingKept := action.Kind == tools.Write && (len(decision.Files) == 0 || decision.Files[0].New == draft.Before && revised(action.Subject, decision.Subject))
	switch {
	case err != nil:
		return decision, err
	case decision.Accept && !nothingKept:
		return decision, nil
	}
	text := "The user rejected this, and nothing was changed."
	if action.Kind == tools.Proposal {
		text = "The user rejected this plan. Plan mode is still on: propose a new one."
	}
	if decision.Comment != "" {
		text, s.comment = text+" They said: "+decision.Comment, decision.Comment
	}
	return decision, refusal{Rejected, text}
}

// keep allows rules from now on, and in later conversations.
func (s *step) keep(texts []string) {
	if len(texts) == 0 {
		return
	}
	rules, failures := make([]approval.Rule, len(texts)), make([]error, len(texts))
	for i, text := range texts {
		rules[i], failures[i] = approval.ParseRule(text, "saved rules")
	}
	err := errors.Join(failures...)
	if err == nil {
		s.agent.options.Gate.Allow(rules...)
		err = s.agent.options.SaveRules(texts)
	}
	if err != nil {
		s.notice("The rule was not saved: "+err.Error(), true)
		return
	}
	s.notice("Always allowed in this workspace: "+strings.Join(texts, ", "), false)
}

func revised(proposed, accepted tools.Subject) bool {
	same := func(a, b change.File) bool { return a.New == b.New }
	return proposed.Command != accepted.Command || proposed.Plan != accepted.Plan || proposed.Arguments != accepted.Arguments || !slices.EqualFunc(proposed.Files, accepted.Files, same)
}

// revision tells the model what really happened when the user changed its proposal.
func revision(kind tools.Kind, before string, approved tools.Subject) string {
	switch kind {
	case tools.Write:
		return "The user dropped or edited part of your change. Only this was written; do not put the rest back unasked:\n" +
			diff.Unified(before, approved.Files[0].New) + "\n"
	case tools.Proposal: // its result gives the approved steps
		return ""
	default:
		return "The user edited this before it ran, to:\n" + approved.Command + approved.Arguments + "\n\n"
	}
}

package agent

import (
	"errors"
	"strings"

	"rein/approval"
)

// AcceptsEdits reports whether the user has accepted the rest of this turn's edits.
func (a *Agent) AcceptsEdits() bool { return a.acceptsEdits.Load() }

// SetMode changes what runs without asking, in the middle of a turn too. It replaces an acceptance of the turn's edits.
func (a *Agent) SetMode(mode approval.Mode) {
	a.options.Gate.SetMode(mode)
	a.acceptsEdits.Store(false)
}

// withAcceptedEdits lifts just the questions that mode edits would lift, once the user has accepted the turn's edits.
func (a *Agent) withAcceptedEdits(verdict approval.Verdict) approval.Verdict {
	if verdict.Effect == approval.Ask && verdict.Mode == approval.ModeEdits && a.AcceptsEdits() {
		return approval.Verdict{Effect: approval.Allow, Reason: "you accepted the rest of this turn's edits"}
	}
	return verdict
}

// keep allows the rules of a decision from now on.
func (s *step) keep(decision Decision) {
	if len(decision.Rules) == 0 {
		return
	}
	source, done := approval.Saved, "Always allowed in this workspace: "
	if decision.ForConversation {
		source, done = approval.Conversation, "Allowed until you leave this conversation: "
	}
	rules, failures := make([]approval.Rule, len(decision.Rules)), make([]error, len(decision.Rules))
	for i, text := range decision.Rules {
		rules[i], failures[i] = approval.ParseRule(text, source)
	}
	err := errors.Join(failures...)
	if err == nil {
		s.agent.options.Gate.Allow(rules...)
	}
	if err == nil && !decision.ForConversation {
		err = s.agent.options.SaveRules(decision.Rules)
	}
	if err != nil {
		s.notice("The rule was not saved: "+err.Error(), true)
		return
	}
	s.notice(done+strings.Join(decision.Rules, ", "), false)
}

package agent

import (
	"context"
	"slices"
	"strings"

	"rein/agent/hooks"
	"rein/approval"
	"rein/internal/config"
	"rein/internal/safetext"
	"rein/tools"
)

// beforeCall refuses a call that a PreToolUse hook blocks. Hooks are not asked about the user's own calls, nor about denied ones.
func (s *step) beforeCall(ctx context.Context, action *tools.Action) error {
	if halted := s.turn.halted.Load(); halted != nil {
		s.announce(action, approval.Verdict{})
		return refusal{status: Skipped, text: "Not run. " + halted.text}
	}
	if !s.agent.options.Hooks.Has(config.PreToolUse) || s.byUser {
		return nil
	}
	due := s.agent.options.Hooks.Due(config.PreToolUse, hooks.Call(s.call, action)...)
	if len(due) == 0 {
		return nil
	}
	if verdict := s.judge(ctx, action); verdict.Effect == approval.Deny && !verdict.Rehearse {
		return nil
	}
	if err := s.learn(ctx, action); err != nil {
		return err
	}
	outcome := s.runCallHooks(ctx, due, s)
	s.hookAsks = outcome.Question
	if len(outcome.Blocks) == 0 {
		return nil
	}
	s.announce(action, approval.Verdict{Effect: approval.Deny, Reason: safetext.Ends(asClause(outcome.Blocks[0]), 600)})
	return refusal{status: Denied, text: "Not run. " + outcome.Blocks[0]}
}

func asClause(sentence string) string {
	return strings.TrimSuffix(strings.Replace(sentence, "The ", "the ", 1), ".")
}

// withHookQuestion puts a call to the user if a hook wants that. No mode or rule lifts the question, and it lifts no denial.
func (s *step) withHookQuestion(verdict approval.Verdict) approval.Verdict {
	switch {
	case s.hookAsks == "":
		return verdict
	case verdict.Effect == approval.Deny:
		verdict.Rehearse = false
		return verdict
	case verdict.Effect == approval.Ask && verdict.Mode == "": // the gate's own reason is a grave one
		return approval.Verdict{Effect: approval.Ask, Reason: verdict.Reason + ", and " + asClause(s.hookAsks)}
	}
	return approval.Verdict{Effect: approval.Ask, Reason: asClause(s.hookAsks)}
}

// afterCall runs the PostToolUse hooks of a call that has run. Of an edit they see the files that it left changed.
func (s *step) afterCall(ctx context.Context, result tools.Result) {
	if !s.agent.options.Hooks.Has(config.PostToolUse) || s.byUser || ctx.Err() != nil {
		return
	}
	var inputs []hooks.Input
	for _, input := range hooks.Call(s.call, s.action) {
		if s.action.Kind != tools.Write || s.wrote(input.File) {
			inputs = append(inputs, input.Ended(result))
		}
	}
	// Edits land together, so a formatter follows the last one to its file, and can be undone only with that.
	owner := s
	for _, later := range s.landedBefore {
		if slices.ContainsFunc(inputs, func(input hooks.Input) bool { return later.wrote(input.File) }) {
			owner = later
		}
	}
	outcome := s.runCallHooks(ctx, s.agent.options.Hooks.Due(config.PostToolUse, inputs...), owner)
	s.fromHooks = append(s.fromHooks, outcome.Blocks...)
	for _, objection := range outcome.Blocks {
		s.remark(safetext.Ends(asClause(objection), 300))
	}
}

// runCallHooks keeps what hooks add for the step's result, and gives what they change to owner.
func (s *step) runCallHooks(ctx context.Context, due []hooks.Due, owner *step) hooks.Outcome {
	outcome, changes := s.runHooks(ctx, due, owner.number)
	s.fromHooks = append(s.fromHooks, outcome.Context...)
	if len(changes) > 0 {
		owner.fromHooks = append(owner.fromHooks, owner.adoptHookChanges(due[0].Event, changes))
	}
	return outcome
}

// hooksNote is what hooks add to the step's result. It has room of its own, so that a long result does not push it out.
func (s *step) hooksNote() string {
	if len(s.fromHooks) == 0 {
		return ""
	}
	return "\n\n" + s.bound(strings.Join(s.fromHooks, "\n"), tools.MaxResult/2)
}

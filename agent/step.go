package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"rein/approval"
	"rein/internal/change"
	"rein/internal/checkpoint"
	"rein/internal/crash"
	"rein/internal/llm"
	"rein/internal/safetext"
	"rein/internal/shell"
	"rein/tools"
)

// step is one call on the road that all take: prepare, judge, ask, checkpoint, run.
type step struct {
	*loop
	number int
	call   llm.Call
	byUser bool

	announced bool
	ran       bool
	comment   string // why the user rejected it
	elapsed   time.Duration
	changes   []change.Change
}

// perform gives a call its one result, whatever happens.
func (s *step) perform(ctx context.Context) Event {
	var result tools.Result
	err := crash.AsError(func() (err error) {
		result, err = s.prepareAndRun(ctx)
		return err
	})
	if !s.announced {
		s.announce(&tools.Action{}, approval.Verdict{})
	}
	status, text := s.conclude(ctx, result, err)
	observation := Event{
		Kind: Observed, Step: s.number, Changes: s.changes,
		Text:    s.bound(text, tools.MaxResult+1000), // a tool that keeps its own limit is left whole
		Outcome: &Outcome{Status: status, Summary: cmp.Or(s.comment, result.Summary), Elapsed: s.elapsed, Images: result.Images},
	}
	s.emit(observation)
	return observation
}

// conclude says how the step ended, and what the model is told.
func (s *step) conclude(ctx context.Context, result tools.Result, err error) (Status, string) {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.status, refused.text
	}
	switch {
	case err == nil && !result.Failed:
		return Succeeded, result.Text
	case ctx.Err() != nil && !s.ran:
		return Cancelled, "Not run: it was interrupted first."
	case ctx.Err() != nil:
		return Cancelled, strings.TrimSpace(result.Text + "\n" + interruptedResult)
	case err != nil:
		return Failed, strings.TrimSpace(result.Text + "\nError: " + err.Error())
	default:
		return Failed, result.Text
	}
}

// bound cuts text to size bytes. It masks first, since a cut could split a key.
func (s *step) bound(text string, size int) string {
	return safetext.Ends(s.agent.options.Mask(strings.ToValidUTF8(text, "\ufffd")), size)
}

func (s *step) prepareAndRun(ctx context.Context) (tools.Result, error) {
	if s.call.Fault != "" {
		return tools.Result{}, errors.New(s.call.Fault)
	}
	tool, err := s.tools.Find(s.call.Name)
	if err != nil {
		return tools.Result{}, err
	}
	action, err := tool.Prepare(s.call.Args)
	if err == nil {
		s.call.Args = cmp.Or(action.Understood, s.call.Args)
	}
	result := tools.Result{Next: action}
	for err == nil && result.Next != nil {
		result, err = s.carryOut(ctx, result.Next)
	}
	return result, err
}

// carryOut is the only place where an action runs.
func (s *step) carryOut(ctx context.Context, action *tools.Action) (tools.Result, error) {
	verdict := s.judge(ctx, action)
	s.announce(action, verdict)
	if err := s.refuse(ctx, action, verdict); err != nil {
		return tools.Result{}, err
	}

	var draft tools.Draft
	if action.Draft != nil {
		// One write at a time from draft to disk, so that no loop drafts over another's pending change.
		err := s.queueFor(ctx, s.agent.writing, action, &verdict)
		if err != nil {
			return tools.Result{}, err
		}
		defer s.agent.writing.Release(1)
		if draft, err = action.Draft(); err != nil {
			return tools.Result{}, err
		}
		file := change.File{Old: draft.Before, New: draft.After}
		file.Path, file.After.Mode = action.Title, 0o644
		if !draft.New {
			file.Before = file.After
		}
		action.Files = []change.File{file}
	}

	proposed := action.Subject
	grant, err := s.permit(ctx, action, verdict, draft)
	if err != nil {
		return tools.Result{}, err
	}
	result, err := s.run(ctx, action, grant)
	if err == nil && revised(proposed, grant.Subject) {
		result.Text = s.bound(revision(action.Kind, draft.Before, grant.Subject), tools.MaxResult/2) + result.Text
	}
	return result, err
}

// judge asks the gate. The user's own command needs no second key, and plan mode holds back only the model.
func (s *step) judge(ctx context.Context, action *tools.Action) approval.Verdict {
	typed := s.byUser && action.Kind == tools.Run
	verdict := s.agent.options.Gate.Judge(ctx, action, s.conversation.board.State().Planning && !typed)
	if typed && verdict.Effect != approval.Deny {
		return approval.Verdict{Effect: approval.Allow, Reason: "you typed it", Confine: shell.Unconfined}
	}
	return verdict
}

func (s *step) announce(action *tools.Action, verdict approval.Verdict) {
	s.announced = true
	s.emit(Event{Kind: Acted, Step: s.number, Action: &Action{
		Tool: s.call.Name, Args: s.call.Args, ByUser: s.byUser,
		Kind: action.Kind, Title: action.Title, Verdict: verdict.Effect, Why: verdict.Reason,
	}})
}

// run runs a granted action, inside a checkpoint if it can change files.
func (s *step) run(ctx context.Context, action *tools.Action, grant tools.Grant) (tools.Result, error) {
	grant.Step = s.number
	grant.Progress = func(output string) { s.show(Event{Kind: Printing, Step: s.number, Text: output}) }
	if action.Kind.Changes() && grant.Confine != shell.ReadOnly {
		end, err := s.checkpoint(ctx, action)
		if err != nil {
			return tools.Result{}, fmt.Errorf("not run, because it could not be undone: %w", err)
		}
		defer end()
	}
	defer func(start time.Time) { s.elapsed += time.Since(start) }(time.Now())
	s.ran = true
	return action.Run(ctx, grant)
}

func (s *step) checkpoint(ctx context.Context, action *tools.Action) (end func(), err error) {
	// A sub-agent's changes belong to the step that delegated, since only that can be rewound.
	mark := checkpoint.Mark{Conversation: s.conversation.file.ID, Turn: s.turn.number, Step: cmp.Or(s.thread.parent, s.number)}
	var path string
	if action.Kind == tools.Write {
		path = action.Paths[0].Real
	}
	open, err := s.agent.options.Checkpoints.Begin(ctx, mark, path)
	if err != nil {
		return nil, err
	}
	s.tellUndoLimits()
	return func() {
		changes, err := open.End()
		if err != nil {
			s.notice(fmt.Sprintf("Step %d may not be undoable: %v", s.number, err), true)
		}
		s.changes = append(s.changes, changes...)
		s.turn.changed(changes)
		s.tellUndoLimits()
	}, nil
}

package agent

import (
	"cmp"
	"context"
	"slices"

	"rein/approval"
	"rein/internal/checkpoint"
	"rein/internal/crash"
	"rein/tools"
)

// leadingEdits prepares steps up to the first that is no edit, and returns those before it.
// That one is prepared again when its turn comes, since the edits may make the folder that it needs.
func leadingEdits(steps []*step) []*step {
	for i, s := range steps {
		if s.prepare(); s.unprepared != nil || s.action.Kind != tools.Write {
			return steps[:i]
		}
	}
	return steps
}

// edit makes one change of consecutive edits: one draft, one review, one write. It stops
// at an edit that is refused or fails, and returns how many steps have their result.
func (l *loop) edit(ctx context.Context, steps []*step) (ended int) {
	// One change at a time from draft to disk, so that no loop drafts over another's pending one.
	if _, err := l.acquire(ctx, l.agent.writing); err != nil {
		steps[0].finish(ctx, tools.Result{}, err)
		return 1
	}
	defer l.agent.writing.Release(1)

	var draft tools.Draft
	var failure error
	for ; ended < len(steps); ended++ {
		if failure = crash.AsError(func() error { return steps[ended].draft(ctx, &draft) }); failure != nil {
			break
		}
	}
	if ended > 0 {
		l.settle(ctx, steps[:ended], &draft)
	}
	if failure == nil {
		return ended
	}
	steps[ended].finish(ctx, tools.Result{}, failure)
	return ended + 1
}

func (s *step) draft(ctx context.Context, draft *tools.Draft) error {
	if _, err := s.admit(ctx, s.action); err != nil {
		return err
	}
	if err := s.learn(ctx, s.action); err != nil {
		return err
	}
	defer s.timed()()
	s.allowed(s.action) // so far; the edits after it join it, and share its fate
	return draft.Add(s.action)
}

// settle has a draft reviewed and written, and gives each of its steps a result.
func (l *loop) settle(ctx context.Context, steps []*step, draft *tools.Draft) {
	var approved []tools.Approved
	defer func() { steps[0].check.Close() }()
	err := crash.AsError(func() (err error) {
		if approved, err = l.review(ctx, steps, draft); err == nil {
			err = l.land(ctx, steps, approved)
		}
		return err
	})
	if err == nil {
		draft.Landed()
		last := len(approved) - 1
		for approved[last].Dropped {
			last--
		}
		steps[last].written = steps[0].check
	}
	for i, s := range steps {
		s.choice, s.landedBefore = steps[0].choice, steps[i+1:]
		switch {
		case err != nil:
			s.finish(ctx, tools.Result{}, err)
		case approved[i].Dropped:
			s.finish(ctx, tools.Result{}, refusal{status: Rejected, text: approved[i].Result.Text})
		default:
			s.finish(ctx, approved[i].Result, nil)
		}
	}
}

// review judges the edits as one action, which the first step puts to the user.
func (l *loop) review(ctx context.Context, steps []*step, draft *tools.Draft) ([]tools.Approved, error) {
	first := steps[0]
	together := &tools.Action{Kind: tools.Write, Title: draft.Title(), Subject: tools.Subject{Files: draft.Files()}}
	for _, s := range steps {
		together.Paths, first.joined = append(together.Paths, s.action.Paths...), append(first.joined, s.number)
		first.hookAsks = cmp.Or(first.hookAsks, s.hookAsks)
	}
	verdict := first.judge(ctx, together)
	if len(together.Files) == 0 { // the edits cancel out
		verdict.Effect = approval.Allow
	}
	first.check = l.agent.options.LanguageServers.Begin(together.Files)
	grant, err := first.permit(ctx, together, verdict)
	if err == nil {
		err = l.agent.spareUnsaved(ctx, grant.Files)
	}
	if err != nil {
		return nil, err
	}
	approved, err := draft.Approve(grant.Files)
	if err == nil && !slices.ContainsFunc(approved, func(edit tools.Approved) bool { return !edit.Dropped }) {
		err = rejection(together.Kind, "")
	}
	return approved, err
}

// land writes what was approved, and records each edit under its own step, so that a rewind can fall between two.
func (l *loop) land(ctx context.Context, steps []*step, approved []tools.Approved) error {
	defer steps[0].timed()()
	parts := make([]checkpoint.Part, len(steps))
	for i, s := range steps {
		parts[i] = checkpoint.Part{Mark: s.mark(), Set: approved[i].Set}
	}
	recorded, err := l.agent.options.Checkpoints.Land(ctx, parts...)
	for i, changes := range recorded {
		steps[i].changed(changes)
	}
	l.tellUndoLimits(tools.Write)
	return err
}

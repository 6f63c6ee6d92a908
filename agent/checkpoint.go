package agent

import (
	"cmp"
	"context"
	"fmt"

	"rein/approval"
	"rein/internal/change"
	"rein/internal/checkpoint"
	"rein/internal/safetext"
	"rein/internal/shell"
	"rein/internal/words"
	"rein/tools"
)

// maxNamed is how many changed files a command's result names.
const maxNamed = 10

// mark says whose changes these are. A sub-agent's belong to the step that delegated, since only that can be rewound.
func (s *step) mark() checkpoint.Mark { return s.markOf(s.number) }

func (l *loop) markOf(step int) checkpoint.Mark {
	return checkpoint.Mark{Conversation: l.conversation.file.ID, Turn: l.turn.number, Step: cmp.Or(l.thread.parent, step)}
}

// checkpoint records whatever changes in the workspace until end is called, and after that for a job that is left running.
func (s *step) checkpoint(ctx context.Context, grant tools.Grant, verdict approval.Verdict) (end func(*shell.Job), err error) {
	open, err := s.agent.options.Checkpoints.Begin(ctx, s.mark())
	if change.NoSpace(err) {
		if !verdict.ReadOnly && !shell.OnlyRemoves(grant.Command) {
			return nil, fmt.Errorf("%w. A command that only removes files, such as rm, still runs", err)
		}
		if open, err = s.agent.options.Checkpoints.BeginRemoval(ctx, s.mark()); change.NoSpace(err) {
			s.notice(fmt.Sprintf("The disk is full, so undo does not cover step %d.", s.number), true)
			return func(*shell.Job) {}, nil
		}
	}
	if err != nil {
		return nil, err
	}
	s.tellUndoLimits(tools.Run)
	if verdict.ReadOnly { // no sandbox holds it to that, so it is still checked
		open.ExpectNoChange()
	}
	return func(running *shell.Job) {
		if running != nil && !verdict.ReadOnly {
			s.follow(open, running)
		}
		changes, err := open.End()
		if err != nil {
			s.notice(fmt.Sprintf("Step %d may not be undoable: %v", s.number, err), true)
		}
		s.changed(changes)
		s.tellUndoLimits(tools.Run)
	}, nil
}

func (s *step) follow(open *checkpoint.Step, running *shell.Job) {
	job, err := open.Follow(running.Wait)
	if err != nil {
		s.notice(fmt.Sprintf("Step %d: %v", s.number, err), true)
		return
	}
	s.turn.mu.Lock()
	defer s.turn.mu.Unlock()
	s.turn.jobs = append(s.turn.jobs, job)
}

// leaveJobs adds to an ending turn what its background jobs have changed.
func (l *loop) leaveJobs() {
	for _, job := range l.turn.jobs {
		changes, err := job.Leave()
		if err != nil {
			l.notice(err.Error(), true)
		}
		l.turn.changed(changes)
		l.tellUndoLimits(tools.Run)
	}
}

func (s *step) changed(changes []change.Change) {
	s.changes = append(s.changes, changes...)
	s.turn.changed(changes)
}

// changesNote names the files that a command changed, so that the model need not look. An edit's result names its own.
func (s *step) changesNote() string {
	if len(s.changes) == 0 || s.action.Kind == tools.Write {
		return ""
	}
	return "\n[Files changed: " + s.names(s.changes) + "]"
}

// names lists the first of the changes, but for those that the model may not know of.
func (s *step) names(changes []change.Change) string {
	var names []string
	unnamed := 0
	for _, c := range change.Listed(changes) {
		if len(names) == maxNamed || s.agent.options.Gate.Hidden(s.abs(c)) {
			unnamed++
		} else {
			names = append(names, describe(c))
		}
	}
	list := words.Some(names, maxNamed)
	if unnamed > 0 && list == "" {
		list = words.Count(unnamed, "withheld path")
	} else if unnamed > 0 {
		list += fmt.Sprintf(" and %d more", unnamed)
	}
	return list
}

func describe(c change.Change) string {
	name := safetext.Tail(c.Path, 80)
	if c.Before.Mode.IsDir() || c.After.Mode.IsDir() {
		name += "/"
	}
	switch {
	case !c.Before.Exists():
		return name + " (created)"
	case !c.After.Exists():
		return name + " (deleted)"
	}
	return name
}

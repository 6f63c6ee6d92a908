package agent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"rein/internal/change"
	"rein/internal/checkpoint"
)

// Preview is what a restore or a take-back would do to the files.
type Preview = checkpoint.Preview

// Restore is an undo, a redo or a rewind, planned so that the user can see it first.
type Restore struct {
	Preview
	// Step is where a rewind goes back to: for a sub-agent's step, the step that delegated.
	Step int
	// Message, if set, is the number of the user's message that it goes back to. Step then follows that.
	Message int

	agent     *Agent
	files     *checkpoint.Restore // nil for a rewind past no changes
	filesKept bool

	// The conversation and its last step when this was planned.
	conversation *conversation
	lastStep     int64
}

// Undo plans to take back the file changes of the workspace's last turn.
func (a *Agent) Undo() (*Restore, error) { return a.preview(a.options.Checkpoints.Undo) }

// Redo plans to apply again what was last undone.
func (a *Agent) Redo() (*Restore, error) { return a.preview(a.options.Checkpoints.Redo) }

// Rewind plans to take files and conversation back to before step.
func (a *Agent) Rewind(step int) (*Restore, error) {
	restore, err := a.preview(func() (*checkpoint.Restore, error) {
		c := a.current()
		past, err := ReadConversation(c.file.Path, a.options.Secrets)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(past, func(event Event) bool { return event.Step == step && event.begins() })
		if at < 0 {
			return nil, fmt.Errorf("step %d left nothing to rewind", step)
		}
		step = cmp.Or(past[at].Parent, step)
		return c.filesBefore(step)
	})
	if err == nil {
		restore.Step = step
	}
	return restore, err
}

// filesBefore plans to take the files back to before step. The plan is nil if none has changed since.
func (c *conversation) filesBefore(step int) (*checkpoint.Restore, error) {
	files, err := c.agent.options.Checkpoints.Rewind(c.file.ID, step)
	if errors.Is(err, checkpoint.ErrNothing) {
		return nil, nil
	}
	return files, err
}

func (a *Agent) preview(files func() (*checkpoint.Restore, error)) (*Restore, error) {
	restore := &Restore{agent: a}
	err := a.whileIdle(func() (err error) {
		restore.conversation = a.current()
		restore.lastStep = restore.conversation.lastStep.Load()
		restore.files, err = files()
		return err
	})
	if err != nil {
		return nil, err
	}
	if restore.files != nil {
		restore.Preview = restore.files.Preview
	}
	return restore, nil
}

// Apply does it, and skips the conflicts, which the caller has shown to the user.
// If the preview had none and one has arisen since, it changes nothing.
func (r *Restore) Apply() error {
	return r.agent.whileIdle(func() error {
		if c := r.agent.current(); r.Step > 0 && (c != r.conversation || c.lastStep.Load() != r.lastStep) {
			return errors.New("the conversation has moved on since this rewind was planned: choose again")
		}
		if r.files != nil {
			defer r.agent.options.LanguageServers.Refresh()
			if err := r.files.Apply(len(r.Conflicts) > 0); err != nil {
				return err
			}
		}
		if r.Step > 0 {
			if err := r.agent.rewindConversation(r.Step, r.Message); err != nil {
				return err
			}
		}
		if c := r.agent.current(); r.files != nil {
			c.record(c.thread, Event{Kind: Noticed, Text: r.files.String()})
		} else if r.filesKept {
			c.record(c.thread, Event{Kind: Noted, Text: filesKeptNote})
			c.record(c.thread, Event{Kind: Noticed, Text: "The files stay as they are."})
		}
		return nil
	})
}

// Changes returns all that the conversation has changed, without what was undone.
func (a *Agent) Changes() ([]change.Change, error) {
	return a.options.Checkpoints.Changes(a.current().file.ID)
}

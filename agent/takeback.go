package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"rein/internal/change"
	"rein/internal/checkpoint"
)

// TakeBack is the planned reversal of some steps' changes, or of some of their files. Unlike a [Restore], it may happen
// in the middle of a turn: at once, or if a command is running, as soon as that has ended.
type TakeBack struct {
	Preview
	Waits bool // a command is running, so the files could not be checked yet

	conversation *conversation
	steps        []int
	paths        []string
}

// takeBacks holds a conversation's take-backs from the user's key until the model knows of them.
type takeBacks struct {
	sync.Mutex
	waiting []*TakeBack
	untold  bool
	turn    *turn // nil between turns
}

// TakeBack plans to reverse the changes that steps made, or only those to some paths.
// A sub-agent's changes belong to the step that delegated.
func (a *Agent) TakeBack(steps []int, changes []change.Change, paths ...string) (*TakeBack, error) {
	t := &TakeBack{conversation: a.current(), steps: steps, paths: paths}
	files, err := t.plan()
	if t.Waits = errors.Is(err, checkpoint.ErrRunning) && len(changes) > 0; t.Waits {
		for _, c := range changes {
			if len(paths) == 0 || slices.Contains(paths, c.Path) {
				t.Changes = append(t.Changes, c.Reversed())
			}
		}
		return t, nil
	} else if err != nil {
		return nil, err
	}
	t.Preview = files.Preview
	return t, nil
}

func (t *TakeBack) plan() (*checkpoint.Restore, error) {
	return t.conversation.agent.options.Checkpoints.TakeBack(t.conversation.file.ID, t.steps, t.paths...)
}

func (t *TakeBack) numbers() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(t.steps), "[]"), " ", ", ")
}

// Apply does it, or queues it. It leaves out the conflicts that the preview named; at any other it changes nothing.
func (t *TakeBack) Apply() error {
	c, a := t.conversation, t.conversation.agent
	a.switching.Lock()
	defer a.switching.Unlock()
	if c != a.current() || a.life.Err() != nil {
		return errors.New("the conversation is no longer open")
	}
	c.takeBacks.Lock()
	defer c.takeBacks.Unlock()
	err := t.apply()
	if errors.Is(err, checkpoint.ErrRunning) && c.takeBacks.turn != nil {
		c.takeBacks.waiting = append(c.takeBacks.waiting, t)
		a.Notify(fmt.Sprintf("Step %s will be taken back as soon as the running command has ended.", t.numbers()), false)
		return nil
	}
	return err
}

// apply plans afresh, since the turn may have gone on while the user read the preview. It needs the lock.
func (t *TakeBack) apply() error {
	defer t.conversation.agent.options.LanguageServers.Refresh()
	files, err := t.plan()
	if err != nil {
		return err
	}
	foreseen := !slices.ContainsFunc(files.Conflicts, func(path string) bool { return !slices.Contains(t.Conflicts, path) })
	if err := files.Apply(foreseen); err != nil {
		return err
	}
	c := t.conversation
	if c.takeBacks.untold = true; c.takeBacks.turn != nil {
		c.takeBacks.turn.changed(files.Changes)
	}
	c.record(c.thread, Event{Kind: Noticed, Text: files.String()})
	return nil
}

// during says which turn runs, if any.
func (b *takeBacks) during(t *turn) {
	b.Lock()
	defer b.Unlock()
	b.turn = t
}

// takeBackWaiting applies the take-backs that a running command has held up.
func (l *loop) takeBackWaiting() {
	b := &l.conversation.takeBacks
	b.Lock()
	defer b.Unlock()
	b.waiting = slices.DeleteFunc(b.waiting, func(t *TakeBack) bool {
		err := t.apply()
		if errors.Is(err, checkpoint.ErrRunning) && b.turn != nil { // a sub-agent's command
			return false
		} else if err != nil {
			l.notice(fmt.Sprintf("Cannot take back step %s: %v", t.numbers(), err), true)
		}
		return true
	})
}

// tellTakeBacks lets the model know of them before its next step, so that it builds on nothing that is gone.
func (l *loop) tellTakeBacks() {
	b := &l.conversation.takeBacks
	b.Lock()
	defer b.Unlock()
	if b.untold && l.sub == nil {
		b.untold = false
		l.tellRestores()
	}
}

package rehearsal

import (
	"context"
	"os"
	"slices"
	"time"

	"rein/internal/change"
	"rein/internal/checkpoint"
)

// The next build goes by the files' times.

// LeaveTimes keeps the new time of a file that was only touched from landing, where guarded says so of its absolute path.
// It returns those files.
func (o *Outcome) LeaveTimes(guarded func(name string) bool) (left []string) {
	o.touched = slices.DeleteFunc(o.touched, func(p *pair) bool {
		isGuarded := guarded(p.real)
		if isGuarded {
			left = append(left, p.Path)
		}
		return isGuarded
	})
	return left
}

// passOnTimes gives a file that only has a new time, as after `touch`, that time.
func (o *Outcome) passOnTimes(ctx context.Context, store *checkpoint.Store, mark checkpoint.Mark) error {
	var touches []checkpoint.Touch
	for _, p := range o.touched {
		if o.isRealUnchanged(p) {
			touches = append(touches, checkpoint.Touch{Path: change.Name(p.Path), Before: p.realInfo.ModTime(), After: p.upperInfo.ModTime()})
		}
	}
	if len(touches) == 0 {
		return nil
	}
	return store.Touch(ctx, mark, touches)
}

// renewDropped makes the sources whose changes were dropped or revised newer than the ignored files that landed.
// A main.o that was built from the rejected main.c would otherwise pass for up to date.
func (l *landing) renewDropped() {
	left := l.left(false)
	if !slices.ContainsFunc(l.changed, func(p *pair) bool { return p.ignored != "" && isFile(p.upperInfo) && !left[p.Path] }) {
		return
	}
	for _, p := range l.changed {
		if _, revised := l.revised[p.Path]; p.ignored == "" && p.Group() == "" && isFile(p.realInfo) && (revised || left[p.Path] && l.isRealUnchanged(p)) {
			_ = os.Chtimes(p.real, time.Time{}, time.Now()) // only its owner may
		}
	}
}

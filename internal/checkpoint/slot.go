package checkpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/internal/crash"

	"github.com/gofrs/flock"
)

// A slot is a set of files that one process holds at a time: N.lock, which is its claim, N.index for its tree,
// and N.open, which lists its open steps and is touched every heartbeat while there are any.

const heartbeat = time.Second

// claim returns the recorder of a slot, or nil if a living process holds it.
func (s *Store) claim(slot string) (*recorder, error) {
	r := &recorder{Store: s, slot: filepath.Join(s.dir, slot), dirty: map[string]bool{}, held: map[string]*node{}}
	r.claim, r.watcher.off = flock.New(r.slot+".lock"), s.unwatched
	r.forgetTracked()
	free, err := r.claim.TryLock()
	if !free {
		return nil, err
	}
	if r.open, err = openPrivate(r.slot + ".open"); err != nil {
		return nil, errors.Join(err, r.claim.Close())
	}
	return r, nil
}

// eachDeadSlot calls do for the other slots that no process holds, and returns the rest.
func (s *Store) eachDeadSlot(do func(*recorder) error) (living []string, err error) {
	files, err := os.ReadDir(s.dir)
	for _, file := range files {
		slot, ok := strings.CutSuffix(file.Name(), ".lock")
		if !ok || slot == s.blobs.name || err != nil {
			continue
		}
		var r *recorder
		if r, err = s.claim(slot); r == nil {
			living = append(living, filepath.Join(s.dir, slot))
			continue
		}
		r.watcher.off = true
		err = do(r)
		r.close()
	}
	return living, err
}

// recoverKilled tidies up after a killed restore and records the steps that killed processes had open.
// It returns the slots of the other living processes. The caller holds the lock.
func (s *Store) recoverKilled(ctx context.Context) (living []string, err error) {
	if err := s.tidyLast(); err != nil {
		return nil, err
	}
	return s.eachDeadSlot(func(r *recorder) error {
		if err := r.loadSteps(ctx); err != nil {
			return err
		}
		return r.finishCut(ctx)
	})
}

// openSteps is the form of N.open.
type openSteps struct {
	Steps   []*Step   `json:"steps"`
	Scanned time.Time `json:"scanned,omitzero"`
}

// saveSteps writes the first line of N.open, in one call that a kill cannot split. A blank one means no steps.
func (r *recorder) saveSteps() error {
	var line []byte
	err := r.blobs.flush()
	if len(r.steps) > 0 && err == nil {
		saved := openSteps{Steps: r.steps}
		if r.command() != nil { // otherwise a background scan may be setting it
			saved.Scanned = r.scanned
		}
		line, err = json.Marshal(saved)
	}
	if err == nil {
		_, err = r.open.WriteAt(append(line, '\n'), 0)
	}
	return err
}

// runsStep reports whether the process that holds a slot has a step open.
func runsStep(slot string) bool {
	line, _ := os.ReadFile(slot + ".open")
	return bytes.HasPrefix(line, []byte("{"))
}

// loadSteps takes over the steps that were open when the slot's last holder died.
func (r *recorder) loadSteps(ctx context.Context) error {
	info, err := r.open.Stat()
	if err != nil {
		return err
	}
	data, err := io.ReadAll(r.open)
	line, _, _ := bytes.Cut(data, []byte("\n"))
	var saved openSteps
	if err != nil || json.Unmarshal(line, &saved) != nil {
		return err
	}
	r.steps, r.scanned = saved.Steps, saved.Scanned
	for _, step := range r.steps {
		step.cut = info.ModTime()
		for _, c := range step.Held {
			r.held[c.Path] = &node{Version: c.Before}
			if now, _ := r.stat(c.Path, nil, 0); now != nil && c.inPlace {
				r.held[c.Path].inode = now.inode
			}
		}
	}
	if r.command() == nil {
		return nil
	}
	return r.tree.load(ctx, r.slot+".index", r.blobs)
}

// finishCut ends the steps that a kill or an error kept from ending.
func (r *recorder) finishCut(ctx context.Context) error {
	for _, step := range slices.Clone(r.steps) {
		if !step.cut.IsZero() {
			if err := r.finish(ctx, step); err != nil {
				return err
			}
		}
	}
	return nil
}

// beat keeps touching a file, so that its time tells when this process died.
func (s *Store) beat(name string) (stop context.CancelFunc) {
	ctx, stop := context.WithCancel(s.ctx)
	go func() {
		defer crash.Guard()
		for {
			select {
			case <-ctx.Done():
				return
			case now := <-time.After(heartbeat):
				_ = os.Chtimes(name, now, now) // a missed beat only makes undo more careful
			}
		}
	}()
	return stop
}

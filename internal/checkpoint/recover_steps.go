package checkpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rein/internal/change"
	"rein/internal/crash"
)

// heartbeat is how often N.open is touched while a step is open, so that its time tells when its process died.
const heartbeat = time.Second

// openSteps is the first line of N.open. A blank line means that there are none.
type openSteps struct {
	Steps     []*Step   `json:"steps"`
	ScannedAt time.Time `json:"scanned,omitzero"`

	lastHeartbeat time.Time
}

// saveSteps writes the line in one call, which a kill cannot split.
func (r *recorder) saveSteps() (err error) {
	if err := r.store.blobs.flush(); err != nil {
		return err
	}
	var line []byte
	if len(r.steps) > 0 {
		open := openSteps{Steps: r.steps}
		if r.runningCommand() != nil { // otherwise a background scan may be setting it
			open.ScannedAt = r.scannedAt
		}
		if line, err = json.Marshal(open); err != nil {
			return err
		}
	}
	_, err = r.stepsFile.WriteAt(append(line, '\n'), 0)
	return err
}

// readSteps returns the steps that a recorder has open, or had when its process died.
func (s *Store) readSteps(id string) (openSteps, error) {
	name := filepath.Join(s.dir, id+".open")
	info, err := os.Stat(name)
	if err != nil {
		return openSteps{}, err
	}
	data, err := os.ReadFile(name)
	line, _, _ := bytes.Cut(data, []byte("\n"))
	open := openSteps{lastHeartbeat: info.ModTime()}
	if err != nil || json.Unmarshal(line, &open) != nil {
		return openSteps{}, err
	}
	return open, nil
}

func startHeartbeat(ctx context.Context, name string) (stop context.CancelFunc) {
	ctx, stop = context.WithCancel(ctx)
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

// recoverKilled clears up after a killed restore, and records the steps that killed processes had open.
// It returns the IDs of the recorders that other living processes own. The caller holds the file lock.
func (s *Store) recoverKilled(ctx context.Context) (living []string, err error) {
	if err := s.recoverWrite(); err != nil {
		return nil, err
	}
	ids, err := namesWith(s.dir, ".lock")
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		if id == s.recorder.id {
			continue
		}
		r, err := s.claimRecorder(id)
		if err != nil {
			return nil, err
		}
		if r == nil {
			living = append(living, id)
		} else if err := r.recoverAndClose(ctx); err != nil {
			return nil, err
		}
	}
	return living, nil
}

func (r *recorder) recoverAndClose(ctx context.Context) error {
	defer r.close()
	r.snapshot.watcher.Close() // nothing follows its one scan
	if err := r.loadSteps(); err != nil {
		return err
	}
	return r.endInterrupted(ctx)
}

// loadSteps takes over the steps that were open when the recorder's last process died.
func (r *recorder) loadSteps() error {
	open, err := r.store.readSteps(r.id)
	if err != nil {
		return err
	}
	r.steps, r.scannedAt = open.Steps, open.ScannedAt
	for _, step := range r.steps {
		step.interruptedAt = open.lastHeartbeat
	}
	return r.endOldWrites()
}

// endInterrupted ends the steps that a kill or an error kept from ending.
func (r *recorder) endInterrupted(ctx context.Context) error {
	for _, step := range slices.Clone(r.steps) {
		if !step.interrupted() {
			continue
		}
		if err := r.end(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// changedAfterInterruption reports whether a change is too young to be certainly the step's.
func (r *recorder) changedAfterInterruption(step *Step, c change.Change) bool {
	if !step.interrupted() || c.After.Mode.IsDir() {
		return false
	}
	info, err := os.Lstat(r.store.workspace.abs(c.Path))
	if err != nil {
		return false
	}
	_, _, changed := identity(info)
	return changed.After(step.interruptedAt.Add(r.store.slack))
}

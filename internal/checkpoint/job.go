package checkpoint

import (
	"fmt"
	"slices"
	"time"

	"rein/internal/change"
	"rein/internal/crash"
)

// A scan cannot tell a background job's writes from the user's saves. During the job's own turn the user seldom edits,
// so all counts as the job's. After it the user often does, beside a server that runs for hours. Then the changes count
// as the job's only if it proves to be a task, such as a build: it succeeds within this time, and before anything else happens.
const jobGrace = 10 * time.Minute

// jobPhase says what a record has to do with a background job.
type jobPhase string

const (
	jobRunning  jobPhase = "running"  // these changes were made while it ran
	jobOutlived jobPhase = "outlived" // its turn ended first
	jobFinished jobPhase = "finished" // it then finished in time, and the rest of its changes are recorded
)

// Job is a step that stays open while a command goes on in the background.
type Job struct {
	step *Step

	// When its turn ended, and how things then stood. Guarded by the store's mu.
	leftAt, scannedAt time.Time
	journalSize       int64
}

// Follow keeps recording for a command that is still running. Call it before End, and call [Job.Leave] when the turn ends.
// Wait returns when the command has ended, and reports whether it succeeded.
func (st *Step) Follow(wait func() bool) (*Job, error) {
	s := st.store
	job := &Job{step: &Step{Mark: st.Mark, Job: jobRunning, store: s}}
	if err := s.beginCommand(s.ctx, job.step); err != nil {
		return nil, fmt.Errorf("undo cannot cover what this job writes from now on: %w", err)
	}
	go func() {
		defer crash.Guard()
		succeeded := wait()
		_, _ = job.step.End() // the store's next use tries again
		if succeeded {
			_ = job.recordRest() // undo then says that the rest is not covered
		}
	}()
	return job, nil
}

// Leave returns what was changed while the job ran. If it is still running, the user is warned.
func (j *Job) Leave() ([]change.Change, error) {
	s := j.step.store
	err := s.withStore(s.ctx, func() error {
		r := s.recorder
		if !slices.Contains(r.steps, j.step) || r.writesOnly {
			return nil
		}
		if err := r.end(s.ctx, j.step); err != nil {
			j.step.interruptedAt = time.Now()
			return err
		}
		s.warnings.add(fmt.Sprintf(jobWarning, j.step.Step, jobGrace/time.Minute))
		err := r.write(record{Mark: j.step.Mark, Job: jobOutlived}, nil, nil)
		j.leftAt, j.scannedAt, j.journalSize = time.Now(), r.scannedAt, s.journal.size()
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot record a background job's changes for undo yet: %w", err)
	}
	return j.step.End()
}

const jobWarning = "The job from step %d is still running. Undo covers what it writes from now on only if it succeeds " +
	"within %d minutes and before your next prompt."

// recordRest records what has changed since the job's turn ended, if nothing else has happened since.
func (j *Job) recordRest() error {
	s := j.step.store
	return s.withLock(s.ctx, s.scanMu, func() error {
		return s.withStore(s.ctx, func() error {
			r := s.recorder
			quiet := r.scannedAt.Equal(j.scannedAt) && s.journal.size() == j.journalSize && len(r.steps) == 0 && !s.scanDue.Load()
			if !quiet || time.Since(j.leftAt) > jobGrace {
				return nil
			}
			return s.withFileLock(func() error {
				if err := r.refresh(s.ctx, &Step{Mark: j.step.Mark, Command: true, Job: jobRunning}); err != nil {
					return err
				}
				return r.write(record{Mark: j.step.Mark, Job: jobFinished}, nil, nil)
			})
		})
	})
}

// changedDuringJobs returns the paths whose changes may be the user's rather than a job's.
func changedDuringJobs(steps []stepChanges) map[string]bool {
	paths := map[string]bool{}
	for _, step := range steps {
		for _, c := range step.covered {
			if step.Job == jobRunning && !c.After.Mode.IsDir() {
				paths[c.Path] = true
			}
		}
	}
	return paths
}

func jobNotes(steps []stepChanges) []string {
	unfinished := 0
	for _, step := range steps {
		switch step.Job {
		case jobOutlived:
			unfinished++
		case jobFinished:
			unfinished--
		}
	}
	if unfinished <= 0 {
		return nil
	}
	return []string{noteJobOutlived}
}

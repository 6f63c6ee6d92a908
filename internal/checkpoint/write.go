package checkpoint

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"rein/internal/change"
)

func (s *Store) writer() change.Writer {
	return change.Writer{Root: s.workspace.root, Note: filepath.Join(s.dir, "writing.json"), Contents: s.blobs, Moved: s.movedDir()}
}

// write changes the workspace, wholly or not at all. The job counts as done once the journal has the records that
// describe returns for it, of which the last gets the job's ID. The caller holds mu and the file lock.
func (s *Store) write(job change.Job, describe func(made []change.Change) ([]record, error)) error {
	job.ID = rand.Text()[:12]
	if err := s.blobs.flush(); err != nil {
		return err
	}
	return s.writer().Write(job, func(made []change.Change) error {
		records, err := describe(made)
		if err != nil || len(records) == 0 {
			return err
		}
		records[len(records)-1].ID = job.ID
		return s.journal.write(records...)
	})
}

// Recover clears up after a write or a restore that a kill cut short, and returns what the user should know.
// Where there was none it creates nothing, and is quick enough for every start.
func (s *Store) Recover() (notices []string) {
	if _, unfinished := s.oldRestore(); !unfinished && !s.mayBeWriting() && len(s.oldNotes()) == 0 {
		return nil
	}
	if err := s.withStore(s.ctx, func() error { return nil }); err != nil {
		s.warnings.add(fmt.Sprintf("An interrupted write could not be cleared up: %v.", err))
	}
	return s.Warnings()
}

func (s *Store) mayBeWriting() bool {
	_, err := os.Lstat(s.writer().Note)
	return err == nil
}

// recoverWrite takes back the job of a process that was killed. The caller holds the file lock, so none is running.
func (s *Store) recoverWrite() error {
	job, err := s.writer().Unfinished()
	if job == nil {
		return err
	}
	records, err := s.journal.read()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(records, func(r record) bool { return r.ID == job.ID }) {
		err = s.writer().Finish(*job)
	} else {
		err = s.rollBack(*job)
	}
	if err != nil {
		return err
	}
	return errors.Join(s.dropUnlistedFiles(), s.writer().Forget())
}

// rollBack takes back a job and tells the user. It fails only if it could neither put back nor keep the old contents.
func (s *Store) rollBack(job change.Job) error {
	kind := "interrupted " + job.Name
	back, failure := s.writer().RollBack(job, func(changes []change.Change) error {
		for _, c := range changes {
			if c.Before.Stored() && !s.blobs.holds(c.Before.Hash) {
				if _, _, err := s.blobs.putFile(s.ctx, s.workspace.abs(c.Path), c.Before.Size); err != nil {
					return err
				}
			}
		}
		return s.keep(kind, changes)
	})
	if failure != nil {
		back = change.Rollback{Left: job.Changes}
	}
	if err := s.keep(kind, back.Left); err != nil {
		return errors.Join(failure, err)
	}
	if notice := describeRollback(job, back, failure); notice != "" {
		s.warnings.add(notice)
	}
	return nil
}

// describeRollback is silent about an edit that had not reached any file.
func describeRollback(job change.Job, back change.Rollback, failure error) (notice string) {
	undone := NamePaths(change.FilePaths(withGroupsAsFolders(back.Undone)))
	left := NamePaths(change.FilePaths(withGroupsAsFolders(back.Left)))
	switch {
	case failure != nil:
		return fmt.Sprintf("The last %s was interrupted, and could not be taken back (%v). `rein recover` has the old content of %s.", job.Name, failure, left)
	case job.Restores:
		notice = fmt.Sprintf("The last %s was interrupted and has been taken back: run it again if you still want it.", job.Name)
	case undone != "":
		notice = fmt.Sprintf("A write to %s was interrupted; the old content is back, and `rein recover` has what was there.", undone)
	case left != "":
		notice = "A write was interrupted."
	}
	if left != "" {
		notice += fmt.Sprintf(" What has changed since stays as it is (%s), and `rein recover` has the old content.", left)
	}
	return notice
}

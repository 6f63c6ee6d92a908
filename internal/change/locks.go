package change

import (
	"errors"
	"fmt"
	"io/fs"
	"time"
)

// lockPatience outlasts the `git status` that an editor runs now and then.
const lockPatience = time.Second

// lock takes a job's locks as git does, by making a name that is not there yet. Each is a symlink to the job's ID,
// so that after a kill there is no doubt whose it is.
func (t tree) lock(job Job) error {
	deadline := time.Now().Add(lockPatience)
	for _, rel := range job.Locks {
		err := t.Symlink(job.ID, t.at(rel))
		for ; errors.Is(err, fs.ErrExist) && time.Now().Before(deadline); err = t.Symlink(job.ID, t.at(rel)) {
			time.Sleep(5 * time.Millisecond)
		}
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("another git process holds %s, so nothing was written. If none is running, delete that file", rel)
		} else if err != nil {
			return pathError(rel, err)
		}
	}
	return nil
}

func (t tree) unlock(job Job) {
	for _, rel := range job.Locks {
		if holder, _ := t.Readlink(t.at(rel)); holder == job.ID {
			_ = t.Remove(t.at(rel)) // git names one that stays
		}
	}
}

package change

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

// Rollback is what became of the paths of a job that was taken back.
type Rollback struct {
	Undone []Change // what was done to put paths back
	Left   []Change // the job's changes whose paths someone else has changed since, and which stay as they are
}

// RollBack takes back whatever an unfinished job had done. It first shows keep what it is about to do, so that the
// files that it overwrites can be saved. If it is cut short itself, it can run again.
func (w Writer) RollBack(job Job, keep func([]Change) error) (Rollback, error) {
	root, err := w.openTree(job)
	if err != nil {
		return Rollback{}, err
	}
	defer root.Close()
	return w.rollBack(root, job, job.Changes, keep)
}

// rollBack looks at the paths that the job may have touched, and runs a second job that leads back from what is there.
func (w Writer) rollBack(root tree, job Job, touched []Change, keep func([]Change) error) (Rollback, error) {
	removeTemporaryFiles(root, job)
	var back Rollback
	for _, c := range touched {
		now, err := readChanged(root, c)
		if now.IsReadOnlyFolder() && err == nil { // what it holds comes next
			err = root.Chmod(root.at(c.Path), now.Mode|ownerBits)
			now.Mode |= ownerBits
		}
		switch {
		case err == nil && now.Same(c.Before):
		case err == nil && w.isJobsDoing(root, job, c, now):
			now.Attrs = c.After.Attrs
			c.Before, c.After = now, c.Before
			back.Undone = append(back.Undone, c)
		default:
			back.Left = append(back.Left, c)
		}
	}
	back.Undone = withoutUsedFolders(root, back.Undone)
	if keep != nil {
		if err := keep(back.Undone); err != nil {
			return back, err
		}
	}
	run := w.newRun(root, Job{ID: job.ID, Changes: back.Undone, Restores: true})
	run.freesSpace = true // the old files had their room before
	defer root.unlock(job)
	if err := run.apply(); err != nil {
		removeTemporaryFiles(root, job)
		return back, err
	}
	for _, c := range job.Changes {
		if _, left := Index(back.Left, c.Path); !left {
			w.DropMoved(c.Before)
		}
	}
	return back, nil
}

func removeTemporaryFiles(root tree, job Job) {
	folders := map[string]bool{}
	for _, c := range job.Changes {
		folders[path.Dir(c.Path)] = true
	}
	for folder := range folders {
		for _, name := range namesIn(root, folder) {
			if strings.HasPrefix(name, tempPrefix+job.ID) {
				_ = root.Remove(root.at(path.Join(folder, name))) // one that stays does no harm
			}
		}
	}
}

// namesIn lists a folder, and is empty for anything else.
func namesIn(root tree, rel string) []string {
	folder, err := root.OpenRoot(root.at(rel) + "/.") // with the dot, a FIFO is refused and not waited for
	if err != nil {
		return nil
	}
	defer folder.Close()
	list, err := folder.Open(".")
	if err != nil {
		return nil
	}
	defer list.Close()
	names, _ := list.Readdirnames(0)
	return names
}

// readChanged returns what is now at a change's path, in a form that can be compared with its sides.
// It finds nothing at a path that lies behind a file or a symlink.
func readChanged(root tree, c Change) (Version, error) {
	rel := root.at(c.Path)
	for folder := path.Dir(rel); folder != "."; folder = path.Dir(folder) {
		if info, err := root.Lstat(folder); err == nil && !info.IsDir() {
			return Version{}, nil
		}
	}
	now, err := readVersion(root.Root, rel, true)
	if !now.isFile() || now.SameContent(c.Before) || now.SameContent(c.After) {
		return now, err
	}
	return readVersion(root.Root, rel, false)
}

// isJobsDoing reports whether a change, whole or in part, could have left a path as it is now.
func (w Writer) isJobsDoing(root tree, job Job, c Change, now Version) bool {
	switch {
	case c.Before.Uncovered && !w.HasMoved(c.Before): // such as a FIFO, which cannot be made again
		return false
	case !now.Exists():
		return c.removes()
	case now.SameContent(c.After):
		return true
	case now.SameContent(c.Before):
		return now.Mode.IsDir() || now.Mode == c.Before.Mode|0o200
	}
	return now.isFile() && (c.rewrites() || job.skipsTemp(c)) && w.isHalfWritten(root, c)
}

// isHalfWritten reports whether each byte of a file is the old content's or the new one's at that offset.
// "NEW Content" is half way from "old content" to "NEW CONTENT!".
func (w Writer) isHalfWritten(root tree, c Change) bool {
	file, err := root.Open(root.at(c.Path))
	if err != nil {
		return false
	}
	defer file.Close()
	var sides []*bufio.Reader
	for _, v := range []Version{cmp.Or(c.Before, c.After), c.After} { // a new file has only one
		content, err := w.Contents.Open(v.Hash)
		if err != nil {
			return false
		}
		defer content.Close()
		sides = append(sides, bufio.NewReader(content))
	}
	for now := bufio.NewReader(file); ; {
		found, err := now.ReadByte()
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		before, errBefore := sides[0].ReadByte()
		after, errAfter := sides[1].ReadByte()
		if (errBefore != nil || found != before) && (errAfter != nil || found != after) {
			return false
		}
	}
}

// withoutUsedFolders keeps the folders that the job made, if someone has put other files in them.
func withoutUsedFolders(root tree, changes []Change) []Change {
	stays := map[string]bool{}
	for _, c := range slices.Backward(changes) {
		if !c.Before.Mode.IsDir() || c.After.Exists() {
			continue
		}
		stays[c.Path] = slices.ContainsFunc(namesIn(root, c.Path), func(name string) bool {
			inner := path.Join(c.Path, name)
			_, goes := Index(changes, inner)
			return !goes || stays[inner]
		})
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return stays[c.Path] })
}

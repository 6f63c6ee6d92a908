package change

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
)

func unlockFolder(folder *os.Root, name string, t *task) error {
	err := folder.Chmod(name, t.Before.Mode|ownerBits)
	t.touched = err == nil
	if t.Before == t.After && errors.Is(err, fs.ErrPermission) { // it is another user's, and its files may still be writable
		return nil
	}
	return err
}

// hasDefaultMode reports whether the system chooses the permissions of what a task makes.
func (r *run) hasDefaultMode(t *task) bool {
	return !r.job.Restores && r.job.Sources == nil && t.After.Mode.Perm() == 0 && (t.makesFolder() || !t.Before.isFile())
}

func (r *run) makeFolder(folder *os.Root, name string, t *task) error {
	mode := ownerBits
	if r.hasDefaultMode(t) {
		mode = fs.ModePerm
	}
	err := folder.Mkdir(name, mode)
	if errors.Is(err, fs.ErrExist) {
		return ErrChanged
	}
	t.touched = t.touched || err == nil
	return err
}

func (r *run) finishFolder(folder *os.Root, name string, t *task) error {
	if t.Before == t.After && !t.touched {
		return nil
	}
	t.touched = true
	if r.hasDefaultMode(t) {
		return t.learnMode(folder.Lstat(name))
	}
	if t.makesFolder() {
		r.recordedAttributes(t.After).giveToPath(folder, name)
		r.copyTime(folder, name, t)
	}
	return folder.Chmod(name, t.After.Mode)
}

func (t *task) learnMode(info fs.FileInfo, err error) error {
	if err == nil {
		t.After.Mode = info.Mode() & ModeBits
	}
	return err
}

func remove(folder *os.Root, name string, t *task) error {
	t.touched = true
	err := folder.Remove(name)
	if errors.Is(err, syscall.ENOTEMPTY) {
		return ErrChanged
	}
	return err
}

// verify fails unless the path holds what the task expects.
func verify(folder *os.Root, name string, t *task) error {
	now, err := readVersion(folder, name, t.Before.Uncovered)
	if errors.Is(err, fs.ErrPermission) && now.Mode == t.Before.Mode && now.Size == t.Before.Size {
		return nil // all that can be known of a file that a command made unreadable
	}
	if err == nil && (!now.SameContent(t.Before) || now.Size != t.Before.Size && now.Uncovered) {
		return ErrChanged
	}
	return err
}

// readVersion returns what is at a path now. With byTime it does not read a file; see [TimeHash].
func readVersion(root *os.Root, name string, byTime bool) (Version, error) {
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return Version{}, nil
	} else if err != nil {
		return Version{}, err
	}
	v := ByTime(info)
	if v.Mode.Type() == fs.ModeSymlink {
		v.Link, err = root.Readlink(name)
	}
	if !v.Mode.IsRegular() || byTime {
		return v, err
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return v, err
	}
	defer file.Close()
	v.Uncovered = false
	v.Hash, v.Size, err = CopyHashed(io.Discard, file)
	return v, err
}

// skipsTemp reports whether a change brings back a file in a folder that the job makes. Nothing is there to be spoilt, and
// to write the file under its own name saves a third of the system calls that a deleted tree takes.
func (job Job) skipsTemp(c Change) bool {
	folder, listed := Index(job.Changes, path.Dir(c.Path))
	return job.Restores && listed && job.Changes[folder].makesFolder() && c.After.isFile() && !c.mustBeReplaced()
}

// create writes a file under its own name, which must be free.
func (r *run) create(folder *os.Root, name string, t *task) error {
	err := r.writeNew(folder, name, t, nil)
	if errors.Is(err, fs.ErrExist) {
		return ErrChanged
	}
	t.state, t.touched = placed, true
	return err
}

// stage puts the new version in a temporary file, or finds that the old file must be overwritten instead.
func (r *run) stage(folder *os.Root, name string, t *task) error {
	if t.After.Link != "" {
		t.state = staged
		err := folder.Symlink(filepath.FromSlash(t.After.Link), t.temp)
		r.recordedAttributes(t.After).giveToPath(folder, t.temp)
		return err
	}
	old := t.openOld(folder, name)
	if old != nil {
		defer old.Close()
		if r.mustKeepInode(old, t) {
			t.state = inPlace
			return nil
		}
	}
	t.state = staged
	var err error
	if source := r.sourceOf(t); source != "" {
		err = r.stageSource(source, folder, name, t)
	} else {
		err = r.writeNew(folder, t.temp, t, old)
	}
	if err != nil {
		_ = folder.Remove(t.temp)
	}
	// No new file can stand in for one in a read-only folder, or for one that has another owner.
	if errors.Is(err, fs.ErrPermission) && t.mayOverwrite(folder, name) {
		t.state = inPlace
		return nil
	}
	return err
}

// openOld returns the file whose content is to be replaced, or nil if there is none to be read.
func (t *task) openOld(folder *os.Root, name string) *os.File {
	if !t.Before.isFile() || t.Before.Moved != "" {
		return nil
	}
	old, _ := folder.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return old
}

// mustKeepInode reports whether others would be left with the old content if a new file took this one's place.
// That is just what a running program needs of its own code.
func (r *run) mustKeepInode(old *os.File, t *task) bool {
	info, err := old.Stat()
	switch {
	case err != nil, t.mustBeReplaced():
		return false
	case !canReplace:
		return true
	case hasOtherNames(info):
		return t.InPlace && !isRunning(old)
	}
	return r.job.Restores && mayBeOpen(old) && !isProgram(old) && checkOpenable(old.Name(), info, 0o200) == nil
}

// isProgram knows ELF and Mach-O files and scripts by their first bytes.
func isProgram(file *os.File) bool {
	start := make([]byte, 4)
	n, _ := file.ReadAt(start, 0)
	marks := []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "#!"}
	return slices.ContainsFunc(marks, func(mark string) bool { return bytes.HasPrefix(start[:n], []byte(mark)) })
}

// mayOverwrite reports whether writing into the file would reach only the names that the change is meant for.
func (t *task) mayOverwrite(folder *os.Root, name string) bool {
	info, err := folder.Lstat(name)
	return err == nil && t.rewrites() && !t.mustBeReplaced() && (t.InPlace || !hasOtherNames(info))
}

// writeNew makes a file that holds the task's new version. Old is the file that it is to replace, if any.
func (r *run) writeNew(folder *os.Root, name string, t *task, old *os.File) (err error) {
	mode := fs.FileMode(0o600)
	if r.hasDefaultMode(t) {
		mode = 0o666
	}
	file, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := r.fill(file, t); err != nil {
		return err
	}
	if old != nil && t.After.Attrs == t.Before.Attrs {
		if err := attributesOfFile(old).giveTo(file); err != nil {
			return err
		}
	} else {
		_ = r.recordedAttributes(t.After).giveTo(file) // as far as the user may
	}
	if r.hasDefaultMode(t) {
		return t.learnMode(file.Stat())
	}
	return file.Chmod(t.After.Mode)
}

// fill writes the new content from the start of a file, and only then cuts off what is left of the old.
// So the old content still has its room on the disk if the write fails.
func (r *run) fill(file *os.File, t *task) error {
	if err := CopyContent(file, r.writer.Contents, t.After.Hash); err != nil {
		return err
	}
	if t.state == inPlace {
		if err := file.Truncate(t.After.Size); err != nil {
			return err
		}
	}
	if r.job.Restores {
		return nil
	}
	return file.Sync()
}

func (r *run) moveIntoPlace(folder *os.Root, name string, t *task) error {
	t.touched = true
	err := folder.Rename(t.temp, name)
	if t.state == staged && err == nil {
		t.state = placed
	}
	if t.Before.Exists() && r.sourceOf(t) != "" {
		_ = folder.Remove(t.temp) // a rename leaves both names if they are one file's
	}
	// A mount point cannot be replaced, nor can another user's file in a sticky folder.
	if (errors.Is(err, syscall.EBUSY) || errors.Is(err, fs.ErrPermission)) && t.mayOverwrite(folder, name) {
		_ = folder.Remove(t.temp)
		return r.overwrite(folder, name, t)
	}
	return err
}

// overwrite writes into the file itself.
func (r *run) overwrite(folder *os.Root, name string, t *task) (err error) {
	t.state = inPlace
	if err := errors.Join(CopyContent(io.Discard, r.writer.Contents, t.After.Hash), r.syncNote()); err != nil {
		return err
	}
	t.touched = true
	file, err := folder.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if r.job.Restores && errors.Is(err, fs.ErrPermission) && folder.Chmod(name, t.Before.Mode|0o200) == nil {
		file, err = folder.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := r.fill(file, t); err != nil {
		return err
	}
	if t.After.Attrs != t.Before.Attrs {
		_ = r.recordedAttributes(t.After).giveTo(file) // as far as the user may
	}
	r.copyTime(folder, name, t)
	if info, err := file.Stat(); err != nil || info.Mode()&ModeBits == t.After.Mode {
		return err
	}
	return file.Chmod(t.After.Mode)
}

// writeNow does all for one file. Where there is no room for two copies, it overwrites the old one.
func (r *run) writeNow(folder *os.Root, name string, t *task) error {
	err := r.stage(folder, name, t)
	switch {
	case err == nil && t.state == staged:
		return r.moveIntoPlace(folder, name, t)
	case err == nil, NoSpace(err) && t.mayOverwrite(folder, name):
		return r.overwrite(folder, name, t)
	}
	return err
}

package rehearsal

import (
	"context"
	"io"
	"io/fs"
	"os"
	"strings"

	"rein/internal/change"
	"rein/internal/checkpoint"
	"rein/internal/parallel"
	"rein/internal/repo"
	"rein/internal/shell/seal"
	"rein/internal/textfile"
)

const (
	// Past these, an ignored folder's changed files are not read.
	maxIgnoredFiles, maxIgnoredBytes = 1000, 64 << 20

	maxIndexSize = 256 << 20
)

// compareAll gives each pair its Before and After.
func compareAll(ctx context.Context, pairs []*pair, copied *seal.Copy) error {
	markBulk(pairs)
	return parallel.Each(ctx, len(pairs), func(i int) error { return pairs[i].compare(copied) })
}

func markBulk(pairs []*pair) {
	files, bytes := map[string]int{}, map[string]int64{}
	for _, p := range pairs {
		for _, info := range []fs.FileInfo{p.realInfo, p.upperInfo} {
			if p.ignored != "" && isFile(info) && info.Size() <= textfile.MaxSize {
				files[p.ignored]++
				bytes[p.ignored] += info.Size()
			}
		}
	}
	for _, p := range pairs {
		p.bulk = files[p.ignored] > maxIgnoredFiles || bytes[p.ignored] > maxIgnoredBytes
	}
}

func isFile(info fs.FileInfo) bool { return info != nil && info.Mode().IsRegular() }

func (p *pair) compare(copied *seal.Copy) (err error) {
	if p.Git != "" && p.realInfo == nil && strings.HasSuffix(p.Path, ".lock") {
		return nil // a git that was cut short left it, and it would stop every other
	}
	if isFile(p.upperInfo) && p.upperInfo.Mode()&(fs.ModeSetuid|fs.ModeSetgid) != 0 {
		p.Build = "" // a program that lends the user's rights to others must be seen
	}
	p.InPlace = p.isWrittenThroughLink(copied)
	unread := p.Build != "" || p.bulk || p.IsGit(repo.Object) || p.isCompiled()
	if p.Before, err = versionOf(p.real, p.realInfo, unread, p.InPlace); err != nil {
		return err
	}
	if p.After, err = versionOf(p.upper, p.upperInfo, unread, p.InPlace); err != nil {
		return err
	}
	if err := p.settleUnread(); err != nil {
		return err
	}
	if p.differs() && p.realInfo != nil {
		p.stale = changedSince(p.realInfo, copied.Started) && (!p.realInfo.IsDir() || p.After.Mode.IsDir())
		p.busy = isFile(p.realInfo) && change.IsBeingWritten(p.real)
	}
	if p.IsGit(repo.Index) && isFile(p.realInfo) && isFile(p.upperInfo) {
		p.settleIndex(copied.Index)
	}
	return nil
}

// isCompiled reports whether the real file is an ignored program, object or library. Such a file is moved and not read,
// so that undo gives it back with its time: with a new one, make would call it up to date.
func (p *pair) isCompiled() bool {
	if p.ignored == "" || !isFile(p.realInfo) {
		return false
	}
	file, err := openUnnoticed(p.real)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 4)
	_, _ = file.Read(start) // a shorter file is neither
	return string(start) == "\x7fELF" || string(start) == "!<ar"
}

// versionOf hashes a file, but knows it by its time if it is to be unread, is large or may not be read.
// With whole it hashes any file that it may read.
func versionOf(name string, info fs.FileInfo, unread, whole bool) (v change.Version, err error) {
	if info == nil {
		return v, nil
	}
	v = change.ByTime(info)
	if v.Mode.IsRegular() && (whole || !unread && v.Size <= textfile.MaxSize) {
		if hash, size, err := hashOf(name); !os.IsPermission(err) {
			return change.Version{Mode: v.Mode, Hash: hash, Size: size}, err
		}
	}
	switch v.Mode.Type() {
	case fs.ModeSymlink:
		v.Link, err = os.Readlink(name)
	case 0, fs.ModeNamedPipe:
		v.Moved = checkpoint.ToBeMoved
	}
	return v, err
}

func hashOf(name string) (hash string, size int64, err error) {
	file, err := openUnnoticed(name)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	return change.CopyHashed(io.Discard, file)
}

// settleUnread reads two files of one size that are known only by their times. A file that is opened for writing is in
// the copy whether it changes or not, and `tar x` can change one and leave it its time.
func (p *pair) settleUnread() error {
	if !isFile(p.realInfo) || !isFile(p.upperInfo) || p.Before.Moved == "" || p.After.Moved == "" || p.Before.Size != p.After.Size {
		return nil
	}
	sameTime := p.Before.Hash == p.After.Hash
	if p.Build != "" && !sameTime { // the next build goes by its time, so that is change enough
		return nil
	}
	before, errBefore := versionOf(p.real, p.realInfo, false, true)
	after, err := versionOf(p.upper, p.upperInfo, false, true)
	switch {
	case errBefore != nil:
		return errBefore
	case before.Same(after):
		p.After = p.Before
	case sameTime && before.Hash != after.Hash:
		p.Before, p.After = before, after
	}
	return err
}

// settleIndex compares git's index by what it stages, because `git status` rewrites it, in the seal and outside.
func (p *pair) settleIndex(atStart *os.File) {
	p.staged = p.stagedIn(p.real)
	made, first := p.stagedIn(p.upper), p.staged
	if p.stale && atStart != nil && atStart.Name() == p.real {
		index, _ := io.ReadAll(io.NewSectionReader(atStart, 0, maxIndexSize)) // one that cannot be read stages nothing
		first = p.stagedBy(index)
		p.stale = first != p.staged
	}
	if made == first || made == p.staged {
		p.After = p.Before
	}
}

func (p *pair) stagedIn(name string) uint32 {
	index, _ := textfile.ReadFile(name, maxIndexSize) // one that cannot be read stages nothing
	return p.stagedBy(index)
}

func (p *pair) stagedBy(index []byte) uint32 {
	return repo.StagedSum(strings.TrimSuffix(p.real, strings.TrimPrefix(p.Path, p.Git)), index)
}

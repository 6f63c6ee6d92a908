package rehearsal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rein/internal/change"
	"rein/internal/shell/seal"
)

// pair is one path, as it really is and as the command left it.
type pair struct {
	change.Change
	real, upper         string      // absolute
	realInfo, upperInfo fs.FileInfo // nil where there is nothing

	ignored string // the ignored file or folder that it is, or is in
	bulk    bool   // that folder holds too many changes to read them
	stale   bool   // the real one has changed since the command began
	busy    bool   // another program has the real one open for writing
	staged  uint32 // for git's index, what the real one staged when it was read
}

func (p *pair) differs() bool { return !p.Before.Same(p.After) }

type walk struct {
	ctx       context.Context
	workspace string
	started   time.Time // when the command did

	pairs  []*pair
	warm   []string // the caches to keep, relative to their layer
	walls  []seal.Wall
	closed closedPaths

	trackedInCaches map[string][]string // by repository

	top string // the real folder of the layer in hand
}

func (w *walk) layer(layer seal.Layer, isGitFolder bool) error {
	rel, err := filepath.Rel(w.workspace, layer.Real)
	if err != nil {
		return err
	}
	top := &pair{Change: change.Change{Path: filepath.ToSlash(rel)}, real: layer.Real, upper: layer.Upper}
	if top.realInfo, err = os.Lstat(top.real); err != nil {
		return err
	}
	if top.upperInfo, err = os.Lstat(top.upper); err != nil {
		return err
	}
	w.top = layer.Real
	w.closed.open(top.upper, top.upperInfo)
	at := place{}
	if isGitFolder {
		at.git = top.Path
	}
	_, err = w.folder(top, w.inside(at, top), true)
	return err
}

func isFolder(info fs.FileInfo) bool { return info != nil && info.IsDir() }

// folder pairs what a folder holds. If it is merged, a real entry that the upper folder does not name stays.
// It reports whether it passed over a cache.
func (w *walk) folder(folder *pair, at place, merged bool) (passedCache bool, err error) {
	made, err := list(folder.upper, isFolder(folder.upperInfo))
	if err != nil {
		return false, err
	}
	names := made
	if !merged {
		old, err := list(folder.real, isFolder(folder.realInfo))
		if errors.Is(err, fs.ErrPermission) {
			w.walls = append(w.walls, seal.Wall{Kind: seal.Unsupported, Detail: "delete the unreadable folder " + folder.Path})
		} else if err != nil {
			return false, err
		}
		names = slices.Compact(slices.Sorted(slices.Values(slices.Concat(made, old))))
	}
	for _, name := range names {
		_, inUpper := slices.BinarySearch(made, name)
		p, err := w.pairOf(folder, name, inUpper)
		if err != nil {
			return false, err
		}
		isCache, err := w.visit(p, at, merged)
		if err != nil {
			return false, err
		}
		passedCache = passedCache || isCache
	}
	return passedCache, w.ctx.Err()
}

func (w *walk) pairOf(folder *pair, name string, inUpper bool) (p *pair, err error) {
	p = &pair{real: filepath.Join(folder.real, name), upper: filepath.Join(folder.upper, name)}
	if p.Path = folder.Path + "/" + name; folder.Path == "." || isOutside(folder.Path) {
		rel, _ := filepath.Rel(w.workspace, p.real) // both are absolute
		p.Path = filepath.ToSlash(rel)
	}
	if inUpper {
		if p.upperInfo, err = os.Lstat(p.upper); err != nil {
			return nil, err
		}
		// A whiteout, which marks a deletion, is a device. A socket died with the command.
		if p.upperInfo.Mode()&(fs.ModeDevice|fs.ModeSocket) != 0 {
			p.upperInfo = nil
		} else {
			w.closed.open(p.upper, p.upperInfo)
		}
	}
	if isFolder(folder.realInfo) {
		if p.realInfo, err = os.Lstat(p.real); errors.Is(err, fs.ErrPermission) {
			w.walls = append(w.walls, seal.Wall{Kind: seal.Unsupported, Detail: "change the unreadable folder " + folder.Path})
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return p, nil
}

// visit adds a pair and all below it, unless it is a cache or was made only to hold one.
func (w *walk) visit(p *pair, outer place, merged bool) (isCache bool, err error) {
	at := outer.of(p)
	p.ignored, p.Git = at.ignored, at.git
	if at.ignored != "" || at.build == p.Path {
		p.Build = at.build
	}
	if p.Git == "" && w.isToolCache(p) {
		w.keepWarm(p, at)
		return true, nil
	}
	first := len(w.pairs)
	if p.Path != "." {
		w.pairs = append(w.pairs, p)
	}
	if !isFolder(p.realInfo) && !isFolder(p.upperInfo) {
		return false, nil
	}
	merged = merged && isFolder(p.upperInfo) && !isOpaque(p.upper)
	passedCache, err := w.folder(p, w.inside(at, p), merged)
	if passedCache && (p.realInfo == nil || !p.realInfo.IsDir() && !isOpaque(p.upper)) && len(w.pairs) == first+1 {
		w.pairs = w.pairs[:first]
		return true, err
	}
	return false, err
}

// list returns the names in a folder, sorted.
func list(folder string, exists bool) ([]string, error) {
	if !exists {
		return nil, nil
	}
	dir, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	slices.Sort(names)
	return names, err
}

// closedPaths are the paths in the copy that the command closed to their own owner, as `chmod 0` does, outermost first.
// They are opened only while rein works on them, so that the copy can be read again.
type closedPaths []closedPath

type closedPath struct {
	name       string
	mode, open fs.FileMode
}

func (c *closedPaths) open(name string, info fs.FileInfo) {
	open := info.Mode() | 0o400
	if info.IsDir() {
		open |= 0o700
	}
	if open != info.Mode() && info.Mode().Type()&fs.ModeNamedPipe == 0 {
		*c = append(*c, closedPath{name, info.Mode(), open})
		_ = os.Chmod(name, open) // if it matters, reading fails
	}
}

func (c closedPaths) reopen() {
	for _, closed := range c {
		_ = os.Chmod(closed.name, closed.open) // if it matters, reading fails
	}
}

func (c closedPaths) close() {
	for _, closed := range slices.Backward(c) {
		_ = os.Chmod(closed.name, closed.mode) // it may have landed
	}
}

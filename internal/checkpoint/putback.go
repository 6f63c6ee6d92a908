package checkpoint

import (
	"crypto/rand"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"rein/internal/change"
)

// PutBack brings kept versions back, one for each path, as a turn of its own that can be undone.
// What it overwrites is kept in turn. It returns the paths that it changed.
func (s *Store) PutBack(versions ...Kept) (paths []string, err error) {
	err = s.betweenSteps(func(history) error {
		changes, err := s.changesToPutBack(versions)
		if err != nil || len(changes) == 0 {
			return err
		}
		paths = change.FilePaths(changes)
		return s.restore(kindRecover, changes, changes, func(list string) ([]record, error) {
			turn := Mark{Conversation: kindRecover + "-" + rand.Text()[:8]}
			return []record{{Kind: kindStep, Mark: turn, Write: true, Changes: list}, {Kind: kindRecover, Changes: list}}, nil
		})
	})
	return paths, err
}

func (s *Store) changesToPutBack(versions []Kept) (changes []change.Change, err error) {
	top, err := os.Stat(s.workspace.root)
	if err != nil {
		return nil, err
	}
	l := s.newLanding(s.ctx)
	l.folderMode = top.Mode().Perm() | 0o700 // the old folders' modes are not kept, and the workspace's is a fair guess
	for _, k := range slices.SortedFunc(slices.Values(versions), func(a, b Kept) int { return strings.Compare(a.Path, b.Path) }) {
		folders, err := l.makeFolders(path.Dir(k.Path))
		if err != nil {
			return nil, fmt.Errorf("%s: a file or a link stands where its folder was: move that away first", k.Path)
		}
		now, err := l.version(k.Path)
		if err != nil {
			return nil, err
		}
		if now.Exists() && !isKeepable(now) {
			return nil, fmt.Errorf("%s is now a folder, or something else that cannot be kept: move it away first", k.Path)
		}
		l.latest[k.Path] = k.Version
		changes = append(append(changes, folders...), change.Change{Path: k.Path, Before: now, After: k.Version, InPlace: true})
	}
	return change.Net(changes), nil
}

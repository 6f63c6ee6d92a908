package secret

import (
	"path/filepath"
	"sync"
	"sync/atomic"

	"rein/internal/folders"
	"rein/internal/watch"
)

// maxWatched leaves the user's other programs their share of the system's watches. A larger workspace is walked.
const maxWatched = 20_000

// fileSearch tells a keeper of the secret files in its workspace. Once a walk has seen every folder and has put a watch
// on it, the watcher's events say all that is new, and nothing is walked until the watcher misses some.
type fileSearch struct {
	keeper  *Keeper
	watcher watch.Watcher

	mu     sync.Mutex   // held until the events that were taken are dealt with, so that no other look goes ahead without them
	root   uint64       // the workspace's inode: no event tells that a folder above it has been replaced
	gaps   int64        // how often events may have been missed; it starts at 1, for all that came before the first walk
	filled atomic.Int64 // how many of those gaps a walk has made up for, by seeing and watching every folder
}

func newFileSearch(k *Keeper) *fileSearch {
	return &fileSearch{keeper: k, watcher: watch.Watcher{NamesOnly: true, Limit: maxWatched}, gaps: 1}
}

// find tells the keeper of the secret files within reach, and reports whether it missed none.
func (s *fileSearch) find(limit reach) (whole bool) {
	gaps := s.followEvents()
	if gaps == s.filled.Load() {
		return true
	}
	root := s.keeper.options.Workspace
	if limit == glanceReach { // a process with watches takes milliseconds longer to exit, which a short run would feel
		return s.walk([]string{root}, limit, isOwnFolder)
	}
	watched := s.watcher.Add(root, root)
	if whole = s.walk([]string{root}, limit, s.watchIfOwn); whole && watched {
		s.filled.Store(gaps)
	}
	return whole
}

// followEvents looks at the files and folders that have appeared, and returns the number of gaps so far.
func (s *fileSearch) followEvents() (gaps int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	events, complete := s.watcher.Take()
	if now, _ := folders.StampOf(s.keeper.options.Workspace); now.Inode != s.root { // a missing one has none
		s.root, complete = now.Inode, false
	}
	var appeared []string
	for event := range events {
		switch {
		case event.Path == s.keeper.options.Workspace: // it may have been replaced
			complete = false
		case !event.Folder:
			s.keeper.watchSecret([]string{event.Path})
		case s.watchIfOwn(event.Path):
			appeared = append(appeared, event.Path)
		}
	}
	if !s.walk(appeared, stepReach, s.watchIfOwn) || !complete {
		s.gaps++
	}
	return s.gaps
}

func (s *fileSearch) walk(tops []string, limit reach, enter func(dir string) bool) (whole bool) {
	return s.keeper.folders.Walk(s.keeper.life, tops, limit.Reach, enter, func(found *folders.Folder) {
		for _, path := range found.Picked {
			s.keeper.watch(path)
		}
	})
}

func (s *fileSearch) watchIfOwn(dir string) (own bool) {
	if own = isOwnFolder(dir); own {
		s.watcher.Add(dir, dir)
	}
	return own
}

// isOwnFolder leaves out the folders of other people's packages and of caches. Their keys are test data.
func isOwnFolder(dir string) bool {
	switch filepath.Base(dir) {
	case ".git", "node_modules", "site-packages", "__pycache__", ".cache", ".npm", ".rustup", ".Trash":
		return false
	}
	return !hasEnding(filepath.ToSlash(dir), "/go/pkg/mod", "/.cargo/registry", "/.m2/repository", "/.gradle/caches")
}

package checkpoint

import (
	"maps"
	"os"
	"path"
	"slices"

	"rein/internal/change"
	"rein/internal/repo"
	"rein/internal/watch"
)

// maxListed bounds the listing of one ignored folder, and so what it can add to a checkpoint's time.
const maxListed = 1000

// uncoveredChanges are what a command did where undo can only say so.
type uncoveredChanges struct {
	ignored []change.Change // in ignored folders; one for a folder stands for all that it holds
	git     []gitChange
}

// lookout notices what happens in ignored folders and in git. It saves no content, and forgets all when rein exits.
// It passes over build folders, which are large, change often and hold nothing that is lost for good.
type lookout struct {
	workspace workspace
	stateDir  string
	watcher   watch.Watcher

	listings     map[string]listing     // by ignored folder
	repositories map[string]*repository // by the folder that holds .git
	pending      uncoveredChanges       // seen, and not yet recorded
}

// listing holds what stat says of an ignored folder and the paths nearest to its top.
// A folder that did not fit is marked as excluded, and only its time tells that something in it came or went.
type listing map[string]*entry

// look adds to pending what has changed since the last look. The scan tells it which folders are not covered.
func (l *lookout) look(found *scan) {
	stale := l.staleListings()
	for _, u := range found.updates {
		if u.now == nil || !u.now.excluded {
			delete(l.listings, u.path)
		}
	}
	for _, folder := range found.excluded {
		if name := path.Base(folder); name == gitFolder {
			l.addRepository(path.Dir(folder))
		} else if !IsBuildFolder(name) {
			l.relist(folder)
			delete(stale, folder)
		}
	}
	for folder := range stale {
		if l.listings[folder] != nil {
			l.relist(folder)
		}
	}
	l.lookAtGit()
}

// staleListings returns the ignored folders in which something may have changed.
func (l *lookout) staleListings() map[string]bool {
	stale := map[string]bool{}
	events, complete := l.watcher.Take()
	for event := range events { // an ignored folder, or that and one name
		stale[event.Path], stale[path.Dir(event.Path)] = true, true
	}
	if !complete {
		for folder := range l.listings {
			stale[folder] = true
		}
	}
	return stale
}

func (l *lookout) relist(folder string) {
	before, after := l.listings[folder], l.list(folder)
	l.listings[folder] = after
	if before != nil {
		l.pending.ignored = append(l.pending.ignored, compareListings(folder, before, after)...)
	}
}

// list goes breadth first.
func (l *lookout) list(top string) listing {
	found := listing{top: l.stat(top)}
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		folder, room := queue[0], maxListed-len(found)
		if !found[folder].coversContent() {
			continue
		}
		l.watcher.Add(l.workspace.abs(folder), top)
		names, err := l.workspace.names(folder, room+1)
		if err != nil || len(names) > room {
			found[folder].excluded = true
			continue
		}
		slices.Sort(names)
		for _, name := range names {
			rel := folder + "/" + name
			e := l.stat(rel)
			if e == nil || rel == l.stateDir || change.IsTemporary(name) || e.Mode.IsDir() && IsBuildFolder(name) {
				continue
			}
			found[rel], queue = e, append(queue, rel)
		}
	}
	return found
}

func (l *lookout) stat(rel string) *entry {
	info, err := os.Lstat(l.workspace.abs(rel))
	if err != nil {
		return nil
	}
	e := &entry{Version: change.Version{Mode: info.Mode().Type(), Size: info.Size()}}
	e.inode, _, _ = identity(info)
	e.uncover(info)
	return e
}

// compareListings goes into a folder only if both listings have its entries.
func compareListings(top string, before, after listing) (changes []change.Change) {
	entered := func(rel string) bool { return before[rel].coversContent() && after[rel].coversContent() }
	all := maps.Clone(before)
	maps.Copy(all, after)
	for rel := range all {
		if (rel == top || entered(path.Dir(rel))) && !entered(rel) && before[rel].version() != after[rel].version() {
			changes = append(changes, changeOf(rel, before[rel], after[rel]))
		}
	}
	slices.SortFunc(changes, change.ByPath)
	return changes
}

func (l *lookout) addRepository(folder string) {
	if l.repositories[folder] != nil {
		return
	}
	l.repositories[folder] = &repository{}
	if root := repo.Root(l.workspace.abs(folder)); root != "" {
		l.repositories[folder].read(root)
	}
}

func (l *lookout) lookAtGit() {
	l.addRepository(".")
	for folder, r := range l.repositories {
		root := repo.Root(l.workspace.abs(folder))
		if root == "" || folder != "." && root != l.workspace.abs(folder) {
			continue
		}
		before := r.state
		if r.read(root); r.state != before {
			l.pending.git = append(l.pending.git, gitChange{folder, before, r.state})
		}
	}
}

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

// uncoveredWatch notices what happens in ignored folders and in git. It saves no content, and forgets all when rein exits.
// It passes over build folders, which are large, change often and hold nothing that is lost for good.
type uncoveredWatch struct {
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
func (u *uncoveredWatch) look(found *scan) {
	stale := u.staleListings()
	for _, updated := range found.updates {
		if updated.now == nil || !updated.now.excluded {
			delete(u.listings, updated.path)
		}
	}
	for _, folder := range found.excluded {
		if name := path.Base(folder); name == gitFolder {
			u.addRepository(path.Dir(folder))
		} else if !IsBuildFolder(name) {
			u.relist(folder)
			delete(stale, folder)
		}
	}
	for folder := range stale {
		if u.listings[folder] != nil {
			u.relist(folder)
		}
	}
	u.lookAtGit()
}

// staleListings returns the ignored folders in which something may have changed.
func (u *uncoveredWatch) staleListings() map[string]bool {
	stale := map[string]bool{}
	events, complete := u.watcher.Take()
	for event := range events { // an ignored folder, or that and one name
		stale[event.Path], stale[path.Dir(event.Path)] = true, true
	}
	if !complete {
		for folder := range u.listings {
			stale[folder] = true
		}
	}
	return stale
}

func (u *uncoveredWatch) relist(folder string) {
	before, after := u.listings[folder], u.list(folder)
	u.listings[folder] = after
	if before != nil {
		u.pending.ignored = append(u.pending.ignored, compareListings(folder, before, after)...)
	}
}

// list goes breadth first.
func (u *uncoveredWatch) list(top string) listing {
	found := listing{top: u.stat(top)}
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		folder, room := queue[0], maxListed-len(found)
		if !found[folder].coversContent() {
			continue
		}
		u.watcher.Add(u.workspace.abs(folder), top)
		names, err := u.workspace.names(folder, room+1)
		if err != nil || len(names) > room {
			found[folder].excluded = true
			continue
		}
		slices.Sort(names)
		for _, name := range names {
			rel := folder + "/" + name
			e := u.stat(rel)
			if e == nil || rel == u.stateDir || change.IsTemporary(name) || e.Mode.IsDir() && IsBuildFolder(name) {
				continue
			}
			found[rel], queue = e, append(queue, rel)
		}
	}
	return found
}

func (u *uncoveredWatch) stat(rel string) *entry {
	info, err := os.Lstat(u.workspace.abs(rel))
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

func (u *uncoveredWatch) addRepository(folder string) {
	if u.repositories[folder] != nil {
		return
	}
	u.repositories[folder] = &repository{}
	if root := repo.Root(u.workspace.abs(folder)); root != "" {
		u.repositories[folder].read(root)
	}
}

func (u *uncoveredWatch) lookAtGit() {
	u.addRepository(".")
	for folder, r := range u.repositories {
		root := repo.Root(u.workspace.abs(folder))
		if root == "" || folder != "." && root != u.workspace.abs(folder) {
			continue
		}
		before := r.state
		if r.read(root); r.state != before {
			u.pending.git = append(u.pending.git, gitChange{folder, before, r.state})
		}
	}
}

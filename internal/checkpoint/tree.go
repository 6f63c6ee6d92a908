package checkpoint

import (
	"cmp"
	"path"
	"strings"
)

// tree holds the entry of every covered path.
type tree struct {
	folders        map[string]map[string]*entry // the entries of each covered folder, by name
	entries, bytes int64

	// listedAt has the stamp of each folder whose listing matched its entries here. While the folder keeps that stamp,
	// a scan need not list it again. It is kept only in memory.
	listedAt map[string]uint64
}

// update gives a path a new entry.
type update struct {
	path     string
	old, now *entry
}

// growth is what the update adds to the size of the workspace.
func (u update) growth() (entries, bytes int64) {
	oldEntries, oldBytes := u.old.weight()
	entries, bytes = u.now.weight()
	return entries - oldEntries, bytes - oldBytes
}

func (e *entry) weight() (entries, bytes int64) {
	switch {
	case e == nil:
		return 0, 0
	case e.Uncovered:
		return 1, 0
	}
	return 1, e.Size
}

// set ignores a path whose folder is not in the tree, so a folder must be set before what it holds.
func (t *tree) set(rel string, e *entry) {
	folder, name := path.Split(rel) // unlike path.Dir, it spends no time on cleaning
	folder = cmp.Or(strings.TrimSuffix(folder, "/"), ".")
	siblings := t.folders[folder]
	if siblings == nil {
		return
	}
	if (siblings[name] == nil) != (e == nil) {
		delete(t.listedAt, folder)
	}
	entries, bytes := update{old: siblings[name], now: e}.growth()
	t.entries += entries
	t.bytes += bytes
	if e == nil {
		delete(siblings, name)
	} else {
		siblings[strings.Clone(name)] = e // or the name would keep its whole path in memory
	}
	if !e.coversContent() {
		for inner := range t.folders[rel] {
			t.set(path.Join(rel, inner), nil)
		}
		delete(t.folders, rel)
		delete(t.listedAt, rel)
	} else if t.folders[rel] == nil {
		t.folders[rel] = map[string]*entry{}
	}
}

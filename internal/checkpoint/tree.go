package checkpoint

import (
	"os"
	"strings"
)

// tree is the covered part of the workspace as the last scan found it.
type tree struct {
	folders map[string]map[string]*node // the entries of each covered folder, by name
	entries int
	bytes   int64

	index  *os.File
	end    int64
	logged int // updates in the index
}

// update gives a path a new node.
type update struct {
	path     string
	old, now *node
}

// set takes a folder's update before those of its entries.
func (t *tree) set(path string, n *node) {
	folder, name := split(path)
	entries := t.folders[folder]
	if entries == nil {
		return
	}
	lessEntries, lessBytes := entries[name].weight()
	moreEntries, moreBytes := n.weight()
	t.entries, t.bytes = t.entries+moreEntries-lessEntries, t.bytes+moreBytes-lessBytes
	if n == nil {
		delete(entries, name)
	} else {
		entries[strings.Clone(name)] = n
	}
	if n == nil || !n.Mode.IsDir() || n.opaque {
		for name := range t.folders[path] {
			t.set(join(path, name), nil)
		}
		delete(t.folders, path)
	} else if t.folders[path] == nil {
		t.folders[path] = map[string]*node{}
	}
}

func (t *tree) close() {
	if t.index != nil {
		t.index.Close()
	}
	*t = tree{}
}

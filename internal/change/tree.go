package change

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// tree is the folder that a job cannot leave. It is the workspace, unless git's folder lies outside that.
type tree struct {
	*os.Root
	workspace string // the way from it to the workspace
}

func (w Writer) openTree(job Job) (t tree, err error) {
	levels := 0
	for _, c := range job.Changes {
		levels = max(levels, (len(c.Git)-len(trimParents(c.Git)))/len("../"))
	}
	top := w.Root
	for range levels {
		top, t.workspace = filepath.Dir(top), path.Join(filepath.Base(top), t.workspace)
	}
	t.Root, err = os.OpenRoot(top)
	return t, err
}

// trimParents turns "../../a/.git" into "a/.git".
func trimParents(rel string) string {
	for strings.HasPrefix(rel, "../") {
		rel = rel[len("../"):]
	}
	return rel
}

// at returns the tree's name for a path that is relative to the workspace.
func (t tree) at(rel string) string { return path.Join(t.workspace, rel) }

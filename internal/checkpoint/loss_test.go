//go:build unix

package checkpoint

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"rein/internal/testkit"

	"pgregory.net/rapid"
)

// hoard works in a workspace that has all that undo does not cover, and remembers every content that must never be lost.
// No two contents are alike, so a content stands for the work that went into it.
type hoard struct {
	*world
	serial int
	owed   map[string]string // contents that a restore took off the disk, and where each was
}

const hoardFileLimit = 40

var hoardPath = rapid.SampledFrom([]string{"a", "b", "src/a", "src/b", "data/a", "data/raw/b", "dist/a", "notes/a"})

func (h *hoard) content(t *rapid.T) string {
	h.serial++
	return fmt.Sprint("content ", h.serial, strings.Repeat(".", rapid.SampledFrom([]int{0, 0, hoardFileLimit}).Draw(t, "padding")))
}

// edit changes the workspace at random. An edit that does not fit what is there fails, which is as good.
func (h *hoard) edit(t *rapid.T) {
	rel := hoardPath.Draw(t, "path")
	switch rapid.SampledFrom([]string{"save", "save", "remove", "remove its folder", "move", "ignore"}).Draw(t, "edit") {
	case "save":
		h.put(rel + "=" + h.content(t))
	case "remove":
		h.remove(rel)
	case "remove its folder":
		if folder := path.Dir(rel); folder != "." {
			h.remove(folder)
		}
	case "move":
		_ = os.Rename(h.abs(rel), h.abs(hoardPath.Draw(t, "to")))
	case "ignore":
		h.serial++
		h.put(fmt.Sprint(".gitignore=#", h.serial, "\ndata/\ndist/\n", rapid.SampledFrom([]string{"", "notes/"}).Draw(t, "rule")))
	}
}

// runCommand makes edits, of which any may be the user's: nothing tells the two apart.
func (h *hoard) runCommand(t *rapid.T) {
	h.command(func() {
		for range rapid.IntRange(0, 3).Draw(t, "edits") {
			h.edit(t)
		}
	})
}

func (h *hoard) runJob(t *rapid.T) {
	job, _ := h.startJob()
	h.edit(t)
	h.runCommand(t)
	h.leave(job)
}

func (h *hoard) nextTurn(*rapid.T) { h.mark.Turn++; h.store.StartScan() }

// files returns where each content is.
func (h *hoard) files() map[string]string {
	files := map[string]string{}
	for rel, s := range h.picture() {
		if s.mode.IsRegular() {
			files[s.text] = rel
		}
	}
	return files
}

func (h *hoard) restore(r *Restore, err error) {
	if errors.Is(err, ErrNothing) {
		return
	}
	before := h.files()
	testkit.Must(h, h.planned(r, err).Apply(true))
	after := h.files()
	for content, rel := range before {
		if after[content] == "" {
			h.owed[content] = rel
		}
	}
}

// packAndUndo turns an uncovered file into a covered one, in one step or two. Undo must leave that where it is.
func (h *hoard) packAndUndo(t *rapid.T) {
	source := rapid.SampledFrom([]string{"big", "data/only", "data/raw/only"}).Draw(t, "source")
	h.put(".gitignore=data/\ndist/", source+"="+h.content(t)+strings.Repeat(".", hoardFileLimit))
	h.nextTurn(t)
	packed := fmt.Sprint("packed", h.serial)
	step := h.begin()
	h.put(packed + "=" + packed)
	if rapid.Bool().Draw(t, "in two steps") {
		h.end(step)
		step = h.begin()
	}
	h.remove(source)
	h.end(step)
	h.runCommand(t)
	h.restore(h.store.Undo())
	testkit.Equal(h, h.files()[packed], packed)
}

// saveAndUndo has the user save a file while a command runs. Whatever the turn's next step does, that save is owed.
func (h *hoard) saveAndUndo(t *rapid.T) {
	h.nextTurn(t)
	h.serial++
	saved := fmt.Sprint("saved ", h.serial)
	h.command(func() { h.put("a=" + saved) })
	h.runCommand(t)
	h.restore(h.store.Undo())
	if h.files()[saved] == "" {
		h.owed[saved] = "a"
	}
}

// keptContents returns a kept version for each content.
func (h *hoard) keptContents() map[string]Kept {
	kept, err := h.store.Kept(".")
	testkit.Must(h, err)
	contents := map[string]Kept{}
	for _, k := range kept {
		content, err := h.store.Content(k.Version)
		testkit.Must(h, err)
		contents[string(content)] = k
	}
	return contents
}

func TestNoContentThatWasOnDiskAtARestoreIsBeyondRecovery(t *testing.T) {
	tempDir := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		unwatched := rapid.Bool().Draw(t, "without inotify")
		// Limits this low have the store pruned at nearly every turn.
		w := worldIn(t, tempDir()).with(func(s *Store) { s.unwatched, s.limits.file, s.limits.past = unwatched, hoardFileLimit, 1000 })
		h := &hoard{world: w, owed: map[string]string{}}
		h.put(".gitignore=data/\ndist/", "a=first a", "b="+largeText, "data/a=first data", "dist/a=built", "notes/a=first note")
		t.Repeat(map[string]func(*rapid.T){
			"command": h.runCommand,
			"job":     h.runJob,
			"write":   func(t *rapid.T) { h.write(hoardPath.Draw(t, "path") + "=" + h.content(t)) },
			"user":    h.edit,
			"pack":    h.packAndUndo,
			"save":    h.saveAndUndo,
			"undo":    func(*rapid.T) { h.restore(h.store.Undo()) },
			"redo":    func(*rapid.T) { h.restore(h.store.Redo()) },
			"rewind":  func(t *rapid.T) { h.restore(h.store.Rewind("c", rapid.IntRange(1, h.mark.Step+1).Draw(t, "step"))) },
			"turn":    h.nextTurn,
			"restart": func(*rapid.T) { h.restart() },
		})
		h.restart()
		kept := h.keptContents()
		for _, content := range slices.Sorted(maps.Keys(h.owed)) {
			k, found := kept[content]
			if !found {
				t.Fatalf("%q, which was in %s, is not kept", content, h.owed[content])
			}
			_, err := h.store.PutBack(k)
			testkit.Must(h, err)
			testkit.Equal(h, h.picture()[k.Path].text, content)
		}
	})
}

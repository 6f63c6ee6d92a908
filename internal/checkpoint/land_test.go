//go:build unix

package checkpoint

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"rein/internal/change"
	"rein/internal/testkit"
)

// part makes the next step from edits of the form "path:old>new", where "-" is no file.
func (w *world) part(edits ...string) Part {
	w.mark.Step++
	part := Part{Mark: w.mark}
	version := func(content string) change.Version {
		if content == "-" {
			return change.Version{}
		}
		return part.Set.Add([]byte(content), 0)
	}
	for _, edit := range edits {
		path, contents, _ := strings.Cut(edit, ":")
		old, now, _ := strings.Cut(contents, ">")
		c := change.Change{Path: path, Before: version(old), After: version(now)}
		part.Set.Changes = append(part.Set.Changes, c)
	}
	return part
}

func (w *world) land(parts ...Part) [][]change.Change {
	w.Helper()
	recorded, err := w.store.Land(w.store.ctx, parts...)
	testkit.Must(w, err)
	return recorded
}

func TestLandRecordsEachPart(t *testing.T) {
	w := newWorld(t, "a=1", "old=moved", "kind=file")
	testkit.Must(t, os.Chmod(w.abs("a"), 0o750))
	before := w.picture()
	recorded := w.land(w.part("a:1>2", "x/y/new:->1", "brief:->1"), w.part("a:2>3", "x/y/new:1>2", "brief:1>-"),
		w.part("old:moved>-", "x/moved:->moved", "kind:file>-", "kind/in:->1"))
	w.holds("a=3", "x/y/new=2", "x/moved=moved", "kind/in=1")
	w.equal("the first part", pathsOf(recorded[0]), "a", "brief", "x", "x/y", "x/y/new")
	after := w.picture()
	for _, c := range append(recorded[0], recorded[2]...) {
		if now, there := after[c.Path]; there {
			testkit.Equal(t, c.After.Mode, now.mode)
		}
	}
	testkit.Equal(t, after["a"].mode, fs.FileMode(0o750))

	testkit.Must(t, w.planned(w.store.Rewind("c", 2)).Apply(false))
	w.holds("a=2", "x/y/new=1", "brief=1", "old=moved", "kind=file")
	w.undo()
	w.expect(before)
}

func TestLandWritesNothingIfOnePathIsNotAsExpected(t *testing.T) {
	for edit, want := range map[string]string{
		"z:other>2":                              "z: " + change.ErrChanged.Error(),
		"z:->2":                                  "z: " + change.ErrChanged.Error(),
		"gone:1>2":                               "gone: " + change.ErrChanged.Error(),
		"d:1>-":                                  "d: " + change.ErrChanged.Error(),
		"out/new:->1":                            "out/new: " + change.ErrChanged.Error(),
		"z/new:->1":                              "not a directory",
		"../state:->1":                           "not a path inside",
		"y/" + strings.Repeat("n", 300) + ":->1": "too long",
	} {
		w := newWorld(t, "a=1", "z=1", "d/f=1")
		testkit.Must(t, os.Symlink(t.TempDir(), w.abs("out")))
		before := w.picture()
		_, err := w.store.Land(t.Context(), w.part("a:1>2", "b/c:->1"), w.part("d/f:1>-", edit))
		testkit.Fails(t, err, want)
		w.expect(before)
		_, err = w.store.Undo()
		w.is(err, ErrNothing)
	}
}

func TestLandDeletesALinkAndKeepsHardLinks(t *testing.T) {
	w := newWorld(t, "a=long")
	testkit.Must(t, os.Symlink("a", w.abs("link")), os.Link(w.abs("a"), w.abs("b")))
	before := w.picture()
	_, err := w.store.Land(t.Context(), w.part("a:long>2"), w.part("b:long>3"))
	testkit.Fails(t, err, "hard links to one file")
	part := w.part("a:long>2")
	part.Set.Changes = append(part.Set.Changes, change.Change{Path: "link", Before: change.Version{Mode: fs.ModeSymlink, Link: "a"}})
	w.land(part)
	w.holds("a=2", "b=2")
	testkit.Equal(t, len(w.picture()), 2)
	w.undo()
	w.expect(before)
}

func TestARunningCommandIsNotChargedWithWhatLands(t *testing.T) {
	eachDetector(t, func(t *testing.T, setUp func(*Store)) {
		w := newWorld(t, "a=1", "b=1").with(setUp)
		changes := w.command(func() {
			w.put("b=2")
			w.land(w.part("a:1>2", "b:2>3", "d/c:->1"))
		})
		w.equal("changes", pathsOf(changes), "b")
		w.undo()
		w.holds("a=1", "b=1")
	})
}

func BenchmarkLand(b *testing.B) {
	text := strings.Repeat("x", 8000)
	w := newWorld(b, "src/a="+text+"0")
	for i := 0; b.Loop(); i++ {
		w.land(w.part(fmt.Sprint("src/a:", text, i, ">", text, i+1)))
	}
}

//go:build unix

package checkpoint

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"rein/internal/change"
	"rein/internal/testkit"
)

// failer is what a test and a property test have in common.
type failer interface {
	testkit.T
	Cleanup(func())
}

// world is a workspace, its store and a conversation "c".
type world struct {
	failer
	root, state string
	store       *Store
	mark        Mark
	setUp       func(*Store)
}

func newWorld(t testing.TB, files ...string) *world {
	w := worldIn(t, t.TempDir())
	w.put(files...)
	return w
}

func worldIn(t failer, dir string) *world {
	dir, err := filepath.EvalSymlinks(dir)
	w := &world{failer: t, root: filepath.Join(dir, "work"), state: filepath.Join(dir, "state"), mark: Mark{Conversation: "c", Turn: 1}}
	testkit.Must(w, err, os.MkdirAll(w.root, 0o755))
	w.open()
	t.Cleanup(func() {
		w.store.Close()
		_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				return os.Chmod(name, 0o700)
			}
			return nil
		})
	})
	return w
}

// restart closes the store and opens it as a new process would.
func (w *world) restart() {
	w.store.Close()
	w.open()
}

func (w *world) open() {
	w.store = Open(w.state, w.root)
	w.store.slack = time.Minute // so that a stalled machine does not make a living process look dead
	if w.setUp != nil {
		w.setUp(w.store)
	}
}

func (w *world) with(setUp func(*Store)) *world {
	w.setUp = setUp
	w.restart()
	return w
}

// other returns a second rein in the same workspace, with a conversation "d".
func (w *world) other() *world {
	o := worldIn(w.failer, filepath.Dir(w.root))
	o.mark.Conversation = "d"
	return o
}

func (w *world) abs(path string) string { return filepath.Join(w.root, path) }

// put writes "path=content", in place and with its folders.
func (w *world) put(files ...string) {
	w.Helper()
	for _, file := range files {
		path, content, _ := strings.Cut(file, "=")
		testkit.Must(w, os.MkdirAll(filepath.Dir(w.abs(path)), 0o755), os.WriteFile(w.abs(path), []byte(content), 0o644))
	}
}

func (w *world) remove(paths ...string) {
	w.Helper()
	for _, path := range paths {
		testkit.Must(w, os.RemoveAll(w.abs(path)))
	}
}

func (w *world) move(from, to string) { w.Helper(); testkit.Must(w, os.Rename(w.abs(from), w.abs(to))) }

const newRepository = "git init -q; git config user.name t; git config user.email t@example.com; "

func (w *world) sh(script string) {
	w.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = w.root, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.state}
	testkit.Must(w, cmd.Run())
}

func (w *world) begin() *Step {
	w.Helper()
	w.mark.Step++
	step, err := w.store.Begin(context.Background(), w.mark)
	testkit.Must(w, err)
	return step
}

func (w *world) end(step *Step) []change.Change {
	w.Helper()
	changes, err := step.End()
	testkit.Must(w, err)
	return changes
}

func (w *world) command(do func()) []change.Change {
	w.Helper()
	step := w.begin()
	do()
	return w.end(step)
}

func (w *world) write(file string) []change.Change {
	w.Helper()
	path, content, _ := strings.Cut(file, "=")
	old := "-"
	if data, err := os.ReadFile(w.abs(path)); err == nil {
		old = string(data)
	}
	return w.land(w.part(path + ":" + old + ">" + content))[0]
}

func (w *world) planned(r *Restore, err error) *Restore { w.Helper(); testkit.Must(w, err); return r }

func (w *world) undo() *Restore {
	w.Helper()
	r := w.planned(w.store.Undo())
	testkit.Must(w, r.Apply(false))
	return r
}

func (w *world) redo() { w.Helper(); testkit.Must(w, w.planned(w.store.Redo()).Apply(false)) }

// picture is all that is in a folder, read without the package's help.
type picture map[string]shown

type shown struct {
	mode fs.FileMode
	text string // the content or the link's target
}

func (w *world) picture() picture {
	w.Helper()
	p := picture{}
	testkit.Must(w, filepath.WalkDir(w.root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == w.root {
			return err
		}
		if name == w.state {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		s := shown{mode: info.Mode()}
		if s.mode.IsRegular() {
			var content []byte
			content, err = os.ReadFile(name)
			s.text = string(content)
		} else if s.mode&fs.ModeSymlink != 0 {
			s.text, err = os.Readlink(name)
		}
		p[name[len(w.root)+1:]] = s
		return err
	}))
	return p
}

// differences lists the paths where two pictures differ.
func (p picture) differences(q picture) (paths []string) {
	all := maps.Clone(p)
	maps.Copy(all, q)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if p[path] != q[path] {
			paths = append(paths, path)
		}
	}
	return paths
}

func (w *world) expect(want picture) {
	w.Helper()
	got := w.picture()
	for _, path := range want.differences(got) {
		w.Fatalf("%q is %v %.60q, want %v %.60q", path, got[path].mode, got[path].text, want[path].mode, want[path].text)
	}
}

// holds checks that the workspace has just these files, each "path=content".
func (w *world) holds(want ...string) {
	w.Helper()
	var got []string
	for path, s := range w.picture() {
		if s.mode.IsRegular() {
			got = append(got, path+"="+s.text)
		}
	}
	w.equal("files", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))...)
}

func (w *world) equal(what string, got []string, want ...string) {
	w.Helper()
	if !slices.Equal(got, want) {
		w.Fatalf("%s: got %q, want %q", what, got, want)
	}
}

func pathsOf(changes []change.Change) (paths []string) {
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	return paths
}

// eachDetector runs a test with the watcher and with the walk alone.
func eachDetector(t *testing.T, test func(t *testing.T, setUp func(*Store))) {
	for name, unwatched := range map[string]bool{"watched": false, "walked": true} {
		t.Run(name, func(t *testing.T) { test(t, func(s *Store) { s.unwatched = unwatched }) })
	}
}

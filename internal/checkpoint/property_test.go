//go:build unix

package checkpoint

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rein/internal/change"
	"rein/internal/testkit"

	"pgregory.net/rapid"
)

// TestMain keeps the default run short; -rapid.checks asks for more.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.checks", "10")
	_ = flag.Set("rapid.shrinktime", "5s")
	m.Run()
}

// model works out from whole pictures of the workspace what each restore must give.
type model struct {
	*world
	applied []stretch
	undone  []undoing

	lastCommandTurn int
}

// stretch is a time in which only a step changed files.
type stretch struct {
	Mark
	before, after picture
	command       bool
}

type undoing struct {
	stretches []stretch
	redo      map[string]wish
}

type wish struct {
	from, to shown
	torn     bool
}

var (
	anyName    = rapid.SampledFrom([]string{"a", "b", "a b", "文\xff"})
	anyPath    = rapid.Map(rapid.SliceOfN(anyName, 1, 3), func(names []string) string { return strings.Join(names, "/") })
	anyContent = rapid.SampledFrom([]string{"", "x", "y", "one\r\n", "two\r\n", "\x00\xfe"})
)

// edit changes the workspace at random. An edit that does not fit what is there fails, which is as good.
func (m *model) edit(t *rapid.T) {
	now := m.picture()
	pick := func(label string) string {
		path := anyPath.Draw(t, label)
		if len(now) > 0 && rapid.Bool().Draw(t, "existing") {
			return m.abs(rapid.SampledFrom(slices.Sorted(maps.Keys(now))).Draw(t, label))
		}
		return m.abs(plain(now, path))
	}
	name := pick("path")
	mode := now[name[len(m.root)+1:]].mode
	switch op := rapid.SampledFrom([]string{"write", "write", "remove", "mkdir", "link", "chmod", "move", "retype"}).Draw(t, "edit"); {
	case op == "write" && mode&fs.ModeSymlink == 0:
		_ = os.MkdirAll(filepath.Dir(name), 0o755)
		_ = os.WriteFile(name, []byte(anyContent.Draw(t, "content")), 0o644)
	case op == "remove":
		_ = os.RemoveAll(name)
	case op == "mkdir":
		_ = os.MkdirAll(name, 0o755)
	case op == "link":
		_ = os.Remove(name)
		_ = os.Symlink(anyName.Draw(t, "target"), name)
	case op == "chmod" && mode&fs.ModeSymlink == 0:
		_ = os.Chmod(name, rapid.SampledFrom([]fs.FileMode{0o755, 0o700, 0o555, 0o775 | fs.ModeSetgid}).Draw(t, "mode"))
	case op == "move":
		_ = os.Rename(name, pick("to"))
	case op == "retype" && os.RemoveAll(name) == nil && mode.IsDir():
		_ = os.WriteFile(name, []byte("was a folder"), 0o644)
	case op == "retype":
		_ = os.Mkdir(name, 0o755)
		_ = os.WriteFile(filepath.Join(name, "a"), []byte("was a file"), 0o644)
	}
}

// plain cuts a path off at the first thing on it that is no folder.
func plain(now picture, path string) string {
	for at := path; at != "."; at = filepath.Dir(at) {
		if s, ok := now[at]; ok && !s.mode.IsDir() {
			path = at
		}
	}
	return path
}

// during notes what do changes as the work of the current step.
func (m *model) during(command bool, do func()) []string {
	s := stretch{Mark: m.mark, before: m.picture(), command: command}
	do()
	s.after = m.picture()
	paths := s.before.differences(s.after)
	if len(paths) > 0 {
		m.applied, m.undone = append(m.applied, s), nil
	} else if command && m.lastCommandTurn != m.mark.Turn {
		m.applied = append(m.applied, s)
	}
	if command {
		m.lastCommandTurn = m.mark.Turn
	}
	return paths
}

func (m *model) edits(t *rapid.T) []string {
	return m.during(true, func() {
		for range rapid.IntRange(0, 4).Draw(t, "edits") {
			m.edit(t)
		}
	})
}

func (m *model) runCommand(t *rapid.T) {
	step := m.begin()
	want := m.edits(t)
	m.equal("a command's changes", pathsOf(m.end(step)), want...)
}

func (m *model) writeFile(t *rapid.T) {
	now := m.picture()
	path := plain(now, anyPath.Draw(t, "path"))
	if !now[path].mode.IsRegular() || now.isLocked(path) {
		return
	}
	var changes []change.Change
	content := anyContent.Draw(t, "content")
	m.mark.Step++
	want := m.during(false, func() {
		m.mark.Step--
		changes = m.write(path + "=" + content)
	})
	m.equal("a write's changes", pathsOf(changes), want...)
}

// isLocked reports whether a path, or a folder above it, is read-only.
func (p picture) isLocked(path string) bool {
	s, there := p[path]
	return there && s.mode&0o200 == 0 || path != "." && p.isLocked(filepath.Dir(path))
}

// overlap runs two commands and a write at once, as the sub-agents of one step do.
func (m *model) overlap(t *rapid.T) {
	steps := []*Step{m.begin()}
	m.edits(t)
	m.mark.Step--
	steps = append(steps, m.begin())
	m.edits(t)
	m.mark.Step--
	number := m.mark.Step
	m.writeFile(t)
	m.mark.Step = number + 1
	for _, step := range rapid.Permutation(steps).Draw(t, "order") {
		m.edits(t)
		m.end(step)
	}
}

func reverse(stretches []stretch) map[string]wish {
	wishes := map[string]wish{}
	for _, s := range stretches {
		for _, path := range s.before.differences(s.after) {
			w, again := wishes[path]
			if !again {
				w.to = s.before[path]
			}
			w.torn = w.torn || s.before[path] != w.to && s.before[path] != w.from
			w.from = s.after[path]
			wishes[path] = w
		}
	}
	maps.DeleteFunc(wishes, func(_ string, w wish) bool { return w.from == w.to && !w.torn })
	return wishes
}

// grant returns the workspace with the wishes granted, and the paths where the user's changes are in the way.
func grant(now picture, wishes map[string]wish) (then picture, conflicts []string) {
	then = maps.Clone(now)
	paths := slices.Sorted(maps.Keys(wishes))
	for _, path := range paths {
		w := wishes[path]
		homeless := w.to != shown{} && filepath.Dir(path) != "." && !then[filepath.Dir(path)].mode.IsDir()
		if w.torn || now[path] != w.to && (now[path] != w.from || homeless) {
			conflicts = append(conflicts, path)
		} else {
			then[path] = w.to
		}
	}
	maps.DeleteFunc(then, func(_ string, s shown) bool { return s == shown{} })
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(then))) {
		for at := filepath.Dir(path); at != "." && !then[at].mode.IsDir(); at = filepath.Dir(at) {
			if _, replaced := then[at]; replaced {
				conflicts = append(conflicts, at)
			}
			then[at] = now[at]
		}
	}
	slices.Sort(conflicts)
	return then, conflicts
}

// restore checks a plan and its effect. It returns the wishes that would reverse it, or nil if it was not applied.
func (m *model) restore(t *rapid.T, r *Restore, err error, wishes map[string]wish) map[string]wish {
	testkit.Must(m, err)
	now := m.picture()
	then, conflicts := grant(now, wishes)
	m.equal("conflicts", r.Conflicts, conflicts...)
	m.equal("planned changes", pathsOf(r.Changes), now.differences(then)...)
	skip := rapid.Bool().Draw(t, "skip conflicts")
	err = r.Apply(skip)
	if len(conflicts) > 0 && !skip {
		m.is(err, ErrConflict)
		m.expect(now)
		return nil
	}
	testkit.Must(m, err)
	m.expect(then)
	back := map[string]wish{}
	for path, w := range wishes {
		if then[path] == w.to && !w.torn {
			back[path] = wish{from: w.to, to: w.from}
		}
	}
	return back
}

func (w *world) is(err, want error) {
	w.Helper()
	if !errors.Is(err, want) {
		w.Fatalf("got the error %v, want %v", err, want)
	}
}

func isCommand(s stretch) bool { return s.command }

func (s stretch) changed() bool { return len(s.before.differences(s.after)) > 0 }

// takeBack checks a restore of the chosen stretches. A few more may go with them, which change nothing.
func (m *model) takeBack(t *rapid.T, r *Restore, err error, chosen, passed []stretch) {
	wishes := reverse(chosen)
	if len(wishes) == 0 && !slices.ContainsFunc(chosen, isCommand) {
		m.is(err, ErrNothing)
		return
	}
	back := m.restore(t, r, err, wishes)
	if back == nil {
		return
	}
	all := slices.Concat(chosen, passed)
	m.applied = slices.DeleteFunc(m.applied, func(s stretch) bool {
		return slices.ContainsFunc(all, func(taken stretch) bool { return taken.Mark == s.Mark })
	})
	if slices.ContainsFunc(all, stretch.changed) {
		m.undone = append(m.undone, undoing{all, back})
	}
}

func those(stretches []stretch, wanted func(stretch) bool) []stretch {
	return slices.DeleteFunc(slices.Clone(stretches), func(s stretch) bool { return !wanted(s) })
}

func (m *model) undoTurn(t *rapid.T) {
	var chosen, passed []stretch
	for rest := m.applied; len(rest) > 0 && len(reverse(chosen)) == 0 && !slices.ContainsFunc(chosen, isCommand); {
		turn := rest[len(rest)-1].Turn
		chosen, passed = those(rest, func(s stretch) bool { return s.Turn == turn }), slices.Concat(chosen, passed)
		rest = those(rest, func(s stretch) bool { return s.Turn != turn })
	}
	r, err := m.store.Undo()
	m.takeBack(t, r, err, chosen, passed)
}

func (m *model) rewind(t *rapid.T) {
	step := rapid.IntRange(1, m.mark.Step+1).Draw(t, "step")
	r, err := m.store.Rewind("c", step)
	m.takeBack(t, r, err, those(m.applied, func(s stretch) bool { return s.Step >= step }), nil)
}

func (m *model) redoTurn(t *rapid.T) {
	r, err := m.store.Redo()
	if len(m.undone) == 0 {
		m.is(err, ErrNothing)
	} else if last := m.undone[len(m.undone)-1]; m.restore(t, r, err, last.redo) != nil {
		m.applied, m.undone = append(m.applied, last.stretches...), m.undone[:len(m.undone)-1]
	}
}

func TestRandomHistoriesGiveTheExactTree(t *testing.T) {
	eachDetector(t, func(t *testing.T, setUp func(*Store)) {
		tempDir := t.TempDir
		rapid.Check(t, func(t *rapid.T) {
			m := &model{world: worldIn(t, tempDir()).with(setUp)}
			m.put("a/a=1", "a/b/a=2", "b=3")
			t.Repeat(map[string]func(*rapid.T){
				"command": m.runCommand,
				"write":   m.writeFile,
				"overlap": m.overlap,
				"user":    m.edit,
				"undo":    m.undoTurn,
				"redo":    m.redoTurn,
				"rewind":  m.rewind,
				"turn":    func(*rapid.T) { m.mark.Turn++; m.store.StartScan() },
				"restart": func(*rapid.T) { m.restart(); m.lastCommandTurn = 0 },
			})
		})
	})
}

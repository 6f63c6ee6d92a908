//go:build unix

package checkpoint

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"rein/internal/testkit"
)

var largeText = strings.Repeat("L", 200)

// uncoveredWorld has a large file, ignored data and ignored build output. Its files are only just made, as in a quick script.
func uncoveredWorld(t *testing.T, setUp func(*Store)) *world {
	w := newWorld(t, ".gitignore=data/\ndist/", "a=1", "big="+largeText, "data/x=only x", "data/raw/y=only y", "dist/app=built")
	return w.with(func(s *Store) { setUp(s); s.limits.file = 100 })
}

func (w *world) run(scripts ...string) {
	w.Helper()
	for _, script := range scripts {
		w.command(func() { w.sh(script) })
	}
}

// covered returns the files that undo covers, each as "path=content".
func (w *world) covered() (files []string) {
	now := w.picture()
	for _, path := range now.differences(picture{}) {
		top, _, _ := strings.Cut(path, "/")
		if s := now[path]; s.mode.IsRegular() && len(s.text) <= 100 && !slices.Contains([]string{".gitignore", "data", "dist"}, top) {
			files = append(files, path+"="+s.text)
		}
	}
	return files
}

func TestUndoLeavesWhatMayBeTheOnlyCopy(t *testing.T) {
	const pack = "head -c 5 big >packed"
	cases := map[string]struct {
		steps []string
		left  string // besides the file that was there at first
		says  string
	}{
		"a large file packed":        {[]string{pack + "; rm big; printf 3 >z"}, "packed=LLLLL z=3", "only copy of big"},
		"split":                      {[]string{"mkdir parts; split -b 100 big parts/; rm big"}, "parts/aa=" + largeText[:100] + " parts/ab=" + largeText[:100], "parts/aa, parts/ab"},
		"emptied":                    {[]string{pack + "; : >big"}, "big= packed=LLLLL", "only copy of big"},
		"an ignored folder packed":   {[]string{"cat data/x >packed; rm -r data"}, "packed=only x", "only copy of data"},
		"packed over its own name":   {[]string{"cat data/x >p; rm -r data; mv p data"}, "", "only copy of data"},
		"a part of it packed":        {[]string{"cat data/raw/y >packed; rm -r data/raw"}, "packed=only y", "only copy of data/raw"},
		"moved out":                  {[]string{"mv data/raw/y ."}, "y=only y", "Not deleted"},
		"no longer ignored":          {[]string{"mv data/raw ."}, "raw/y=only y", "Not deleted"},
		"in two steps":               {[]string{"cat data/x >packed", "rm -r data"}, "packed=only x", "only copy of data"},
		"then deleted":               {[]string{pack + "; rm big", "rm packed"}, "packed=LLLLL", "only copy of big"},
		"then moved":                 {[]string{"mkdir p; head -c 5 big >p/k; rm big", "mv p q"}, "p/k=LLLLL", "only copy of big"},
		"by way of another large":    {[]string{"cp big big2; rm big", "head -c 5 big2 >packed; rm big2"}, "packed=LLLLL", "big, big2"},
		"by way of a new ignored":    {[]string{"mkdir data/n; mv big data/n", "head -c 5 data/n/big >packed; rm -r data/n"}, "packed=LLLLL", "only copy"},
		"build output packed":        {[]string{"echo 1 >early", "cat dist/app >packed; rm -r dist"}, "packed=built", "only copy of dist"},
		"not what comes later":       {[]string{"rm big", "echo 1 >late"}, "", noteUnsaved + "big"},
		"not a covered file's move":  {[]string{"mv a b; rm big"}, "", noteUnsaved + "big"},
		"not after an append":        {[]string{"echo more >>big; echo more >>data/x; echo 1 >new"}, "", noteIgnored + "data/x"},
		"not after a chmod":          {[]string{"chmod 600 big data/x; echo 1 >new"}, "", ""},
		"not for the turn's scratch": {[]string{"cp big tmp; mkdir data/t; echo 1 >data/t/f; echo 1 >new", "rm data/t/f tmp", "rmdir data/t"}, "", ""},
		"not for a rebuild":          {[]string{"echo 1 >new; rm dist/app; echo 2 >dist/app2"}, "", ""},
	}
	eachDetector(t, func(t *testing.T, setUp func(*Store)) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				w := uncoveredWorld(t, setUp)
				w.write("written=by a file tool")
				w.write("a=2")
				w.run(c.steps...)
				after := w.picture()
				testkit.Contains(t, w.undo().String(), c.says)
				testkit.Equal(t, strings.Join(w.covered(), " "), strings.TrimSpace("a=1 "+c.left))
				w.redo()
				w.expect(after)
			})
		}
	})
}

func TestALossIsSeenInAnIgnoredFolderTooLargeToList(t *testing.T) {
	w := uncoveredWorld(t, func(*Store) {})
	for i := range maxListed {
		w.put(fmt.Sprint("data/raw/", i, "="))
	}
	w.awaitFileTime(time.Now())
	w.run("cat data/raw/y >packed; rm data/raw/y")
	testkit.Contains(t, w.undo().String(), "only copy of data/raw")
	w.equal("files", w.covered(), "a=1", "packed=only y")
}

func TestUndoStopsAtATurnThatItCannotTakeBack(t *testing.T) {
	const committed = newRepository + "git add a; git commit -qm one; "
	for name, c := range map[string]struct{ before, script, says string }{
		"an ignored file":     {"", "rm data/x", noteIgnored + "data/x"},
		"build output":        {"", "echo 2 >dist/app", noteUnseen},
		"a large file":        {"", "rm big", noteUnsaved + "big"},
		"outside":             {"", "echo 1 >../elsewhere", noteUnseen},
		"a commit":            {committed, "git commit -qm two --allow-empty", "HEAD at commit"},
		"a packed branch":     {committed + "git pack-refs --all", "git commit -qm two --allow-empty; git pack-refs --all", "HEAD at commit"},
		"a staged removal":    {committed, "git rm -qf --cached a", "staged in the index"},
		"a switch":            {committed, "git checkout -qb 分支", "the switch to 分支"},
		"a dropped stash":     {committed + "echo 3 >a; git stash -q", "git stash drop -q", "the stash"},
		"a nested repository": {"mkdir sub; cd sub; echo 1 >a; " + committed, "git -C sub commit -qm two --allow-empty", "git in sub"},
	} {
		t.Run(name, func(t *testing.T) {
			w := uncoveredWorld(t, func(*Store) {})
			w.sh(c.before)
			w.write("made=1")
			w.mark.Turn++
			w.run(c.script)
			after := w.picture()
			testkit.Contains(t, w.undo().String(), "Nothing was undone", c.says, "Undo again")
			w.expect(after)
			w.equal("the next undo", pathsOf(w.undo().Changes), "made")
			w.redo()
			w.expect(after)
		})
	}
}

func TestUndoStopsWhereCommandsAreNotCovered(t *testing.T) {
	w := newWorld(t, "a=1", "b=1").with(func(s *Store) { s.limits.entries = 1 })
	w.write("a=2")
	w.mark.Turn++
	w.run("rm b")
	testkit.Contains(t, w.undo().String(), "Nothing was undone", noteUnscanned)
	w.holds("a=2")
}

func TestACommandThatChangesNothingLeavesRedo(t *testing.T) {
	w := newWorld(t, "a=1")
	w.write("a=2")
	w.undo()
	w.mark.Turn++
	w.run("true")
	w.undo()
	w.redo()
	w.holds("a=2")
}

func TestOnlyRealChangesToGitAreMentioned(t *testing.T) {
	for name, init := range map[string]string{
		"index 2": "", "index 3": "git add -N b", "index 4": "git update-index --index-version 4",
		"sha256": "rm -rf .git; git init -q --object-format=sha256; git add a deep",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "a=1", "b=1", "deep/"+strings.Repeat("n", 123)+"=1", "z=1")
			w.sh(newRepository + "git add a deep z; git commit -qm one;" + init)
			w.run("touch -t 200001010000 a z deep/*; git status; git pack-refs --all; echo 1 >new")
			w.equal("notes", w.undo().Notes)
			w.mark.Turn++
			w.run("git rm -qf a")
			testkit.Contains(t, w.undo().String(), "Undid the changes to a.", "staged in the index")
		})
	}
}

func TestAFolderStaysCoveredInTheTurnThatIgnoresIt(t *testing.T) {
	eachDetector(t, func(t *testing.T, setUp func(*Store)) {
		w := newWorld(t, "notes/deep/n=1").with(setUp)
		before := w.picture()
		w.run("echo notes/ >.gitignore", "rm notes/deep/n")
		w.undo()
		w.expect(before)

		w.write(".gitignore=notes/")
		w.store.StartScan()
		<-w.store.ScanDone()
		testkit.Contains(t, fmt.Sprint(w.store.Warnings()), "ignored folders (here: notes)")
	})
}

func TestACommandIsNotChargedWithAnotherStepsTemporaryFile(t *testing.T) {
	const temporary = ".rein-ABCDEF.tmp"
	eachDetector(t, func(t *testing.T, setUp func(*Store)) {
		w := uncoveredWorld(t, setUp)
		w.equal("when it appears", pathsOf(w.command(func() { w.put(temporary+"=half", "data/"+temporary+"=half") })))
		w.equal("when it goes", pathsOf(w.command(func() { w.remove(temporary, "data/"+temporary); w.put("new=1") })), "new")
		w.equal("notes", w.undo().Notes)
	})
}

func TestAFileToolsWriteInAnIgnoredFolderIsNoLossOfARunningCommand(t *testing.T) {
	w := uncoveredWorld(t, func(*Store) {})
	before := w.picture()
	w.command(func() { w.write("data/x=2"); w.put("new=1") })
	w.equal("notes", w.undo().Notes)
	w.expect(before)
}

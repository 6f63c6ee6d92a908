package review_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"rein/internal/change"
	"rein/internal/testkit"
	"rein/ui/review"
)

// fileOf is a change between two modes, where zero means that the file is not there.
func fileOf(path string, was, will fs.FileMode, before, after string) change.File {
	return change.File{Change: change.Change{Path: path, Before: change.Version{Mode: was}, After: change.Version{Mode: will}}, Old: before, New: after}
}

func diffOf(path, before, after string) *review.View {
	return review.Files(dark, []change.File{fileOf(path, 0o644, 0o644, before, after)})
}

func everyKind() []change.File {
	moved, image := fileOf("新名.txt", 0o644, 0o644, "a\n", "b\n"), fileOf("logo.png", 0o644, 0o644, "", "")
	moved.From, image.NoText = "old.txt", "binary"
	return []change.File{
		fileOf("edit.txt", 0o644, 0o644, "one\n", "two\n"), fileOf("new.txt", 0, 0o644, "", "hi\n"), fileOf("gone.txt", 0o644, 0, "bye\n", ""),
		moved, fileOf("run.sh", 0o644, 0o755, "ls\n", "ls\n"), image,
	}
}

func keptOf(v *review.View) (kept []string) {
	for _, file := range v.KeptFiles() {
		kept = append(kept, file.Path+":"+file.New)
	}
	return kept
}

func TestAChangeSetIsListedAndShown(t *testing.T) {
	v := review.Files(dark, everyKind())
	v.Lines(50, 30)
	v.MoveFile(1)
	v.ToggleFile()
	expect(t, shown(v, 50, 30), `
 ✓ edit.txt  changed · +1 −1
▸✗ new.txt   dropped
 ✓ gone.txt  deleted · +0 −1
 ✓ 新名.txt  renamed from old.txt · +1 −1
 ✓ run.sh    changed, mode 644 → 755
 ✓ logo.png  changed · binary
   ─ edit.txt ────────────────────────────────────
 ✓ 1   - one
     1 + two
 ✗ ─ new.txt  created ────────────────────────────
▌✗   1 + hi
   ─ gone.txt  deleted ───────────────────────────
 ✓ 1   - bye
   ─ 新名.txt  renamed from old.txt ──────────────
 ✓ 1   - a
     1 + b
 ✓ ─ run.sh  changed, mode 644 → 755 ─────────────
 ✓ ─ logo.png  changed · binary ──────────────────`)
	expect(t, strings.Join(v.Status(), " · "), "+2 −3 · file 2 of 6 · 1 file dropped")
}

func TestWithEveryHunkDroppedOnlyARenameAndANewModeAreLeft(t *testing.T) {
	files := everyKind()
	files[4].New = "pwd\n"
	v := review.Files(dark, files)
	for range files {
		v.Toggle()
		v.MoveFile(1)
	}
	testkit.Equal(t, keptOf(v), []string{"新名.txt:a\n", "run.sh:ls\n"})
	testkit.Equal(t, v.KeptFiles()[0].From, "old.txt")
}

func TestKeepingAFileAgain(t *testing.T) {
	same := numbered(9, "%d\n")
	v := diffOf("a", "a\n"+same+"b\n", "A\n"+same+"B\n")
	v.Lines(40, 30)
	for i, step := range []struct {
		key  func()
		want []string
	}{
		{v.Toggle, []string{"a:a\n" + same + "B\n"}},
		{v.ToggleFile, nil},
		{v.ToggleFile, []string{"a:a\n" + same + "B\n"}}, // the choice of hunks is back
		{v.ToggleFile, nil},
		{v.Toggle, []string{"a:A\n" + same + "b\n"}}, // only the hunk that was asked for
		{v.Toggle, nil},
		{v.ToggleFile, []string{"a:A\n" + same + "B\n"}},
	} {
		if step.key(); fmt.Sprint(keptOf(v)) != fmt.Sprint(step.want) || v.Kept() != (step.want != nil) {
			t.Fatalf("after key %d: %q", i, keptOf(v))
		}
	}
}

func TestAnEditReplacesOnlyTheCurrentFile(t *testing.T) {
	v := review.Files(dark, everyKind()[:3])
	v.Lines(50, 30)
	v.ToggleFile()
	v.MoveFile(1)
	v.Replace("mine\n")
	testkit.Equal(t, keptOf(v), []string{"new.txt:mine\n", "gone.txt:"})
	testkit.Contains(t, shown(v, 50, 30), "▸✓ new.txt", "edited by you", "+ mine")
	v.MoveFile(1)
	if _, ok := v.DraftName(); ok {
		t.Error("a deleted file can be edited")
	}
}

func TestALoneFileSaysWhatItsDiffCannot(t *testing.T) {
	files := everyKind()
	expect(t, shown(review.Files(dark, files[3:4]), 40, 9), "   renamed from old.txt\n▌✓ 1   - a\n▌    1 + b")
	expect(t, shown(review.Files(dark, files[4:5]), 40, 9), "▌✓ changed, mode 644 → 755")
}

func manyFiles(count int, before, after string) (files []change.File) {
	for i := range count {
		files = append(files, fileOf(fmt.Sprintf("src/file%d.go", i), 0o644, 0o644, before, after))
	}
	return files
}

func TestAFileThatWasSkippedIsStillNotSeen(t *testing.T) {
	v := review.Files(dark, manyFiles(3, "", numbered(20, "%d\n")))
	v.Lines(50, 12)
	testkit.Equal(t, v.Hidden(), review.Hidden{RowsBelow: 12, FilesBelow: 2, FilesUnseen: 2})
	v.MoveFile(1)
	for range 12 {
		v.Lines(50, 12)
		v.Next()
	}
	testkit.Equal(t, v.Hidden(), review.Hidden{RowsAbove: 54, FilesUnseen: 1})
	if rows := strings.Split(shown(v, 50, 12), "\n"); !strings.HasSuffix(rows[0], "not seen") || strings.Contains(rows[1]+rows[2], "not seen") {
		t.Error(strings.Join(rows, "\n"))
	}
	v.Click(0)
	v.ToggleFile()
	testkit.Equal(t, v.Hidden().FilesUnseen, 0)
}

func TestNextPassesEveryFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := manyFiles(rapid.IntRange(2, 8).Draw(t, "files"), "", "")
		for i := range files {
			files[i].Old, files[i].New = texts.Draw(t, "old"), texts.Draw(t, "new")
		}
		v := review.Files(dark, files)
		width, height := rapid.IntRange(24, 90).Draw(t, "width"), rapid.IntRange(3, 20).Draw(t, "height")
		for last := ""; last != fmt.Sprint(v.Hidden().RowsAbove, v.Status()); v.Next() {
			v.Lines(width, height)
			last = fmt.Sprint(v.Hidden().RowsAbove, v.Status())
		}
		if hidden := v.Hidden(); hidden.FilesUnseen+hidden.FilesBelow+hidden.RowsBelow > 0 {
			t.Fatalf("%+v:\n%s", hidden, shown(v, width, height))
		}
		for i, kept := range v.KeptFiles() {
			if kept != files[i] {
				t.Fatalf("got %+v, want %+v", kept, files[i])
			}
		}
	})
}

func TestLoadPairsRenamesByContent(t *testing.T) {
	version := func(text string) change.Version {
		return change.Version{Mode: 0o644, Hash: "#" + text, Size: int64(len(text))}
	}
	gone := func(path, text string) change.Change { return change.Change{Path: path, Before: version(text)} }
	made := func(path, text string) change.Change { return change.Change{Path: path, After: version(text)} }
	long := numbered(9, "line %d\n")
	var got []string
	for _, file := range change.Load([]change.Change{
		gone("a/x", "same"), gone("a/y", "same"), gone("a/empty", ""), gone("a/long", long), gone("a/other", "}\nthis is gone\n"), gone("a/png", "\x00"),
		made("b/y", "same"), made("b/z", "same"), made("b/copy", "same"), made("b/empty", ""), made("b/edited", long+"more\n"),
		made("b/new", "}\n}\n}\n}\n}\n}\n"), made("b/png", "\x00"), made("b/gif", "\x00\x00"),
	}, func(_ string, v change.Version) (string, error) {
		if strings.Contains(v.Hash, "\x00") {
			return "", errors.New("binary")
		}
		return v.Hash[1:], nil
	}) {
		got = append(got, strings.Join(strings.Fields(file.From+" "+file.Path+" "+file.NoText), " "))
		if file.From == "a/long" && (file.Old != long || file.New != long+"more\n") {
			t.Errorf("the edited file is %+v", file)
		}
	}
	testkit.Equal(t, got, []string{"a/empty", "a/other", "a/y b/y", "a/x b/z", "b/copy", "b/empty", "a/long b/edited", "b/new", "a/png b/png", "b/gif binary"})
}

func TestLoadNamesAFolderOnlyIfNothingInItDoes(t *testing.T) {
	folder := change.Version{Mode: fs.ModeDir | 0o755}
	v := review.Files(dark, change.Load([]change.Change{
		{Path: "a", After: folder}, {Path: "a/b", After: folder}, {Path: "a/b/link", After: change.Version{Mode: fs.ModeSymlink, Link: "x"}},
		{Path: "empty", Before: folder},
	}, nil))
	names, diffs := v.Blocks(dark)
	var rows []string
	for _, block := range append(names, diffs...) {
		rows = append(rows, ansi.Strip(block(60).Line(0)))
	}
	testkit.Equal(t, rows, []string{"a/b/link  created, link to x", "empty     folder deleted"})
}

func BenchmarkOpen500Files(b *testing.B) {
	code := numbered(300, "\tif err := run(ctx, %d); err != nil {\n")
	for name, texts := range map[string][2]string{
		"edited": {code, strings.ReplaceAll(code, "00)", "00, true)")}, "created": {"", code}, "rewritten": {code, strings.ReplaceAll(code, "run", "start")},
	} {
		files := manyFiles(500, texts[0], texts[1])
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				v := review.Files(dark, files)
				v.Lines(120, 30)
				v.Status()
				v.Hidden()
			}
		})
	}
}

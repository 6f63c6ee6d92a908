package diff_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/change/diff"
)

func numbered(n int, format string) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf(format, i)
	}
	return lines
}

func join(lines []string) string { return strings.Join(lines, "") }

func all(int) bool { return true }

func TestAnyChoiceOfHunksAppliesExactly(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "}\n", "\n", "a\r\n", "a", "\r", "\xd6\xd0\n", "\xd6\xd1\n", "\x00"})
	pieces := rapid.SliceOfN(piece, 0, 60)
	rapid.Check(t, func(t *rapid.T) {
		before, after := join(pieces.Draw(t, "before")), join(pieces.Draw(t, "after"))
		d := diff.Compare(before, after)
		if got := d.Apply(all); got != after {
			t.Fatalf("all hunks give %q", got)
		}
		if got := d.Apply(func(int) bool { return false }); got != before {
			t.Fatalf("no hunks give %q", got)
		}
		keep := rapid.SliceOfN(rapid.Bool(), len(d.Hunks), len(d.Hunks)).Draw(t, "keep")
		want := slices.Clone(d.Old)
		for i, hunk := range slices.Backward(d.Hunks) {
			for _, edit := range slices.Backward(hunk) {
				if keep[i] {
					want = slices.Replace(want, edit.Old.Start, edit.Old.End, d.New[edit.New.Start:edit.New.End]...)
				}
			}
		}
		// Comparing by lines also shows that no line without an ending was glued to another.
		if got := slices.Collect(strings.Lines(d.Apply(func(i int) bool { return keep[i] }))); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestUnified(t *testing.T) {
	long := join(numbered(20, "%d\n"))
	for _, c := range []struct{ name, before, after, want string }{
		{"same", "a\n", "a\n", ""},
		{"new file", "", "a\nb\n", "@@ -0,0 +1,2 @@\n+a\n+b\n"},
		{"emptied", "a\n", "", "@@ -1 +0,0 @@\n-a\n"},
		{"final newline", "a\nb", "a\nb\n", "@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n+b\n"},
		{"far apart", long, "x\n" + strings.TrimSuffix(long, "19\n"), "@@ -1,3 +1,4 @@\n+x\n 0\n 1\n 2\n@@ -17,4 +18,3 @@\n 16\n 17\n 18\n-19\n"},
		{"a block goes in whole", "x\n\n/*\na\n*/\n", "x\n\n/*\nb\n*/\n\n/*\na\n*/\n", "@@ -1,5 +1,9 @@\n x\n \n+/*\n+b\n+*/\n+\n /*\n a\n */\n"},
	} {
		if got := diff.Unified(c.before, c.after); got != c.want {
			t.Errorf("%s:\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestOnlyFillerJoinsEditsIntoAHunk(t *testing.T) {
	for between, want := range map[string]int{"keep()\n": 2, "}\n\n": 1, "\n\n\n": 2} {
		if got := len(diff.Compare("a\n"+between+"b\n", "A\n"+between+"B\n").Hunks); got != want {
			t.Errorf("%d hunks around %q, want %d", got, between, want)
		}
	}
}

// hard returns pairs of texts of n lines on which a plain Myers diff is quadratic.
func hard(n int) map[string][2]string {
	random := rand.New(rand.NewPCG(1, 2))
	lines, shuffled := numbered(n, "line %d of the file\n"), numbered(n, "line %d of the file\n")
	random.Shuffle(n, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	bits := func() string {
		var text strings.Builder
		for range n {
			fmt.Fprintln(&text, random.IntN(2))
		}
		return text.String()
	}
	return map[string][2]string{
		"rewrite":    {join(lines), join(numbered(n, "another line, %d\n"))},
		"shuffled":   {join(lines), join(shuffled)},
		"two lines":  {bits(), bits()},
		"repetitive": {"b\n" + strings.Repeat("a\n", n), strings.Repeat("a\n", n/2) + "b\n"},
	}
}

func TestLargeDiffsAreRight(t *testing.T) {
	for name, texts := range hard(12_000) {
		if diff.Compare(texts[0], texts[1]).Apply(all) != texts[1] {
			t.Errorf("%s: wrong result", name)
		}
	}
	lines := numbered(12_000, "%d\n")
	moved := slices.Concat(lines[:100], lines[150:11_000], lines[100:150], lines[11_000:])
	moved[5000] = "changed\n"
	if added, removed := diff.Stat(join(lines), join(moved)); added != 51 || removed != 51 {
		t.Errorf("a block of 50 moved and a line changed: +%d -%d", added, removed)
	}
}

func TestWords(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"total := count + 1", "total := counter + 2", "count>counter 1>2 "},
		{"the quick fox ran", "the slow dog ran", "quick fox>slow dog "},
		{"保存文件失败", "保存配置失败", "文件>配置 "},
		{"a b", "a  b", ">  "},
		{"cafe\u0301 x", "cafe x", "cafe\u0301>cafe "},
	} {
		got := ""
		for _, edit := range diff.Words(c.before, c.after) {
			got += c.before[edit.Old.Start:edit.Old.End] + ">" + c.after[edit.New.Start:edit.New.End] + " "
		}
		if got != c.want {
			t.Errorf("%q to %q: %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

func TestWordsCoverEveryDifference(t *testing.T) {
	line := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", " ", ".", "中", "丰", "\u0301", "\xff"}))
	rapid.Check(t, func(t *rapid.T) {
		before, after := join(line.Draw(t, "before")), join(line.Draw(t, "after"))
		got := before
		for _, edit := range slices.Backward(diff.Words(before, after)) {
			got = got[:edit.Old.Start] + after[edit.New.Start:edit.New.End] + got[edit.Old.End:]
		}
		if got != after {
			t.Fatalf("got %q", got)
		}
	})
}

func BenchmarkCompare100000Lines(b *testing.B) {
	for name, texts := range hard(100_000) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				diff.Compare(texts[0], texts[1])
			}
		})
	}
}

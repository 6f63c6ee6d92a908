package review_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"rein/ui/highlight"
	"rein/ui/review"
	"rein/ui/theme"
)

func TestMain(m *testing.M) {
	highlight.Patience = time.Hour
	m.Run()
}

var dark = theme.New(true)

func shown(v *review.View, width, height int) string {
	lines := v.Lines(width, height)
	for i, line := range lines {
		lines[i] = strings.TrimRight(ansi.Strip(line), " ")
	}
	return strings.Join(lines, "\n")
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

func TestKeepingAndDroppingHunks(t *testing.T) {
	before := numbered(12, "line %d\n")
	v := diffOf("a.txt", before, "first\n"+strings.Replace(before, "line 12", "last", 1))
	expect(t, strings.Join(v.Status(), " · "), "+2 −1 · hunk 1 of 2")
	v.Lines(40, 20)
	v.Next()
	v.Toggle()
	expect(t, shown(v, 40, 20), `
 ✓     1 + first
    1  2   line 1
    2  3   line 2
    3  4   line 3
   ╌╌╌╌╌╌╌ 5 unchanged lines ╌╌╌╌╌╌╌╌╌╌╌
    9 10   line 9
   10 11   line 10
   11 12   line 11
▌✗ 12    - line 12
▌✗    13 + last`)
	expect(t, strings.Join(v.Status(), " · "), "+1 −0 · hunk 2 of 2 · 1 dropped")
	expect(t, v.Text(), "first\n"+before)
	v.Click(0)
	if v.Toggle(); v.Kept() || v.Text() != before {
		t.Errorf("with both hunks dropped: kept %v, text %q", v.Kept(), v.Text())
	}
}

// onPage returns the first diff as a page has it: read-only.
func onPage(v *review.View, width int) string {
	_, diffs := v.Blocks(dark)
	var lines []string
	for item, n := diffs[0](width), 1; n < item.Len(); n++ {
		lines = append(lines, strings.TrimRight(ansi.Strip(item.Line(n)), " "))
	}
	return strings.Join(lines, "\n")
}

func TestSideBySide(t *testing.T) {
	v := diffOf("a.txt", "same\nold\n", "same\n这一行很长很长很长很长很长很长\nnew\n")
	v.SideBySide()
	expect(t, onPage(v, 60), `
 1   same                     │1   same
 2 - old                      │2 + 这一行很长很长很长很长很
                              │┆ + 长很长
                              │3 + new`)
	expect(t, strings.Join(v.Status(), " · "), "+2 −1 · hunk 1 of 1")
	expect(t, onPage(v, 40), " 1 1   same\n 2   - old\n   2 + 这一行很长很长很长很长很长很长\n   3 + new")
}

func TestInvisibleChangesAreDrawn(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"a\n", "a  \n", " - a\n + a··"},
		{"\ta\n", "    a\n", " - →   a\n + ····a"},
		{"\n", " \n", " -\n + ·"},
		{"a\r\n", "a\n", " - a␍\n + a"},
		{"a\r\n", "b\r\n", " - a\n + b"},
		{"", "a\r\n", " + a␍"},
		{"a\n", "a", " - a\n + a\n \\ no final newline"},
		{"a\n", "\ufeffa\u202e\x1b[8m\xff\n", " - a\n + <U+FEFF>a<U+202E>␛[8m<FF>"},
	} {
		expect(t, onPage(diffOf("a", c.before, c.after), 30), c.want)
	}
	expect(t, shown(diffOf("a", "", ""), 30, 9), "   no lines change")
}

func TestChangedWordsAndSyntaxAreMarked(t *testing.T) {
	lines := diffOf("a.go", "return total + 1\n", "// note\nreturn count + 1\n").Lines(60, 9)
	for row, want := range []string{string(dark.RemovedWord) + "total", string(dark.Comment) + "// note", string(dark.AddedWord) + "count"} {
		if !strings.Contains(lines[row], want) {
			t.Errorf("row %d is %q, without %q", row, lines[row], want)
		}
	}
}

func TestPaddingCannotHideTheEndOfACommand(t *testing.T) {
	for _, padding := range []string{strings.Repeat("\n", 50), strings.Repeat(" ", 2000), strings.Repeat("\t", 500)} {
		command := "ls" + padding + "Z"
		v := review.Command(dark, command)
		if strings.Contains(shown(v, 40, 5), "Z") || v.Hidden().RowsBelow != v.Height(40, 1000)-5 || v.Hidden().RowsBelow == 0 {
			t.Errorf("%d rows are reported unseen", v.Hidden().RowsBelow)
		}
		if v.Scroll(v.Hidden().RowsBelow); !strings.HasSuffix(shown(v, 40, 5), "Z") || v.Hidden().RowsBelow != 0 || v.Text() != command {
			t.Errorf("the end is not shown:\n%s", shown(v, 40, 5))
		}
	}
}

func TestListings(t *testing.T) {
	expect(t, shown(review.Command(dark, "echo one\rtwo three four"), 16, 9), "$ echo one␍two t\n┆ hree four")
	expect(t, shown(review.Command(dark, "cd a\nmake\n"), 16, 9), "1 cd a\n2 make")
	expect(t, shown(review.Arguments(dark, "{\n  \"a\": 1,\n  \"a\": \"中\"\n}"), 30, 9), "1 {\n2   \"a\": 1,\n3   \"a\": \"中\"\n4 }")
	expect(t, shown(review.Arguments(dark, `{"a":`), 30, 9), `  {"a":`)
}

func TestPlan(t *testing.T) {
	v := review.Plan(dark, "1. Read the code that draws the list\n2. Delete it\n3. Test\n")
	v.Lines(30, 9)
	v.Next()
	v.Toggle()
	expect(t, shown(v, 30, 9), " ✓ 1. Read the code that draws\n      the list\n▌✗ 2. Delete it\n ✓ 3. Test")
	expect(t, v.Text(), "Read the code that draws the list\nTest")
	expect(t, strings.Join(v.Status(), " · "), "step 2 of 3 · 1 dropped")
}

func TestScrollingKeepsTheCurrentHunkInView(t *testing.T) {
	before := numbered(100, "line %d\n")
	v := diffOf("a", before, strings.ReplaceAll(before, "0\n", "0!\n"))
	v.Lines(40, 10)
	for _, rows := range []int{30, 1000, -25, -1000} {
		if v.Scroll(rows); !strings.Contains(shown(v, 40, 10), "▌") {
			t.Errorf("after %d rows, %s is out of view", rows, v.Status())
		}
	}
}

var texts = rapid.Map(rapid.SliceOfN(rapid.OneOf(rapid.StringN(0, 4, -1), rapid.SampledFrom([]string{
	"\n", "\n", "\r\n", "same\n", "1\n2\n3\n4\n5\n6\n7\n8\n9\n", " ", "\t", "中文", "\u0301", "⚠️", "\x1b[2J", "\xff", "\"", "/*", strings.Repeat("word ", 30),
})), 0, 30), func(parts []string) string { return strings.Join(parts, "") })

func TestEveryViewFitsAndIsHarmless(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts.Draw(t, "before"), texts.Draw(t, "after")
		views := []*review.View{
			diffOf("a.go", before, after), review.Command(dark, after), review.Plan(dark, after), review.Arguments(dark, after),
			review.Files(dark, append(everyKind(), fileOf(after, 0o644, 0o755, before, after))),
		}
		kind := rapid.IntRange(0, len(views)-1).Draw(t, "kind")
		v := views[kind]
		for range 12 {
			n := rapid.IntRange(-9, 9).Draw(t, "rows")
			keys := []func(){
				v.Next, v.Prev, v.Toggle, v.SideBySide, func() { v.Scroll(n) }, func() { v.Click(n) },
				v.ToggleFile, func() { v.MoveFile(n) }, func() { v.Replace(before) },
			}
			keys[rapid.IntRange(0, len(keys)-1).Draw(t, "key")]()
			width, height := rapid.IntRange(0, 90).Draw(t, "width"), rapid.IntRange(0, 12).Draw(t, "height")
			lines := v.Lines(width, height)
			if len(lines) != v.Height(width, height) {
				t.Fatalf("%d lines, but Height is %d", len(lines), v.Height(width, height))
			}
			for _, line := range lines {
				text := ansi.Strip(line)
				cut := kind < len(views)-1 && width >= 28 && strings.Contains(text, "…") && !strings.Contains(before+after, "…") // a list of files may be
				if cut || ansi.StringWidthWc(line) > width || strings.Contains(line, "\x1b[2J") || strings.ContainsFunc(text, unicode.IsControl) {
					t.Fatalf("at width %d: %q", width, line)
				}
			}
		}
	})
}

func TestKeysPassEveryChangedCharacter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var before, after strings.Builder
		var added []rune // each occurs once
		for i := range rapid.IntRange(1, 6).Draw(t, "hunks") {
			same := numbered(rapid.IntRange(1, 12).Draw(t, "between"), fmt.Sprint(i)+" %d\n")
			before.WriteString(same)
			after.WriteString(same)
			for _, length := range rapid.SliceOfN(rapid.IntRange(1, 60), 1, 8).Draw(t, "lines") {
				for range length {
					added = append(added, '一'+rune(len(added)))
					after.WriteRune(added[len(added)-1])
				}
				after.WriteString("\n")
			}
		}
		v := diffOf("a", before.String(), after.String())
		if rapid.Bool().Draw(t, "split") {
			v.SideBySide()
		}
		width, height := rapid.IntRange(24, 90).Draw(t, "width"), rapid.IntRange(1, 15).Draw(t, "height")
		for _, key := range []func(){v.Next, v.Prev} {
			seen := ""
			for last := ""; last != fmt.Sprint(v.Hidden().RowsAbove, v.Status()); key() {
				seen += shown(v, width, height)
				last = fmt.Sprint(v.Hidden().RowsAbove, v.Status())
			}
			for _, r := range added {
				if !strings.ContainsRune(seen, r) {
					t.Fatalf("%c was never shown", r)
				}
			}
		}
	})
}

func BenchmarkOpen(b *testing.B) {
	const code = "\tif err := run(ctx, %d); err != nil {\n"
	oneChange := func(text string) [2]string { return [2]string{text, text[:len(text)/2] + "x" + text[len(text)/2:]} }
	rewrite := func(n int) [2]string {
		return [2]string{numbered(n, code), numbered(n, "\tif err := start(ctx, %d); err != nil {\n")}
	}
	for name, texts := range map[string][2]string{
		"1000 lines, one change": oneChange(numbered(1000, code)), "1000 lines rewritten": rewrite(1000),
		"50000 lines, one change": oneChange(numbered(50_000, code)), "100000 lines, one change": oneChange(numbered(100_000, code)),
		"100000 lines rewritten": rewrite(100_000), "5 MB line": oneChange(numbered(400_000, "a.b(%d,c);")),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				diffOf("a.go", texts[0], texts[1]).Lines(120, 30)
			}
		})
		b.Run(name+", scroll", func(b *testing.B) {
			v := diffOf("a.go", texts[0], texts[1])
			v.Lines(120, 30)
			for b.Loop() {
				v.Scroll(3)
				v.Lines(120, 30)
			}
		})
	}
}

func TestTheCurrentHunkStaysInViewWhenTheSizeChanges(t *testing.T) {
	same := strings.Repeat("a line that wraps when the view gets narrow\n", 9)
	v := diffOf("a.txt", "one\n"+same+"two\n", "ONE\n"+same+"TWO\n")
	shown(v, 80, 20)
	v.Next()
	if got := shown(v, 40, 6); !strings.Contains(got, "TWO") {
		t.Errorf("%s, but in view is:\n%s", v.Status(), got)
	}
}

func TestAURLIsDrawnInOneStyle(t *testing.T) {
	const url = "https://docs.example.com/guide"
	if line := review.Target(dark, url).Lines(60, 3)[0]; !strings.Contains(line, url) {
		t.Errorf("drawn as %q", line)
	}
}

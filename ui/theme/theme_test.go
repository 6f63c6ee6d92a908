package theme_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"rein/internal/safetext"
	"rein/ui/theme"
)

const bold = theme.Style("\x1b[1m")

func TestWrap(t *testing.T) {
	for _, c := range []struct {
		text  string
		width int
		want  []string
	}{
		{"", 5, []string{""}},
		{"one two three", 7, []string{"one two", "three"}},
		{"  in dent\n\nx", 6, []string{"  in", "dent", "", "x"}},
		{"a abcdefghijklmnop", 12, []string{"a", "abcdefghijkl", "mnop"}},
		{"one two     ", 7, []string{"one two"}},
		{"a\tb", 20, []string{"a   b"}},
		{"中文可以在任何地方换行", 13, []string{"中文可以在任", "何地方换行"}},
		{"一二三四五六，七", 12, []string{"一二三四五", "六，七"}},
		{"一二三四五（六）", 12, []string{"一二三四五", "（六）"}},
		{"现在使用useState保存", 12, []string{"现在使用", "useState保存"}},
		{"cafe\u0301 cafe\u0301 x", 9, []string{"cafe\u0301 cafe\u0301", "x"}},
		{bold.Render("one two") + " x", 5, []string{bold.Render("one"), bold.Render("two") + " x"}},
	} {
		if got := theme.Wrap(c.text, c.width); !slices.Equal(got, c.want) {
			t.Errorf("Wrap(%q, %d) = %q, want %q", c.text, c.width, got, c.want)
		}
	}
}

func TestFit(t *testing.T) {
	for text, want := range map[string]string{
		"ab": "ab   ", "abcde": "abcde", "abcdef": "abcd…", "a中文字": "a中… ", "a\nb": "a b  ",
		bold.Render("abcdef"): bold.Render("abcd") + bold.Render("…"),
	} {
		if got := theme.Fit(text, 5); got != want {
			t.Errorf("Fit(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLinesFitAsTheRendererMeasuresThem(t *testing.T) {
	defer theme.UseGraphemes(false)
	piece := rapid.OneOf(rapid.StringMatching(`[ -~\p{Han}\p{Mn}\p{So}]{0,3}`), rapid.SampledFrom([]string{
		"word", " ", "\t", "\n", "中文", "，", "（", "⚠️", "👨‍👩‍👧‍👦", "👍🏽", "🇨🇳", "e\u0301", "स्ते", "1️⃣",
	}))
	rapid.Check(t, func(t *rapid.T) {
		method := rapid.SampledFrom([]ansi.Method{ansi.WcWidth, ansi.GraphemeWidth}).Draw(t, "method")
		theme.UseGraphemes(method == ansi.GraphemeWidth)
		text := ""
		for _, part := range rapid.SliceOf(piece).Draw(t, "parts") {
			text += rapid.SampledFrom([]theme.Style{"", bold}).Draw(t, "style").Render(safetext.Clean(part))
		}
		width := rapid.IntRange(1, 30).Draw(t, "width")
		if got := method.StringWidth(theme.Fit(text, width)); got != width {
			t.Fatalf("Fit gave %d cells", got)
		}
		ink := strings.NewReplacer(" ", "", "\t", "", "\n", "", string(bold), "", ansi.ResetStyle, "")
		for _, lines := range [][]string{theme.Wrap(text, width), theme.Break(text, width)} {
			for _, line := range lines {
				leftOpen := strings.LastIndex(line, string(bold)) > strings.LastIndex(line, ansi.ResetStyle)
				if method.StringWidth(line) > width || leftOpen {
					t.Fatalf("line %q is too wide or leaves a style open", line)
				}
			}
			if got := ink.Replace(strings.Join(lines, "")); width >= 12 && got != ink.Replace(text) {
				t.Fatalf("text was lost: %q", lines)
			}
		}
	})
}

func TestStylesNestAndLayer(t *testing.T) {
	const red = theme.Style("\x1b[31m")
	if got, want := bold.Render(red.Render("a")+"b"), "\x1b[1m\x1b[31ma\x1b[m\x1b[1mb\x1b[m"; got != want {
		t.Errorf("Render = %q, want %q", got, want)
	}
	got := theme.Paint("abcdef", 1, 5, []theme.Mark{{End: 3, Style: bold}}, []theme.Mark{{Start: 2, End: 4, Style: red}})
	if want := bold.Render("b") + (bold + red).Render("c") + red.Render("d") + "e"; got != want {
		t.Errorf("Paint = %q, want %q", got, want)
	}
}

func TestWithoutColourWhatMattersStillStandsOut(t *testing.T) {
	th := theme.ForProfile(true, colorprofile.ASCII)
	if slices.Contains([]theme.Style{th.Selected, th.Match, th.AddedWord, th.RemovedWord, th.Hidden, th.Heading, th.Link}, "") {
		t.Errorf("a style is empty: %+v", th)
	}
	if th.Good+th.Keyword+th.AddedLine != "" {
		t.Errorf("a colour is left: %+v", th)
	}
}

func BenchmarkWrap5MB(b *testing.B) {
	for name, unit := range map[string]string{
		"words": "some words ", "minified": "x", "spaces": " ", "Chinese": "中文的句子，",
		"marks": "\u0301", "joined": "👨‍", "styled": bold.Render("a"),
	} {
		text := strings.Repeat(unit, 5<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				theme.Wrap(text, 100)
			}
		})
	}
}

func TestACommentIsNotGreyOnTheStrongTintsOf256Colours(t *testing.T) {
	if th := theme.ForProfile(true, colorprofile.ANSI256); th.Comment == th.Muted {
		t.Errorf("a comment is %q, which can hardly be read on %q", th.Comment, th.AddedLine)
	}
}

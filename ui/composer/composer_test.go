package composer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rein/internal/testkit"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestPastedTextComesBackExactly(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"\t", "\n", tabSign, "\xff", "\x1b[0m", "\u00a0", strings.Repeat("line\n", 20)}))
	rapid.Check(t, func(t *rapid.T) {
		in, want := NewInput(), ""
		for _, text := range rapid.SliceOfN(piece, 0, 5).Draw(t, "pastes") {
			text = strings.ReplaceAll(text, "\r", "")
			in.Insert(text)
			want += text
		}
		if in.Text() != want {
			t.Fatalf("got %q, want %q", in.Text(), want)
		}
	})
}

func TestBackspaceTakesAFoldWhole(t *testing.T) {
	in := NewInput()
	in.Insert("see ")
	in.Insert(strings.Repeat("line\r\n", 100))
	if in.Typed() != "see [paste 1: 100 lines]" {
		t.Fatal(in.Typed())
	}
	if in.Key(tea.KeyPressMsg{Code: tea.KeyBackspace}); in.Text() != "see " {
		t.Fatal(in.Text())
	}
}

func TestCursorFollowsTheTextAndNothingIsHidden(t *testing.T) {
	word := rapid.SampledFrom([]string{"中", "文字", "か", "한", "a", "word", " ", "，"})
	rapid.Check(t, func(t *rapid.T) {
		in, width := NewInput(), rapid.IntRange(10, 40).Draw(t, "width")
		in.View(width, 50)
		text := strings.Join(rapid.SliceOfN(word, 0, 40).Draw(t, "words"), "") + "终"
		in.Insert(text)
		rows, cursor := in.View(width, 50)
		shown := ansi.Strip(strings.Join(rows, ""))
		if strings.ReplaceAll(shown, " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("%q is shown as %q", text, rows)
		}
		before := ansi.Strip(ansi.Truncate(rows[cursor.Y], cursor.X, ""))
		if !strings.HasSuffix(before, "终") && (cursor.X != 0 || !strings.Contains(rows[cursor.Y-1], "终")) {
			t.Fatalf("the cursor is at %v in %q", cursor.Position, rows)
		}
	})
}

func TestBestPrefersNamesToPaths(t *testing.T) {
	var index Index
	index.Add("main/other.go", "m/a/i/n.go", "cmd/deep/Main.go", "domain.go", "main.go", "readme")
	want := []string{"main/", "main.go", "cmd/deep/Main.go", "domain.go", "main/other.go", "m/a/i/n.go"}
	if got := index.Best("MAIN", 8); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := index.Best("main", 3); !slices.Equal(got, want[:3]) {
		t.Errorf("got %q", got)
	}
}

func BenchmarkCompleteAmong100000Files(b *testing.B) {
	paths := make([]string, 100_000)
	for i := range paths {
		paths[i] = fmt.Sprintf("packages/service%d/internal/module%d/Handler%d_test.go", i%50, i%997, i)
	}
	var index Index
	index.Add(paths...)
	for _, query := range []string{"", "h", "handler77", "svc3mod9hnd", "nowhere"} {
		b.Run("query="+query, func(b *testing.B) {
			for b.Loop() {
				index.Best(query, 8)
			}
		})
	}
}

func TestArrowsMoveByTheRowsThatAreDrawn(t *testing.T) {
	in := NewInput()
	in.Insert("ab 一二三四五六七\nlast")
	in.View(10, 5) // "ab 一二三", "四五六七", "last"
	for _, key := range []tea.KeyPressMsg{{Code: tea.KeyUp}, {Text: "X"}, {Code: tea.KeyUp}, {Text: "Y"}, {Code: tea.KeyDown}, {Code: tea.KeyDown}, {Text: "Z"}} {
		in.Key(key)
	}
	if want := "ab 一Y二三四五X六七\nlastZ"; in.Text() != want {
		t.Errorf("got %q, want %q", in.Text(), want)
	}
}

// Two syllables of two cells each, written as three letters each, as macOS stores them in file names.
const decomposed = "\u1112\u1161\u11ab\u1100\u1173\u11af"

func TestDecomposedTextIsDrawnComposedAndKeptAsTyped(t *testing.T) {
	in := NewInput()
	text := "a" + decomposed + "か\u3099" + decomposed
	in.Insert(text)
	rows, _ := in.View(8, 5)
	testkit.Equal(t, rows, []string{"a한글が", "한글"})
	for _, step := range []struct {
		key  rune
		x, y int
	}{{tea.KeyLeft, 2, 1}, {tea.KeyUp, 1, 0}, {tea.KeyRight, 3, 0}, {tea.KeyRight, 5, 0}, {tea.KeyDown, 4, 1}, {tea.KeyUp, 3, 0}} {
		in.Key(tea.KeyPressMsg{Code: step.key})
		_, cursor := in.View(8, 5)
		testkit.Equal(t, cursor.Position, tea.Position{X: step.x, Y: step.y})
	}
	testkit.Equal(t, in.BeforeCursor(), "a\u1112\u1161\u11ab")
	testkit.Equal(t, in.Text(), text)
}

func TestReplaceTakesNoMoreThanItsText(t *testing.T) {
	for _, word := range []string{decomposed, "e\u0301", "👨‍👩‍👧", "❤️", "🇨🇳", "👍🏽"} {
		in := NewInput()
		in.Insert("first\nsee @" + word)
		in.Replace("@"+word, "@a.go")
		testkit.Equal(t, in.Text(), "first\nsee @a.go")
	}
}

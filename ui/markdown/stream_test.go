package markdown_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"rein/ui/markdown"
	"rein/ui/theme"
)

const answer = "## The plan\n\nI will keep the **filter state** in `App.jsx` and derive the *list* from it.\n\n" +
	"1. **注意：**先读取文件，然后修改。\n   - a nested ~~old~~ point\n2. Run it:\n\n" +
	"```go\nfunc main() {\n\tfmt.Println(\"hello\", 42) // greet\n}\n```\n\n> A quote.\n\n---\n\n" +
	"| Name | Meaning |\n|---|---|\n| all | every |\n| done | 完成 |\n\nThat is all.\n\n"

var fragments = rapid.SliceOfN(rapid.OneOf(rapid.StringN(0, 3, -1), rapid.SampledFrom([]string{
	"\n", "\n", "\n\n", "\r\n", " ", "  ", "    ", "\t", "word", "中文，", "👍🏽", "- ", "1. ", "- [x] ", "> ", "# ", "---", "===",
	"```", "```text\n", "~~~", "`", "*", "**", "_", "~~", "[", "](", ")", "![", "<http://a.b>", "\\", "|", "|a|b|\n|-|-|\n", "|wide cell|",
	"&#27;", "&#x9b;", "&#10;", "&Tab;", "\x1b[2J", "\x1b]0;", "\u202e", "\xe4", strings.Repeat("long text ", 450),
})), 0, 40)

func TestAnyPiecesDrawTheSameSafeLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source, width := strings.Join(fragments.Draw(t, "text"), ""), rapid.IntRange(1, 60).Draw(t, "width")
		doc := markdown.New(dark)
		for rest := source; rest != ""; {
			n := min(rapid.IntRange(1, max(len(rest)/4, 6)).Draw(t, "piece"), len(rest))
			doc.Append(rest[:n])
			rest = rest[n:]
			now := rapid.SampledFrom([]int{width, width, width, 33}).Draw(t, "width now")
			checkSafe(t, doc.Lines(now), now)
		}
		doc.End()
		checkSafe(t, doc.Lines(width), width)
		if got, want := doc.Lines(width), render(source, width); !slices.Equal(got, want) {
			t.Fatalf("in pieces:\n%q\nat once:\n%q", got, want)
		}
	})
}

func checkSafe(t *rapid.T, lines []string, width int) {
	for _, line := range lines {
		for i, part := range strings.Split(line, "\x1b[") {
			if i > 0 {
				var isStyle bool
				if part, isStyle = strings.CutPrefix(strings.TrimLeft(part, "0123456789;"), "m"); !isStyle {
					t.Fatalf("escape sequence in %q", line)
				}
			}
			isControl := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
			if !utf8.ValidString(part) || strings.ContainsFunc(part, isControl) {
				t.Fatalf("control code in %q", line)
			}
		}
		if ansi.StringWidthWc(line) > width {
			t.Fatalf("%q is wider than %d", line, width)
		}
	}
}

func TestStreamingShowsNoMarkerAndMovesNoLine(t *testing.T) {
	// A single * is not taken for a marker until it is closed.
	source := strings.Replace(answer, "*list*", "list", 1) + "```py\nx = '''if\nif'''\nif\n```\n"
	final, doc, shown := render(source, 50), markdown.New(dark), 0
	for i := range len(source) {
		doc.Append(source[i : i+1])
		lines := doc.Lines(50)
		if strings.ContainsAny(plain(lines), "*`#~|\ufffd") || len(lines) < shown {
			t.Fatalf("after %q:\n%s", source[:i+1], plain(lines))
		}
		if shown = len(lines); shown > 0 && !slices.Equal(lines[:shown-1], final[:shown-1]) {
			t.Fatalf("a finished line changed after %q:\n%s", source[:i+1], plain(lines))
		}
	}
}

// reference lists, for each "word" in a parsed text, the column where it belongs and whether it is code.
func reference(node ast.Node, source []byte, column int) (lines []string) {
	for child := node.FirstChild(); child != nil && child.Type() == ast.TypeBlock; child = child.NextSibling() {
		inner := column
		if item, isItem := child.(*ast.ListItem); isItem && item.Parent().(*ast.List).IsOrdered() {
			inner += len("1. ")
		} else if isItem || child.Kind() == ast.KindBlockquote || child.IsRaw() {
			inner += 2
		}
		for _, segment := range child.Lines().Sliced(0, child.Lines().Len()) {
			line := string(segment.Value(source))
			if before, _, found := strings.Cut(line, "word"); found {
				lines = append(lines, fmt.Sprint(inner+theme.Width(before), child.IsRaw()))
			}
		}
		lines = append(lines, reference(child, source, inner)...)
	}
	return lines
}

func TestLineByLineAgreesWithAParseOfTheWholeText(t *testing.T) {
	margins := rapid.SliceOfN(rapid.SampledFrom([]string{"- ", "+ ", "-   ", "1. ", "2) ", "> ", ">", " ", "  ", "   ", "\t"}), 0, 3)
	bodies := rapid.SampledFrom([]string{"word", "word", "word", "", "~~~", "~~~~", "# word", "___", "===", "---", "-"})
	line := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(margins.Draw(t, "margin"), "") + bodies.Draw(t, "body") + "\n"
	})
	whole := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.OneOf(line, line, rapid.Just("\n")), 0, 12).Draw(t, "lines"), "")
		drawn := plain(render(source, 200))
		var got []string
		for line := range strings.Lines(drawn) {
			if before, _, found := strings.Cut(line, "word"); found {
				got = append(got, fmt.Sprint(theme.Width(before), strings.Contains(before, "│")))
			}
		}
		if want := reference(whole.Parse(text.NewReader([]byte(source))), []byte(source), 0); !slices.Equal(got, want) {
			t.Fatalf("%q is drawn as\n%s\ngot %q, want %q", source, drawn, got, want)
		}
	})
}

// endless holds the start and the repeated part of texts that are one block, however long they get.
var endless = map[string][2]string{
	"code":           {"```go\n", "\tif err := run(ctx, \"name\", 42); err != nil { // try\n"},
	"code in a list": {"- item\n  ```\n", "  some code\n"},
	"list":           {"", "- an item with **bold** text\n"},
	"nested list":    {"> 1. item\n", ">    - an item with **bold** text\n"},
	"table":          {"| a | b |\n|---|---|\n", "| some cell | 中文 |\n"},
	"paragraph":      {"", "a line with `code` in it\n"},
	"loose quote":    {"- > ```\n  > x\n  > ```\n", "  > a paragraph\n  >\n"},
	"open marker":    {"- **a\n", "a line with `code` in it\n"},
	"blank lines":    {"    code\n", "\n\n\n\n\n\n"},
	"one line":       {"", "A sentence with **bold** text. "},
}

func stream(doc *markdown.Doc, text string, size int) {
	for ; text != ""; text = text[min(size, len(text)):] {
		doc.Append(text[:min(size, len(text))])
		doc.Lines(100)
	}
}

func TestAPieceCostsNoMoreLateInABlock(t *testing.T) {
	for name, parts := range endless {
		allocations := func(after int) uint64 {
			doc := markdown.New(dark)
			// Without colour, which a slow machine may leave out.
			doc.Append(strings.Replace(parts[0], "go", "", 1) + strings.Repeat(parts[1], after))
			doc.Lines(100)
			var start, end runtime.MemStats
			runtime.ReadMemStats(&start)
			stream(doc, strings.Repeat(parts[1], 140), 100)
			runtime.ReadMemStats(&end)
			return end.Mallocs - start.Mallocs
		}
		if early, late := allocations(1), allocations(1000); late > 2*early {
			t.Errorf("%s: %d allocations at the start, %d after 1,000 lines", name, early, late)
		}
	}
}

func BenchmarkStream(b *testing.B) {
	texts := map[string]string{
		"16 KB answer":  strings.Repeat(answer, 16<<10/len(answer)),
		"200 KB answer": strings.Repeat(answer, 200<<10/len(answer)),
	}
	for name, parts := range endless {
		texts["5000 times "+name] = parts[0] + strings.Repeat(parts[1], 5000)
	}
	for name, text := range texts {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				stream(markdown.New(dark), text, 16)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(text)/16), "µs/piece")
		})
	}
}

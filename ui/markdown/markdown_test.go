package markdown_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"rein/internal/testkit"
	"rein/ui/highlight"
	"rein/ui/markdown"
	"rein/ui/theme"
)

func TestMain(m *testing.M) {
	highlight.Patience = time.Hour
	m.Run()
}

var dark = theme.New(true)

func render(text string, width int) []string {
	doc := markdown.New(dark)
	doc.Append(text)
	doc.End()
	return doc.Lines(width)
}

func plain(lines []string) string { return ansi.Strip(strings.Join(lines, "\n")) }

func TestBlocks(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"nothing", "\n\n", ""},
		{"paragraphs", "\ufeffone\r\ntwo\r\n\r\n\r\nthree", "one\ntwo\n\nthree"},
		{"headings", "text\n## Title ##\nmore\n\nOther\n===\n#tag", "text\n\nTitle\nmore\n\nOther\n#tag"},
		{"lists", "- one\n  - two is long enough to wrap\n\n9. a\n10. b\nlazy",
			"• one\n  ◦ two is long enough\n    to wrap\n\n9. a\n10. b\n    lazy"},
		{"Chinese beside its bullet", "- 这是一段很长的没有空格的中文", "• 这是一段很长的没有空格\n  的中文"},
		{"tasks", "- [ ] open\n- [x] done", "[ ] open\n[✓] done"},
		{"quotes", "> a\n>\n> - b\n> > c\n\nd", "┃ a\n┃\n┃ • b\n┃ ┃ c\n\nd"},
		{"rule", "a\n\n* * *\nb", "a\n\n" + strings.Repeat("─", 24) + "\nb"},
		{"code", "a\n```go\n\tx := \"**b**\"\n\n0123456789012345678901234\n```\nb",
			"a\n\n│     x := \"**b**\"\n│\n│ 0123456789012345678901\n┆ 234\n\nb"},
		{"code in a list", "1. run\n   ```\n   make\n   ```\n2. done", "1. run\n   │ make\n2. done"},
		{"indented code", "    a\n\n    b\n\nc", "│ a\n│\n│ b\n\nc"},
		{"tabs in a list", "- a\n\n\t\tb\n\t1. c", "• a\n\n  │   b\n  1. c"},
		{"an item that stays empty", "-\n\n  a", "•\n\na"},
		{"code that spans lines", "`a \nb`", "a  b"},
		{"markers that span lines", "*a\nb* [c\nd](e)\\\nf", "a\nb c\nd (e)\nf"},
		{"after a table", "a|b\n-|-\n1|2\n2. c", "a │ b\n──┼──\n1 │ 2\n\n2. c"},
		{"table", "| 名称 | n |\n|:-:|--:|\n| a | 100 |\n| 中文字 | `a\\|b` |", " 名称  │   n\n───────┼────\n  a    │ 100\n中文字 │ a|b"},
		{"surplus cells", "a|b\n-|-\n1|2|3", "a │ b\n──┼──────\n1 │ 2 | 3"},
		{"squeezed table", "|k|v|\n|-|-|\n|a|one two three four five|\n|b|x<br>y|",
			"k │ v\n──┼─────────────────────\na │ one two three four\n  │ five\n──┼─────────────────────\nb │ x\n  │ y"},
		{"table too wide", "|a|b|c|\n|-|-|-|\n|long enough|long enough|long enough|",
			"a │ b │ c\n" + strings.Repeat("─", 24) + "\na: long enough\nb: long enough\nc: long enough"},
		{"links", "[docs](http://a.b)\n<http://c.d>\n[e.f](e.f)\n![cat](c.png)", "docs (http://a.b)\nhttp://c.d\ne.f\nimage: cat (c.png)"},
		{"HTML", "<div>\n<b>x</b> <!-- y -->", "<div>\n<b>x</b> <!-- y -->"},
		{"entities", "&lt;\\*&amp;lt; &#27;[2J&#x202e;x ?a&copy=1", "<*&lt; [2Jx ?a&copy=1"},
		{"signs that are not markers", "__init__.py 2*3*4\n1~3 or 5~8 a_b_c\nsrc/*.go lib/*.c **kw",
			"__init__.py 2*3*4\n1~3 or 5~8 a_b_c\nsrc/*.go lib/*.c **kw"},
	} {
		if got := plain(render(c.text, 24)); got != c.want {
			t.Errorf("%s:\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestInlineStyles(t *testing.T) {
	for text, want := range map[string]string{
		"*a* _b_ ~~c~~":  dark.Italic.Render("a") + " " + dark.Italic.Render("b") + " " + dark.Struck.Render("c"),
		"**`a*b`**":      (dark.Bold + dark.Code).Render("a*b"),
		"**注意：**这里":      dark.Bold.Render("注意：") + "这里",
		"叫**“名字”**的":     "叫" + dark.Bold.Render("“名字”") + "的",
		"```go\nif\n```": dark.Border.Render("│") + " " + dark.Keyword.Render("if"),
	} {
		if got := render(text, 80); !slices.Equal(got, []string{want}) {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
}

func TestALongLineLosesNothingAndWrapsEvenly(t *testing.T) {
	for _, unit := range []string{"some words here. ", "中文句子。", "x"} {
		text := strings.Repeat(unit, 20_000/len(unit))
		if got, want := plain(render(text, 70)), plain(theme.Wrap(strings.TrimSpace(text), 70)); got != want {
			t.Errorf("a line of %q is wrapped differently", unit)
		}
	}
}

func TestMarkersNestedTooDeeplyAreText(t *testing.T) {
	testkit.Equal(t, plain(render(strings.Repeat(">", 26)+"a", 200)), strings.Repeat("┃ ", 24)+">>a")
}

func TestCodeBlocks(t *testing.T) {
	long := strings.Repeat("a b ", 3000)
	got := markdown.CodeBlocks("`no`\n```go\n\tif x {\n\n```\n- item\n  ~~~~\n  ~~~\n   b\n  ~~~~\n\n```\n" + long + "\nopen")
	if want := []string{"\tif x {\n", "~~~\n b", long + "\nopen"}; !slices.Equal(got, want) {
		t.Errorf("got %.60q, want %.60q", got, want)
	}
}

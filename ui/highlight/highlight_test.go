package highlight_test

import (
	"strings"
	"testing"
	"time"

	"rein/internal/testkit"
	"rein/ui/highlight"
	"rein/ui/theme"
)

func TestMain(m *testing.M) {
	highlight.Patience = time.Hour
	m.Run()
}

var named = &theme.Theme{Keyword: "K", Type: "T", Function: "F", String: "S", Number: "N", Comment: "C", Added: "A", Removed: "R"}

// describe lists the coloured parts of each line, as in K(func).
func describe(lexer highlight.Lexer, code string) string {
	var parts []string
	for line := range strings.SplitSeq(code, "\n") {
		for _, mark := range lexer.Line(line) {
			parts = append(parts, string(mark.Style)+"("+line[mark.Start:mark.End]+")")
		}
	}
	return strings.Join(parts, " ")
}

func TestLanguages(t *testing.T) {
	for _, c := range []struct{ language, code, want string }{
		{"go", `func f() int { return 1 } // 注释`, "K(func) F(f) T(int) K(return) N(1) C(// 注释)"},
		{"Go", "/* if\n\nfor */ if", "C(/* if) C(for */) K(if)"},
		{"go", "x := `if\nfor` + 1", "S(`if) S(for`) N(1)"},
		{"go", "x := \"/*\" // `\nif", "S(\"/*\") C(// `) K(if)"},
		{"py", "x = \"\"\"if\nfor\n\"\"\"\nif", `S("""if) S(for) S(""") K(if)`},
		{"js", "x = `if\nfor`\nif", "S(`if) S(for`) K(if)"},
		{"c", "/* if\nfor */\nreturn", "C(/* if) C(for */) K(return)"},
		{"json", "{\n\"a\": \"b\",\n\"c\": 1\n}", `F("a") S("b") F("c") N(1)`},
		{"sh", "ls /*\nif", "K(if)"},
		{"diff", "-a\n+b", "R(-a) A(+b)"},
		{"svelte", "{#if a}\n<p>{1}</p>", "K(#if) F(p) N(1) F(p)"},
		{"svelte", "<script>\nif (a) { f(1) }\n</script>\n<p>if</p>", "F(script) K(if) N(1) F(script) F(p) F(p)"},
		{"html", "<style>\n/* a\nb */\n</style>\n<p>", "F(style) C(/* a) C(b */) F(style) F(p)"},
		{"html", "<script src=a></script>\nif", "F(script) T(src) S(a) F(script)"},
		{"vue", "<style scoped>\n@media {}\n</style>", "F(style) T(scoped) K(media) F(style)"},
		{"astro", "---\nif\n---\nif <p>", "K(if) F(p)"},
		{"phtml", "<?php\nif\n?>\n<p>if", "K(<?php) K(if) F(p)"},
		{"erb", "<p><% if 1 %>", "F(p) K(<%) K(if) N(1) K(%>)"},
		{"blade", "@if <p>", "K(@if) F(p)"},
		{"go-html-template", "<p>{{end}}", "F(p) K({{end}})"},
		{"ansible", "a: {{ 1 }}", "F(a) K({{) N(1) K(}})"},
		{"http", "GET / HTTP/1.1", "F(GET) K(HTTP) N(1.1)"},
		{"no such language", "if 1", ""},
		{"go", "if " + strings.Repeat("x", 2000) + "\nfor", "K(for)"},
	} {
		if got := describe(highlight.ForLanguage(named, c.language), c.code); got != c.want {
			t.Errorf("%s %.40q: %s, want %s", c.language, c.code, got, c.want)
		}
	}
}

// chroma's lexer for rc never returns from a lone backtick, and other lexers can call it by name.
func TestTheLexerThatHangsIsNeverReached(t *testing.T) {
	for language, code := range map[string]string{"rc": "`a", "svelte": "<script lang='rc'>`a</script>", "postgres": "DO LANGUAGE rc $$`a$$"} {
		testkit.Lacks(t, describe(highlight.ForLanguage(named, language), code), "`a")
	}
}

func TestFilesAreKnownByName(t *testing.T) {
	for path, want := range map[string]string{"src/a.py": "C(# x)", "Makefile": "C(# x)", "notes": "", "a.sls": "C(# x)"} {
		if got := describe(highlight.ForFile(named, path), "# x"); got != want {
			t.Errorf("%s: %q, want %q", path, got, want)
		}
	}
}

func TestACopyLeavesTheOriginalInPlace(t *testing.T) {
	lexer := highlight.ForLanguage(named, "python")
	lexer.Line(`x = """`)
	describe(lexer, `"""`)
	if got := describe(lexer, "if"); got != "S(if)" {
		t.Errorf("after a copy closed the string: %s", got)
	}
	lexer.Restart()
	if got := describe(lexer, "if"); got != "K(if)" {
		t.Errorf("after Restart: %s", got)
	}
	page := highlight.ForLanguage(named, "html")
	page.Line("<script>")
	page.Restart()
	testkit.Equal(t, describe(page, "if <p>"), "F(p)")
}

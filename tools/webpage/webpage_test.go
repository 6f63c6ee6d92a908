package webpage

import (
	"context"
	"errors"
	"net/url"
	"runtime"
	"strings"
	"testing"
)

var address = &url.URL{Scheme: "https", Host: "docs.example", Path: "/guide/start.html"}

func TestText(t *testing.T) {
	const gbk = "\xd6\xd0\xce\xc4"
	padding := strings.Repeat(" ", 2000)
	for name, c := range map[string]struct{ contentType, body, want string }{
		"a page": {"text/html", `<style>p{}</style><nav>Menu</nav><h1>Start</h1><script>x()</script><p>See <a href="next.html">max_size</a>.`,
			"# Start\n\nSee [max_size](https://docs.example/guide/next.html)."},
		"code":            {"text/html", "<pre><code class=language-go>if a &lt; b {\n\tf()\n}</code></pre>", "```go\nif a < b {\n\tf()\n}\n```"},
		"a type in prose": {"text/html", "<p>Returns Vec&lt;T&gt;, &amp;lt;", "Returns Vec<T>, &lt;"},
		"a table": {"text/html", "<table><thead>\n<tr><th>a<th>b</thead>\n<tbody><tr><td>1<td><b>2</b><tr><td>3<td>4</table>",
			"| a | b |\n|---|---|\n| 1 | **2** |\n| 3 | 4 |"},
		"an empty row":     {"text/html", "<table><tr><tr><td>x</table>", "| x |"},
		"a huge span":      {"text/html", "<table><tr><td colspan=2000000000 rowspan=2000000000>x</table>", "| x |"},
		"deep quotes":      {"text/html", strings.Repeat("<blockquote>", 400) + "x", strings.Repeat("> ", maxIndent) + "x"},
		"an inline image":  {"text/html", `<p>a<img src="data:image/png;base64,AAAA">`, "a"},
		"no content type":  {"", "<!DOCTYPE html><h2>Hi</h2>", "## Hi"},
		"GBK by header":    {"text/plain; charset=GBK", gbk, "中文"},
		"GBK by meta":      {"text/html", `<meta charset="gb2312"><p>` + gbk, "中文"},
		"UTF-16":           {"text/plain", "\xff\xfeh\x00i\x00", "hi"},
		"a BOM":            {"application/json", "\ufeff{}", "{}"},
		"late UTF-8":       {"application/json", padding + `"中文"`, padding + `"中文"`},
		"HTML as a source": {"text/plain", "<h1>x</h1>", "<h1>x</h1>"},
		"a download":       {"application/octet-stream", "package main\n", "package main\n"},
	} {
		if got, err := Text(t.Context(), []byte(c.body), c.contentType, address); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestMemoryGrowsWithThePage(t *testing.T) {
	const count = 20_000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got, err := Text(t.Context(), []byte(strings.Repeat("a word <!---->", count)), "text/html", address)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || got+" " != strings.Repeat("a word ", count) || used > 100<<20 {
		t.Errorf("%d bytes of text for %d MB, %v", len(got), used>>20, err)
	}
}

func TestLongListsStayWhole(t *testing.T) {
	got, _ := Text(t.Context(), []byte("<ul>"+strings.Repeat("\n<li>x</li>", 1000)), "text/html", address)
	if got+"\n" != strings.Repeat("- x\n", 1000) {
		t.Errorf("%d bytes", len(got))
	}
}

func TestBinaryIsRefused(t *testing.T) {
	for contentType, body := range map[string]string{
		"image/png": "\x89PNG\r\n\x1a\n", "application/pdf": "%PDF-1.7\n", "text/plain": "\x7fELF\x02\x01\x00\x00", "": "\x1f\x8b\x08\xff",
	} {
		if _, err := Text(t.Context(), []byte(body), contentType, address); err == nil || !strings.Contains(err.Error(), "not text") {
			t.Errorf("%q: %v", contentType, err)
		}
	}
}

func TestAnInterruptGivesNoHalfPage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Text(ctx, []byte("<p>x"), "text/html", address); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func BenchmarkMegabyte(b *testing.B) {
	const section = `<h2>Title</h2><p>Some <b>bold</b> text with <a href="/x">a link</a> and <code>code</code>.</p><ul><li>one<li>two</ul>`
	body := []byte(strings.Repeat(section, 1<<20/len(section)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Text(b.Context(), body, "text/html", address); err != nil {
			b.Fatal(err)
		}
	}
}

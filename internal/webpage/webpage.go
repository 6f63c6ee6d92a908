// Package webpage turns what a web server sent into text for a model: HTML into Markdown, and other text as it is.
package webpage

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

const (
	maxIndent = 8 // the deepest nesting of lists and quotes that is kept; each level copies all that it holds
	maxRun    = 256
)

// Text returns the text of a response's body. Links are made absolute against address.
func Text(ctx context.Context, body []byte, contentType string, address *url.URL) (string, error) {
	sniffed := http.DetectContentType(body)
	media, _, _ := mime.ParseMediaType(cmp.Or(contentType, sniffed))
	binary := !strings.HasPrefix(sniffed, "text/") && !utf8.Valid(body) && !strings.HasPrefix(media, "text/")
	// Left to guess, the library takes UTF-8 that starts with 1 KB of ASCII for Windows-1252.
	if encoding, _, certain := charset.DetermineEncoding(body, contentType); certain || !utf8.Valid(body) {
		body, _ = encoding.NewDecoder().Bytes(body) // what it cannot decode becomes U+FFFD
	}
	if binary || media == "application/pdf" || bytes.IndexByte(body, 0) >= 0 {
		return "", fmt.Errorf("the content is not text (%s); to save it, use a command such as curl -O", media)
	}
	text := strings.TrimPrefix(strings.ToValidUTF8(string(body), "\uFFFD"), "\uFEFF")
	if media != "text/html" && media != "application/xhtml+xml" {
		return text, nil
	}
	return markdown(ctx, text, address)
}

func markdown(ctx context.Context, source string, address *url.URL) (string, error) {
	page, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", fmt.Errorf("cannot read the page's HTML: %w", err)
	}
	tidy(page, 0)
	c := converter.NewConverter(
		converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin()),
		converter.WithEscapeMode(converter.EscapeModeDisabled), // a model would copy the backslashes into code
	)
	for _, tag := range []string{"nav", "svg", "template"} {
		c.Register.TagType(tag, converter.TagTypeRemove, converter.PriorityStandard)
	}
	// The library writes < as &lt;. Escaping & before it does lets that be undone exactly.
	c.Register.TextTransformer(func(_ converter.Context, s string) string { return strings.ReplaceAll(s, "&", "&amp;") }, converter.PriorityEarly)
	c.Register.TextTransformer(func(_ converter.Context, s string) string { return html.UnescapeString(s) }, converter.PriorityLate)
	c.Register.RendererFor("tr", converter.TagTypeBlock, renderRow, converter.PriorityEarly)
	c.Register.Renderer(func(converter.Context, converter.Writer, *html.Node) converter.RenderStatus {
		if ctx.Err() != nil {
			return converter.RenderSuccess
		}
		return converter.RenderTryNext
	}, converter.PriorityEarly-1)
	text, err := c.ConvertNode(page, converter.WithDomain(address.String()))
	return string(text), cmp.Or(ctx.Err(), err)
}

// tidy drops pictures that are spelt out in the page, and flattens what is nested too deeply.
func tidy(node *html.Node, indent int) {
	node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return strings.HasPrefix(a.Val, "data:") })
	if node.Type == html.ElementNode && slices.Contains([]string{"blockquote", "ul", "ol"}, node.Data) {
		if indent++; indent > maxIndent {
			node.Data = "div"
		}
	}
	texts := 0
	for child := range node.ChildNodes() {
		tidy(child, indent)
		if child.Type != html.TextNode {
			continue
		}
		// The library joins neighbouring texts in quadratic time, and an empty element ends such a run.
		if texts++; texts%maxRun == 0 {
			node.InsertBefore(&html.Node{Type: html.ElementNode, Data: "span"}, child)
		}
	}
}

// renderRow writes a table's row. The library's table plugin expands a colspan without limit.
func renderRow(ctx converter.Context, w converter.Writer, row *html.Node) converter.RenderStatus {
	var cells []string
	headings := 0
	for cell := range row.ChildNodes() {
		if cell.Type != html.ElementNode {
			continue
		}
		var content bytes.Buffer
		ctx.RenderChildNodes(ctx, &content, cell)
		cells = append(cells, strings.TrimSpace(content.String()))
		if cell.Data == "th" {
			headings++
		}
	}
	fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
	if headings == len(cells) {
		fmt.Fprintf(w, "%s|\n", strings.Repeat("|---", headings))
	}
	return converter.RenderSuccess
}

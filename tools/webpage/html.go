package webpage

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"golang.org/x/net/html"
)

const (
	maxIndent = 8   // the deepest nesting of lists and quotes that is kept; each level copies all that it holds
	maxRun    = 256 // the most texts in a row that the library is given to join
)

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
	escape := func(_ converter.Context, text string) string { return strings.ReplaceAll(text, "&", "&amp;") }
	unescape := func(_ converter.Context, text string) string { return html.UnescapeString(text) }
	c.Register.TextTransformer(escape, converter.PriorityEarly)
	c.Register.TextTransformer(unescape, converter.PriorityLate)
	c.Register.RendererFor("tr", converter.TagTypeBlock, renderRow, converter.PriorityEarly)
	// The library cannot be interrupted, so after an interrupt every node is drawn as nothing.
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

// renderRow writes a table's row. The library's table plugin runs the cells together if any holds a list or a heading,
// and expands spans without limit: one cell of 1,000 by 1,000 becomes 4 MB.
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
	if len(cells) == 0 {
		return converter.RenderSuccess
	}
	fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
	if headings == len(cells) {
		fmt.Fprintf(w, "%s|\n", strings.Repeat("|---", headings))
	}
	return converter.RenderSuccess
}

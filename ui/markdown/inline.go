package markdown

import (
	"bufio"
	"html"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	markup "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"rein/internal/safetext"
	"rein/ui/theme"
)

// inlineParser knows no HTML, so tags stay text.
var inlineParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewAutoLinkParser(), 3),
			util.Prioritized(emphasis(0), 4),
		))
})

// Line draws the emphasis, code and links of one clean line, without the marker of a heading or quote.
func Line(th *theme.Theme, source string, style theme.Style) string {
	if rest, marked := strings.CutPrefix(strings.TrimLeft(source, "#>"), " "); marked {
		source = rest
	}
	return inline(th, source, style)
}

// inline styles the text of a paragraph, heading or cell. Its line breaks stay.
func inline(th *theme.Theme, source string, style theme.Style) string {
	source = strings.Trim(source, " \t")
	if !strings.ContainsAny(source, "*_~`[<&\\\n") {
		return style.Render(source)
	}
	w := inlineWriter{theme: th, source: []byte(source)}
	return w.children(inlineParser().Parse(text.NewReader(w.source)), style)
}

type inlineWriter struct {
	theme  *theme.Theme
	source []byte
}

func (w inlineWriter) children(parent ast.Node, style theme.Style) string {
	var styled strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		styled.WriteString(w.node(node, style))
	}
	return styled.String()
}

func (w inlineWriter) node(node ast.Node, style theme.Style) string {
	add := func(more theme.Style) theme.Style { // once, however deeply the markers nest
		return theme.Style(strings.ReplaceAll(string(style), string(more), "")) + more
	}
	switch node := node.(type) {
	case *ast.Text:
		if node.IsRaw() {
			return style.Render(strings.ReplaceAll(string(node.Value(w.source)), "\n", " "))
		}
		styled := style.Render(unescape(node.Value(w.source)))
		if node.SoftLineBreak() || node.HardLineBreak() {
			styled += "\n"
		}
		return styled
	case *ast.CodeSpan:
		if w.theme.Colorless {
			return style.Render("`" + w.children(node, "") + "`")
		}
		return w.children(node, add(w.theme.Code))
	case *ast.Emphasis:
		byLevel := []theme.Style{struck: w.theme.Struck, 1: w.theme.Italic, 2: w.theme.Bold}
		return w.children(node, add(byLevel[node.Level]))
	case *ast.AutoLink:
		return add(w.theme.Link).Render(string(node.Label(w.source)))
	case *ast.Link:
		return w.link(node, unescape(node.Destination), add(w.theme.Link))
	case *ast.Image:
		return w.theme.Muted.Render("image: ") + w.link(node, unescape(node.Destination), add(w.theme.Link))
	}
	return w.children(node, style)
}

// link shows the target beside the label, so that a label cannot pass for another address.
func (w inlineWriter) link(node ast.Node, target string, style theme.Style) string {
	label := w.children(node, style)
	if label == "" || label == style.Render(target) {
		return style.Render(target)
	}
	return label + w.theme.Muted.Render(" ("+target+")")
}

// unescape resolves backslashes and entities. An entity can stand for a control character.
func unescape(source []byte) string {
	if !strings.ContainsAny(string(source), `\&`) {
		return string(source)
	}
	var escaped strings.Builder
	buffer := bufio.NewWriterSize(&escaped, len(source))
	markup.DefaultWriter.Write(buffer, source)
	_ = buffer.Flush() // a Builder never fails
	return safetext.Clean(html.UnescapeString(escaped.String()))
}

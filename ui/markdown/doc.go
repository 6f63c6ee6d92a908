// Package markdown draws an answer in the terminal while it arrives, at a cost per piece that does not grow.
//
// With each line, goldmark parses the open block again, less the lines in its middle that are drawn already (parse.go).
// What that finishes becomes styled blocks (builder.go, walk.go), which the page fits to a width (page.go).
// Each step keeps what is finished, and tries the unfinished line on a copy of itself.
package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"rein/internal/safetext"

	"rein/ui/theme"
)

// Doc is a Markdown text that grows. How it is drawn does not depend on the pieces in which it came.
type Doc struct {
	unread  []byte
	ended   bool
	builder builder
	page    page
	drawn   []string // the last result of Lines; nil once it is stale
}

// New returns an empty Doc.
func New(th *theme.Theme) *Doc { return &Doc{builder: builder{theme: th}} }

// Whole returns the document of a text that is complete.
func Whole(th *theme.Theme, text string) *Doc {
	d := New(th)
	d.Append(text)
	d.End()
	return d
}

// Append adds text. It only stores it; Lines does the work.
func (d *Doc) Append(text string) {
	d.unread, d.ended, d.drawn = append(d.unread, text...), false, nil
}

// End says that the text is complete. Until then a marker in the last line, such as an open **, is taken
// to be half-arrived and is not shown.
func (d *Doc) End() {
	if !d.ended {
		d.ended, d.drawn = true, nil
	}
}

// Lines draws the text in lines of at most width cells. The slice belongs to the Doc: it must not be changed,
// and holds only until the next call.
func (d *Doc) Lines(width int) []string {
	width = max(width, 1)
	if width != d.page.width {
		d.page = page{theme: d.builder.theme, width: width}
	} else if d.drawn != nil {
		return d.drawn
	}
	d.unread = d.builder.read(d.unread)
	if t := d.builder.table; t != nil {
		defer func(wanted []int) { t.wanted = wanted }(t.wanted) // the unfinished row may yet turn out otherwise
	}
	unfinished := d.builder.preview(d.unread, d.ended)
	d.page.extend(d.builder.blocks)
	d.drawn = d.page.preview(unfinished)
	return d.drawn
}

// CodeBlocks returns the code in each code block of text, without the last line break.
func CodeBlocks(markdown string) (code []string) {
	source := []byte(safetext.Clean(markdown))
	_ = ast.Walk(blockParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && node.IsRaw() && node.Lines().Len() > 0 {
			code = append(code, strings.TrimSuffix(string(node.Lines().Value(source)), "\n"))
		}
		return ast.WalkContinue, nil
	})
	return code
}

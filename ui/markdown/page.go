package markdown

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"rein/ui/theme"
)

// page holds finished blocks drawn at one width.
type page struct {
	theme *theme.Theme
	width int
	lines []string
	count int // of the blocks drawn

	// The last line of prose or code is held back, since the next block may carry it on.
	held struct {
		margin, text string
		ok           bool
	}
	// The last table, to draw it again when its columns widen.
	table struct {
		*table
		block, line int
		widths      []int
	}
}

// extend draws the blocks that are new.
func (p *page) extend(blocks []block) {
	if t := p.table; t.table != nil && !slices.Equal(t.widths, t.wanted) {
		p.count, p.lines, p.held.ok = t.block, p.lines[:t.line], false
	}
	for ; p.count < len(blocks); p.count++ {
		b := blocks[p.count]
		if b.kind == tableRow && b.row == 0 {
			p.release()
			p.table.table, p.table.block, p.table.line, p.table.widths = b.table, p.count, len(p.lines), b.table.wanted
		}
		p.draw(b)
	}
}

// preview returns all lines, with those of unfinished blocks in the spare room after the page's own.
func (p *page) preview(blocks []block) []string {
	trial := *p
	for _, b := range blocks {
		trial.draw(b)
	}
	trial.release()
	p.lines = trial.lines[:len(p.lines)] // keeps the room if it had to grow
	return trial.lines
}

func (p *page) draw(b block) {
	first, rest := b.first, b.rest
	if b.kind == codeLine {
		first, rest = first+p.theme.Border.Render("│")+" ", rest+p.theme.Border.Render("┆")+" "
	}
	if excess := theme.Width(rest) - p.width/2; excess > 0 {
		first, rest = ansi.TruncateLeft(first, excess, ""), ansi.TruncateLeft(rest, excess, "")
	}
	room := p.width - theme.Width(rest)
	if b.joins && p.held.ok {
		first, b.text, p.held.ok = p.held.margin, p.held.text+b.text, false
	}
	p.release()
	var lines []string
	switch b.kind {
	case prose:
		lines = theme.Wrap(b.text, room)
	case codeLine:
		lines = theme.Break(b.text, room)
	case tableRow:
		lines = b.table.row(p.theme, b, room)
	case rule:
		lines = []string{p.theme.Border.Render(strings.Repeat("─", room))}
	}
	for _, line := range lines {
		p.release()
		p.held.margin, p.held.text, p.held.ok = first, line, true
		first = rest
	}
}

func (p *page) release() {
	if p.held.ok {
		p.lines, p.held.ok = append(p.lines, strings.TrimRight(p.held.margin+p.held.text, " ")), false
	}
}

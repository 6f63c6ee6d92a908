// Package picture draws a terminal's screen as an image.
package picture

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// The measures of a picture, in pixels.
const (
	fontSize   = 20
	cellWidth  = 12
	cellHeight = 26
	baseline   = 20
	stroke     = 2
	margin     = 16
)

// Save draws the screen into a PNG file. It needs fontconfig and DejaVu Sans Mono, and Noto Sans CJK for Chinese.
func Save(e *vt.Emulator, path string) error {
	picture, err := paint(e)
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := errors.Join(png.Encode(&encoded, picture), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o644)
}

func paint(e *vt.Emulator) (*image.RGBA, error) {
	picture := image.NewRGBA(image.Rect(0, 0, e.Width()*cellWidth+2*margin, e.Height()*cellHeight+2*margin))
	fill(picture, picture.Bounds(), e.BackgroundColor())
	cells := layOut(e)
	// All backgrounds come first, because a slanted letter leans into the next cell.
	for _, c := range cells {
		fill(picture, c.box, c.paper)
	}
	for _, c := range cells {
		if err := c.draw(picture); err != nil {
			return nil, err
		}
	}
	if shape, _ := e.CursorStyle(); !e.CursorHidden() && shape != vt.CursorBlock {
		at := e.CursorPosition()
		box := cellBox(at.X, at.Y, 1)
		if shape == vt.CursorBar {
			box.Max.X = box.Min.X + stroke
		} else {
			box.Min.Y = box.Max.Y - stroke
		}
		fill(picture, box, e.CursorColor())
	}
	return picture, nil
}

// cell is a character with its place and its final colours.
type cell struct {
	*uv.Cell
	box        image.Rectangle
	ink, paper color.Color
}

func layOut(e *vt.Emulator) []cell {
	var cells []cell
	cursor, _ := e.CursorStyle()
	for y := range e.Height() {
		for x := range e.Width() {
			c := cell{Cell: e.CellAt(x, y)}
			if c.Cell == nil || c.Width == 0 { // the right half of a wide character
				continue
			}
			c.box = cellBox(x, y, c.Width)
			c.ink, c.paper = resolve(e, c.Style.Fg, e.ForegroundColor()), resolve(e, c.Style.Bg, e.BackgroundColor())
			if c.has(uv.AttrReverse) {
				c.ink, c.paper = c.paper, c.ink
			}
			if c.has(uv.AttrFaint) {
				c.ink = dim(c.ink, c.paper)
			}
			if cursor == vt.CursorBlock && !e.CursorHidden() && e.CursorPosition() == uv.Pos(x, y) {
				c.ink, c.paper = e.BackgroundColor(), e.CursorColor()
			}
			cells = append(cells, c)
		}
	}
	return cells
}

func (c cell) has(attribute uint8) bool { return c.Style.Attrs&attribute != 0 }

func (c cell) draw(picture *image.RGBA) error {
	rule := func(y int) {
		fill(picture, image.Rect(c.box.Min.X, c.box.Min.Y+y, c.box.Max.X, c.box.Min.Y+y+1), c.ink)
	}
	if c.Style.Underline != uv.UnderlineNone {
		rule(baseline + 3)
	}
	if c.has(uv.AttrStrikethrough) {
		rule(cellHeight / 2)
	}
	if c.Content == " " || c.Content == "" || c.has(uv.AttrConceal) {
		return nil
	}
	if mask := shape(c.Content); mask != nil {
		draw.DrawMask(picture, c.box, image.NewUniform(c.ink), image.Point{}, mask, image.Point{}, draw.Over)
		return nil
	}
	return c.drawText(picture)
}

func cellBox(x, y, width int) image.Rectangle {
	return image.Rect(x*cellWidth, y*cellHeight, (x+width)*cellWidth, (y+1)*cellHeight).Add(image.Pt(margin, margin))
}

// resolve looks a numbered colour up in the terminal's palette.
func resolve(e *vt.Emulator, c, unset color.Color) color.Color {
	switch c := c.(type) {
	case nil:
		return unset
	case ansi.BasicColor:
		return e.IndexedColor(int(c))
	case ansi.IndexedColor:
		return e.IndexedColor(int(c))
	}
	return c
}

func dim(ink, paper color.Color) color.Color {
	r, g, b, _ := ink.RGBA()
	pr, pg, pb, _ := paper.RGBA()
	mix := func(ink, paper uint32) uint16 { return uint16((3*ink + 2*paper) / 5) }
	return color.RGBA64{R: mix(r, pr), G: mix(g, pg), B: mix(b, pb), A: 0xffff}
}

func fill(picture *image.RGBA, box image.Rectangle, c color.Color) {
	draw.Draw(picture, box, image.NewUniform(c), image.Point{}, draw.Src)
}

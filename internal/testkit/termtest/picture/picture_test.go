package picture

import (
	"image"
	"image/color"
	"image/png"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/testkit"

	"github.com/charmbracelet/x/vt"
)

func TestPicture(t *testing.T) {
	if _, err := exec.LookPath("fc-match"); err != nil {
		t.Skip("pictures need fontconfig")
	}
	path := filepath.Join(t.TempDir(), "screen.png")
	ink, paper := color.RGBA{R: 200, G: 200, B: 200, A: 255}, color.RGBA{B: 20, A: 255}
	red, green := color.RGBA{R: 240, A: 255}, color.RGBA{G: 240, A: 255}
	e := vt.NewEmulator(6, 2)
	e.SetDefaultForegroundColor(ink)
	e.SetDefaultCursorColor(ink)
	e.SetDefaultBackgroundColor(paper)
	e.SetIndexedColor(1, red)
	e.SetIndexedColor(2, green)
	_, _ = e.WriteString("╭──╮\r\n\x1b[41m \x1b[0;7m \x1b[0;32mM\x1b[0m")
	testkit.Must(t, Save(e, path))
	picture, err := png.Decode(strings.NewReader(testkit.Read(t, path)))
	testkit.Must(t, err)
	count := func(box image.Rectangle, want color.RGBA) (n int) {
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				if color.RGBAModel.Convert(picture.At(x, y)) == want {
					n++
				}
			}
		}
		return n
	}
	const whole = cellWidth * cellHeight
	for name, ok := range map[string]bool{
		"an unbroken line": count(cellBox(1, 0, 2), ink) == 2*cellWidth*stroke,
		"a red background": count(cellBox(0, 1, 1), red) == whole,
		"a reversed cell":  count(cellBox(1, 1, 1), ink) == whole,
		"a green letter":   count(cellBox(2, 1, 1), green) > 10,
		"the cursor":       count(cellBox(3, 1, 1), ink) == whole,
		"an empty cell":    count(cellBox(4, 1, 1), paper) == whole,
	} {
		if !ok {
			t.Errorf("the picture lacks %s", name)
		}
	}
}

package picture

import (
	"image"
	"math"
	"strings"
	"unicode/utf8"
)

// shape returns the mask of a line or block character, or nil for any other.
// A font's own do not fill the cell exactly, so borders would show gaps.
func shape(content string) *image.Alpha {
	r, _ := utf8.DecodeRuneInString(content)
	covers := coverage(r)
	if covers == nil {
		return nil
	}
	mask := image.NewAlpha(image.Rect(0, 0, cellWidth, cellHeight))
	for i := range mask.Pix {
		x, y := float64(i%cellWidth)+0.5-cellWidth/2, float64(i/cellWidth)+0.5-cellHeight/2
		mask.Pix[i] = uint8(255 * min(1, max(0, covers(x, y))))
	}
	return mask
}

// coverage says how much ink a pixel gets, from its offset from the middle of the cell. Values are clamped to 0–1.
func coverage(r rune) func(x, y float64) float64 {
	in := func(set string) bool { return strings.ContainsRune(set, r) }
	left, right := in("─┐┘┤┬┴┼╴━┓┛┫┳┻╋╸╮╯"), in("─┌└├┬┴┼╶━┏┗┣┳┻╋╺╭╰")
	up, down := in("│└┘├┤┴┼╵┃┗┛┣┫┻╋╹╰╯"), in("│┌┐├┤┬┼╷┃┏┓┣┫┳╋╻╭╮")
	half := stroke / 2.0
	if in("━┃┏┓┗┛┣┫┳┻╋╸╹╺╻") {
		half = stroke
	}
	switch {
	case in("╭╮╯╰"):
		const radius = cellWidth / 2
		return func(x, y float64) float64 {
			if left {
				x = -x
			}
			if up {
				y = -y
			}
			return half + 0.5 - math.Abs(math.Hypot(radius-x, max(0, radius-y))-radius)
		}
	case left || right || up || down:
		return func(x, y float64) float64 {
			return ink(math.Abs(y) < half && (left && x < half || right && x > -half) ||
				math.Abs(x) < half && (up && y < half || down && y > -half))
		}
	case r == '▀':
		return func(_, y float64) float64 { return ink(y < 0) }
	case r == '▐':
		return func(x, _ float64) float64 { return ink(x > 0) }
	case '▁' <= r && r <= '█': // eighths from the bottom
		return func(_, y float64) float64 { return ink(y > cellHeight*(0.5-float64(r-'▀')/8)) }
	case '▉' <= r && r <= '▏': // eighths from the left
		return func(x, _ float64) float64 { return ink(x < cellWidth*(float64('▐'-r)/8-0.5)) }
	case '░' <= r && r <= '▓':
		return func(_, _ float64) float64 { return float64(r-'▐') / 4 }
	}
	return nil
}

func ink(on bool) float64 {
	if on {
		return 1
	}
	return 0
}

package termtest

import (
	"image/color"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// Scheme is a terminal's colours, each as 0xRRGGBB.
type Scheme struct {
	foreground, background uint32
	palette                [16]uint32
}

// The colours of a dark and of a light terminal.
var (
	Dark = Scheme{0xd8dbe2, 0x16181d, [16]uint32{
		0x22252c, 0xe8676f, 0x8fc46f, 0xe3bc6b, 0x62a8ee, 0xc483de, 0x56b9c4, 0xc4c8d0,
		0x6b7280, 0xff858c, 0xa9de8a, 0xf5d58e, 0x88c1ff, 0xdba3f0, 0x7ad4de, 0xffffff,
	}}
	Light = Scheme{0x24272e, 0xfcfcfa, [16]uint32{
		0x24272e, 0xc22f38, 0x2b7a2f, 0x946800, 0x1c62c8, 0x8f3fb0, 0x0f7b88, 0xb9bcc2,
		0x6b7280, 0xdc4650, 0x38933d, 0xb07f0a, 0x3a7de0, 0xa65bc6, 0x1c95a3, 0xffffff,
	}}
)

func (s Scheme) emulator(width, height int) *vt.Emulator {
	e := vt.NewEmulator(width, height)
	e.SetDefaultForegroundColor(rgb(s.foreground))
	e.SetDefaultCursorColor(rgb(s.foreground))
	e.SetDefaultBackgroundColor(rgb(s.background))
	for i, value := range s.palette {
		e.SetIndexedColor(i, rgb(value))
	}
	_, _ = e.WriteString(ansi.ResetModeSynchronizedOutput) // so that it knows the mode when a program asks
	return e
}

func rgb(value uint32) color.RGBA {
	return color.RGBA{R: uint8(value >> 16), G: uint8(value >> 8), B: uint8(value), A: 0xff}
}

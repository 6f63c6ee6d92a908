package picture

import (
	"fmt"
	"image"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// families are tried in turn for each character.
var families = []string{"DejaVu Sans Mono", "DejaVu Sans", "Noto Sans CJK SC"}

// faces holds the fonts opened so far, by fontconfig pattern. The lock covers their use too.
var (
	faces    = map[string]font.Face{}
	facesUse sync.Mutex
)

func (c cell) drawText(picture *image.RGBA) error {
	facesUse.Lock()
	defer facesUse.Unlock()
	style := ""
	if c.has(uv.AttrBold) {
		style += ":bold"
	}
	if c.has(uv.AttrItalic) {
		style += ":italic"
	}
	text := strings.TrimRight(c.Content, "\ufe0e\ufe0f")
	first, _ := utf8.DecodeRuneInString(text)
	pen := font.Drawer{Dst: picture, Src: image.NewUniform(c.ink)}
	for _, family := range families {
		face, err := openFace(family + style)
		if err != nil {
			return fmt.Errorf("the font %s: %w", family, err)
		}
		pen.Face = face
		if _, ok := face.GlyphAdvance(first); ok {
			break
		}
	}
	pen.Dot = fixed.P(c.box.Min.X+(c.box.Dx()-pen.MeasureString(text).Round())/2, c.box.Min.Y+baseline)
	pen.DrawString(text)
	return nil
}

func openFace(pattern string) (font.Face, error) {
	if face, ok := faces[pattern]; ok {
		return face, nil
	}
	match, err := exec.Command("fc-match", "--format", "%{index} %{file}", pattern).Output()
	if err != nil {
		return nil, fmt.Errorf("fontconfig: %w", err)
	}
	number, path, _ := strings.Cut(string(match), " ")
	index, _ := strconv.Atoi(number)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	collection, err := opentype.ParseCollection(data)
	if err != nil {
		return nil, err
	}
	parsed, err := collection.Font(index)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize, DPI: 72})
	if err == nil {
		faces[pattern] = face
	}
	return face, err
}

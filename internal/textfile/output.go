package textfile

import (
	"strings"
	"unicode/utf8"

	"rein/internal/safetext"
)

// Mixed decodes text in which each line may be UTF-8 or in the legacy encoding, as a command's output is.
func (c Codec) Mixed(text string) string {
	if c.legacy.Encoding == nil || utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if c.isLegacyLine(line) {
			if decoded, err := c.legacy.NewDecoder().String(line); err == nil {
				line = decoded
			}
		}
		out.WriteString(line)
	}
	return out.String()
}

// WholeCharacters returns text without a last character of which only the first bytes have arrived.
func (c Codec) WholeCharacters(text string) string {
	end := len(safetext.WholeCharacters(text))
	if start := strings.LastIndexByte(text, '\n') + 1; c.legacy.Encoding != nil && !isUTF8([]byte(text[start:end])) {
		line := []byte(text[start:])
		_, read, _ := c.legacy.NewDecoder().Transform(make([]byte, utf8.UTFMax*len(line)), line, false)
		end = start + read
	}
	return text[:end]
}

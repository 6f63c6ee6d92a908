package textfile

import (
	"bytes"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// This file holds every judgement about what bytes are. An encoding is never guessed among many:
// a byte order mark names it, or the choice is between UTF-8 and the one that the user has set.

// sniffSize is how far into a file a NUL can make it binary, as in git.
const sniffSize = 8000

// sniff returns the byte order mark that a file starts with, and the encoding that the mark names.
// Decoding with [unicode.BOMOverride] would not say which mark to write back, and would replace stray bytes in UTF-8.
func sniff(head []byte) (mark []byte, named charset, err error) {
	switch {
	case bytes.HasPrefix(head, []byte("\xFF\xFE\x00\x00")): // UTF-32
		return nil, charset{}, ErrBinary
	case bytes.HasPrefix(head, []byte("\xFF\xFE")):
		return head[:2], charset{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "UTF-16"}, nil
	case bytes.HasPrefix(head, []byte("\xFE\xFF")):
		return head[:2], charset{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "UTF-16"}, nil
	case isBinary(head[:min(len(head), sniffSize)]):
		return nil, charset{}, ErrBinary
	case bytes.HasPrefix(head, []byte(BOM)):
		return head[:len(BOM)], charset{}, nil
	}
	return nil, charset{}, nil
}

// isBinary reports whether a file starts like no text. It takes a NUL to be binary, but a stray one is not enough:
// a tenth of the bytes of a real binary are control characters, or it starts with the signature of its format.
func isBinary(head []byte) bool {
	const bytesPerStray = 64
	if bytes.IndexByte(head, 0) < 0 {
		return false
	}
	allowed := len(head) / bytesPerStray
	if bytes.IndexByte(head, '\n') >= 0 {
		allowed++
	}
	for _, b := range head {
		if b < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1b", rune(b)) {
			if allowed--; allowed < 0 {
				return true
			}
		}
	}
	format := http.DetectContentType(head)
	return format != "application/octet-stream" && !strings.HasPrefix(format, "text/")
}

// isUTF8 reports whether data is UTF-8, give or take a stray byte such as a cut leaves.
// About one GBK character in five is valid UTF-8 by chance, so ten good ones for each bad byte are no accident.
func isUTF8(data []byte) bool {
	if utf8.Valid(data) {
		return true
	}
	balance := 0
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance -= 10
		}
		data = data[size:]
	}
	return balance >= 0
}

// isLegacyLine reports whether a line, from output that is not all UTF-8, is in the legacy encoding.
// A short line of GBK or its like, such as 目录, may be UTF-8 by chance, but then hardly with a character of three bytes.
func (c Codec) isLegacyLine(line string) bool {
	_, singleByte := c.legacy.Encoding.(*charmap.Charmap)
	byChance := !singleByte && !strings.ContainsFunc(line, func(r rune) bool { return utf8.RuneLen(r) > 2 })
	return byChance || !isUTF8([]byte(line))
}

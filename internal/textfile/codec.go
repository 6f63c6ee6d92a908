package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// BOM is the byte order mark as text. It is kept with a file, and is no part of the file's text.
const BOM = "\uFEFF"

// sniffSize is how far into a file a NUL can make it binary, as in git.
const sniffSize = 8000

// ErrBinary says that a file holds no text.
var ErrBinary = errors.New("it is a binary file, not text")

// Codec turns a file's bytes into text and back. The zero value knows UTF-8, and UTF-16 with a byte order mark.
type Codec struct{ legacy charset }

// charset is an encoding other than UTF-8. The zero value leaves bytes as they are.
type charset struct {
	encoding.Encoding
	name string
}

// NewCodec returns a codec that reads and writes files that are not Unicode in legacyEncoding, which may be empty.
func NewCodec(legacyEncoding string) (Codec, error) {
	if strings.TrimSpace(legacyEncoding) == "" {
		return Codec{}, nil
	}
	legacy, err := htmlindex.Get(legacyEncoding)
	if err != nil {
		return Codec{}, fmt.Errorf("must be a name such as gbk, big5, shift_jis, euc-kr or windows-1252, not %q", legacyEncoding)
	}
	// Lines are decoded one by one, which needs an encoding that keeps ASCII as it is and has no shift states.
	name, err := htmlindex.Name(legacy)
	if err != nil || strings.HasPrefix(name, "utf-") || name == "iso-2022-jp" || name == "replacement" {
		return Codec{}, fmt.Errorf("cannot be %q: it is for 8-bit encodings such as gbk, and Unicode files need no setting", legacyEncoding)
	}
	return Codec{charset{legacy, name}}, nil
}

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
		if b < ' ' && !strings.Contains("\t\n\v\f\r\x1b", string(rune(b))) {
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

// Document is the text of a file, with what is needed to write a changed text the same way.
type Document struct {
	// Text has the file's own line endings. Bytes of an unknown encoding are in it as they are.
	Text string
	// Foreign says that the file is not Unicode, and that no legacy encoding is set.
	Foreign bool

	mark, body []byte
	charset    charset
}

// Decode reads the content of a file. It fails with [ErrBinary].
func (c Codec) Decode(data []byte) (Document, error) {
	mark, named, err := sniff(data)
	if err != nil {
		return Document{}, err
	}
	doc := Document{mark: mark, body: data[len(mark):], charset: named}
	if mark == nil && !isUTF8(data) {
		doc.charset, doc.Foreign = c.legacy, c.legacy.Encoding == nil
	}
	text, err := doc.charset.decode(doc.body)
	doc.Text = string(text)
	return doc, err
}

// Text returns the text in data, unless data is binary.
func (c Codec) Text(data []byte) (text string, ok bool) {
	doc, err := c.Decode(data)
	return doc.Text, err == nil
}

func (s charset) decode(data []byte) ([]byte, error) {
	if s.Encoding == nil {
		return data, nil
	}
	return s.NewDecoder().Bytes(data)
}

// Package textfile reads, edits and writes text files so that no byte changes but those that were meant to.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// BOM is the byte order mark as text. It is kept with a file, and is no part of the file's text.
const BOM = "\uFEFF"

// sniffSize is how far into a file a NUL makes it binary, as in git.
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
	name, err := htmlindex.Name(legacy)
	if err != nil || strings.HasPrefix(name, "utf-") || name == "iso-2022-jp" || name == "replacement" {
		return Codec{}, fmt.Errorf("cannot be %q: it is for 8-bit encodings such as gbk, and Unicode files need no setting", legacyEncoding)
	}
	return Codec{charset{legacy, name}}, nil
}

// sniff returns the byte order mark that a file starts with, and the encoding that the mark names.
func sniff(head []byte) (mark []byte, set charset, err error) {
	switch {
	case bytes.HasPrefix(head, []byte("\xFF\xFE\x00\x00")): // UTF-32
		return nil, set, ErrBinary
	case bytes.HasPrefix(head, []byte("\xFF\xFE")):
		return head[:2], charset{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "UTF-16"}, nil
	case bytes.HasPrefix(head, []byte("\xFE\xFF")):
		return head[:2], charset{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "UTF-16"}, nil
	case bytes.IndexByte(head[:min(len(head), sniffSize)], 0) >= 0:
		return nil, set, ErrBinary
	case bytes.HasPrefix(head, []byte(BOM)):
		return head[:len(BOM)], set, nil
	}
	return nil, set, nil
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
	mark, set, err := sniff(data)
	if err != nil {
		return Document{}, err
	}
	doc := Document{mark: mark, body: data[len(mark):], charset: set}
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

// Encode returns the file's content with text in place of d.Text. It refuses to mix encodings or to lose bytes.
func (d Document) Encode(text string) ([]byte, error) {
	if d.charset.Encoding != nil {
		return d.transcode(text)
	}
	if d.Foreign && !slices.Equal(foreignRuns(d.Text), foreignRuns(text)) {
		return nil, errors.New("it is not UTF-8, and this change would lose its non-ASCII bytes or mix two encodings. " +
			`Change only ASCII text with edit_file, or ask the user to set legacy_encoding (such as "gbk") under [tools] in rein's settings`)
	}
	if !d.Foreign && strayBytes(d.Text) != strayBytes(text) {
		return nil, errors.New("this change would lose or add bytes that are not UTF-8. " +
			"Leave the places shown as \uFFFD alone; legacy_encoding applies only to files that are wholly in another encoding")
	}
	return append(slices.Clone(d.mark), text...), nil
}

// foreignRuns lists the stretches of non-ASCII bytes. Each takes the next byte too if that could
// be the second half of a character, which in GBK, Big5 and Shift JIS may look like ASCII.
func foreignRuns(text string) (runs []string) {
	for i := 0; i < len(text); i++ {
		start := i
		for i < len(text) && text[i] >= utf8.RuneSelf {
			i++
		}
		if end := i; end > start {
			if end < len(text) && (text[end] >= '@' || '0' <= text[end] && text[end] <= '9') {
				end++
			}
			runs = append(runs, text[start:end])
		}
	}
	return runs
}

// strayBytes returns the bytes of text that are not UTF-8.
func strayBytes(text string) string {
	if utf8.ValidString(text) {
		return ""
	}
	var stray []byte
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD") {
			stray = append(stray, text[i])
		}
	}
	return string(stray)
}

package textfile

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// BOM is the byte order mark as text. It is kept with a file, and is no part of the file's text.
const BOM = "\uFEFF"

// ForeignAdvice tells the user what becomes of a [Document] that is Foreign, and what to do.
const ForeignAdvice = `not UTF-8, so only its ASCII text can be read; set legacy_encoding (such as "gbk") under [tools]`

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

// Document is the text of a file, with what is needed to write a changed text the same way.
type Document struct {
	// Text has the file's own line endings. Bytes of an unknown encoding are in it as they are.
	Text string
	// Foreign says that the file is not Unicode, and that no legacy encoding is set.
	Foreign bool
	// BrokenNotebook says why a notebook is read as plain text.
	BrokenNotebook error

	mark, body []byte
	charset    charset
	cells      *cells // set for a notebook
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

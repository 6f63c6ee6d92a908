package textfile

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// Encode returns the file's content with text in place of d.Text. It refuses to mix encodings or to lose bytes.
func (d Document) Encode(text string) ([]byte, error) {
	if d.cells != nil {
		return d.cells.encode(text)
	}
	if d.charset.Encoding != nil {
		return d.transcode(text)
	}
	if d.Foreign && !slices.Equal(foreignRuns(d.Text), foreignRuns(text)) {
		return nil, errors.New("it is not UTF-8, and this change would lose its non-ASCII bytes or mix two encodings. " +
			`Change only ASCII text with edit_file, ` +
			`or ask the user to set legacy_encoding (such as "gbk") under [tools] in rein's settings`)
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

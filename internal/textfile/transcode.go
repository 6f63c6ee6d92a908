package textfile

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"rein/internal/change/diff"
)

// offsets is one place in a document's text and in its bytes.
type offsets struct{ text, body int }

// spellings lists for each character the bytes that stood for it in a file, each time that it occurred.
type spellings map[string][]string

// transcode writes text in the document's encoding. Encoding it all afresh could change other bytes: some
// characters have two spellings, and every undecodable byte reads as U+FFFD. So the unchanged head and tail are
// copied, and in between each character gets the spelling that it had.
func (d Document) transcode(text string) ([]byte, error) {
	head, tail := diff.SameEnds([]byte(d.Text), []byte(text))
	var start, end offsets // of the changed part, in whole characters
	old := spellings{}
	for char, raw := range d.characters() {
		if end.text >= len(d.Text)-tail {
			break
		}
		end = offsets{text: end.text + len(char), body: end.body + len(raw)}
		if end.text <= head {
			start = end
		} else {
			old[string(char)] = append(old[string(char)], string(raw))
		}
	}
	unchangedTail := len(d.Text) - end.text
	middle, err := d.charset.encode(text[start.text:len(text)-unchangedTail], old)
	if err != nil {
		return nil, err
	}
	data := slices.Concat(d.mark, d.body[:start.body], middle, d.body[end.body:])
	if back, err := d.charset.decode(data[len(d.mark):]); err != nil || string(back) != text {
		return nil, fmt.Errorf("the new text would not read back the same in %s, the file's encoding", d.charset.name)
	}
	return data, nil
}

// characters yields each character of the document as UTF-8 and as it is in the file.
func (d Document) characters() iter.Seq2[[]byte, []byte] {
	return func(yield func(char, raw []byte) bool) {
		decoder, char := d.charset.NewDecoder(), make([]byte, 2*utf8.UTFMax)
		for rest := d.body; len(rest) > 0; {
			// The least room in which the decoder writes anything holds exactly one character.
			var written, read int
			for room := 1; read == 0 && room <= len(char); room++ {
				written, read, _ = decoder.Transform(char[:room], rest, true)
			}
			if read == 0 || !yield(char[:written], rest[:read]) {
				return
			}
			rest = rest[read:]
		}
	}
}

// encode spells each character as the replaced text did, and asks the encoder only for new ones. It uses up known.
func (s charset) encode(text string, known spellings) ([]byte, error) {
	for char, list := range known {
		if !slices.ContainsFunc(list, func(other string) bool { return other != list[0] }) {
			known[char] = list[:1]
		} else if count := strings.Count(text, char); count != 0 && count != len(list) {
			return nil, fmt.Errorf("%q stands for different bytes at different places in this %s file, "+
				"so make smaller edits with edit_file", char, s.name)
		}
	}
	var data []byte
	encoder := s.NewEncoder()
	for _, r := range text {
		list := known[string(r)]
		if list == nil {
			raw, err := encoder.String(string(r))
			if err != nil {
				return nil, fmt.Errorf("%q cannot be written in %s, the file's encoding by legacy_encoding; "+
					"use another character or an escape", r, s.name)
			}
			list = []string{raw}
			known[string(r)] = list
		}
		data = append(data, list[0]...)
		if len(list) > 1 { // several spellings are used in order; a single one serves every time
			known[string(r)] = list[1:]
		}
	}
	return data, nil
}

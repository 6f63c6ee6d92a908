package textfile

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// transcode writes text in the document's encoding. Encoding it all afresh could change other bytes: some
// characters have two spellings, and every undecodable byte reads as U+FFFD. So the unchanged head and tail are
// copied, and in between each character gets the spelling that it had.
func (d Document) transcode(text string) ([]byte, error) {
	head, tail := sharedEnds(d.Text, text)
	var from, to, textFrom, textTo int // the changed part, in d.body and in d.Text
	spellings := map[string][]string{}
	for char, raw := range d.characters() {
		if textTo >= len(d.Text)-tail {
			break
		}
		if textTo+len(char) <= head {
			from, textFrom = from+len(raw), textFrom+len(char)
		} else {
			spellings[string(char)] = append(spellings[string(char)], string(raw))
		}
		to, textTo = to+len(raw), textTo+len(char)
	}
	middle, err := d.charset.spell(text[textFrom:len(text)-(len(d.Text)-textTo)], spellings)
	if err != nil {
		return nil, err
	}
	data := slices.Concat(d.mark, d.body[:from], middle, d.body[to:])
	if back, err := d.charset.decode(data[len(d.mark):]); err != nil || string(back) != text {
		return nil, fmt.Errorf("the new text would not read back the same in %s, the file's encoding", d.charset.name)
	}
	return data, nil
}

// sharedEnds returns how many bytes a and b have in common at the start and, after that, at the end.
func sharedEnds[T string | []byte](a, b T) (head, tail int) {
	limit := min(len(a), len(b))
	for head < limit && a[head] == b[head] {
		head++
	}
	for head+tail < limit && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// characters yields each character of the document as UTF-8 and as it is in the file.
func (d Document) characters() iter.Seq2[[]byte, []byte] {
	return func(yield func(char, raw []byte) bool) {
		decoder, char := d.charset.NewDecoder(), make([]byte, 2*utf8.UTFMax)
		// The least room in which the decoder writes anything holds exactly one character.
		for rest, room := d.body, 1; len(rest) > 0 && room <= len(char); room++ {
			if written, read, _ := decoder.Transform(char[:room], rest, true); read > 0 {
				if !yield(char[:written], rest[:read]) {
					return
				}
				rest, room = rest[read:], 0
			}
		}
	}
}

// spell encodes text that replaces characters which had these spellings, in order.
func (s charset) spell(text string, spellings map[string][]string) ([]byte, error) {
	for char, list := range spellings {
		if !slices.ContainsFunc(list, func(other string) bool { return other != list[0] }) {
			spellings[char] = list[:1]
		} else if count := strings.Count(text, char); count != 0 && count != len(list) {
			return nil, fmt.Errorf("%q stands for different bytes at different places in this %s file, so make smaller edits with edit_file", char, s.name)
		}
	}
	var data []byte
	encoder := s.NewEncoder()
	for _, r := range text {
		list := spellings[string(r)]
		if list == nil {
			raw, err := encoder.String(string(r))
			if err != nil {
				return nil, fmt.Errorf("%q cannot be written in %s, the file's encoding by legacy_encoding; use another character or an escape", r, s.name)
			}
			list = []string{raw}
			spellings[string(r)] = list
		}
		if data = append(data, list[0]...); len(list) > 1 {
			spellings[string(r)] = list[1:]
		}
	}
	return data, nil
}

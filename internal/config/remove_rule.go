package config

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
)

// RemoveUserRule takes a rule out of a list in the user's file: allow, ask or deny. Every other byte stays.
func (s *Settings) RemoveUserRule(list, rule string) error {
	return s.editUserFile(func(text []byte, l layer) (_ []byte, err error) {
		for err == nil {
			shorter, found := l.withoutRule(string(text), list, rule)
			if !found {
				break
			}
			text = []byte(shorter)
			l, err = parseSettings(s.UserFile(), text)
		}
		return text, err
	})
}

// editUserFile gives edit the user's file, as text and parsed, and saves what it returns.
func (s *Settings) editUserFile(edit func(text []byte, l layer) ([]byte, error)) error {
	name := s.UserFile()
	return rewrite(name, func() ([]byte, error) {
		text, err := readText(name, name)
		if err != nil {
			return nil, err
		}
		raw, err := os.ReadFile(name)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
		mark, plain := bytes.CutSuffix(raw, text) // a byte order mark
		if !plain {
			return nil, errors.New(name + " is not in UTF-8; save it as that, or edit it by hand")
		}
		l, err := parseSettings(name, text)
		if err != nil {
			return nil, err
		}
		text, err = edit(text, l)
		return slices.Concat(mark, text), err
	})
}

// withoutRule returns the layer's document without the first mention of a rule in a list.
func (l layer) withoutRule(document, list, rule string) (shorter string, found bool) {
	for _, e := range l.under("rules") {
		at := slices.IndexFunc(e.values, func(v value) bool { return strings.TrimSpace(v.text) == rule })
		if at < 0 || e.path[1] != list {
			continue
		}
		before, after := document[:e.values[at].start], document[e.values[at].end:]
		if !e.list {
			return before + "[]" + after, true
		}
		return joinAround(before, after), true
	}
	return document, false
}

// joinAround closes the gap that an item leaves in a list. Its comma goes with it, and its line if that is left empty.
func joinAround(before, after string) string {
	const blanks = " \t"
	after = strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(after, blanks), ","), blanks)
	trimmed := strings.TrimRight(before, blanks)
	rest, endsLine := strings.CutPrefix(strings.TrimPrefix(after, "\r"), "\n")
	switch startsLine := strings.HasSuffix(trimmed, "\n"); {
	case startsLine && endsLine:
		return trimmed + rest
	case endsLine:
		return trimmed + after
	case !startsLine && strings.HasPrefix(after, "]"):
		return strings.TrimSuffix(trimmed, ",") + after
	}
	return before + after
}

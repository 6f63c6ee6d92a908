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
	name := s.UserFile()
	return rewrite(name, func() ([]byte, error) {
		text, err := readText(name, name)
		if err != nil {
			return nil, err
		}
		raw, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		mark, plain := bytes.CutSuffix(raw, text) // a byte order mark
		if !plain {
			return nil, errors.New("the file is not in UTF-8")
		}
		for {
			l, err := parseSettings(name, text)
			if err != nil {
				return nil, err
			}
			shorter, found := l.withoutRule(string(text), list, rule)
			if !found {
				return slices.Concat(mark, text), nil
			}
			text = []byte(shorter)
		}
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

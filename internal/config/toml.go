package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"rein/internal/safetext"
)

// parseSettings reads a config.toml and checks every name and value in it.
func parseSettings(name string, text []byte) (layer, error) {
	l, err := parseTOML(name, text)
	if err != nil {
		return l, err
	}
	return validate(l.entries)
}

// parseTOML flattens a document into entries. It walks go-toml's syntax tree, because its decoder gives a line only for
// what it refuses, while rules, keys and the question of trust all show the line of a valid value.
func parseTOML(name string, text []byte) (layer, error) {
	var parser unstable.Parser
	parser.Reset(text)
	f := flattener{lineCounter: lineCounter{file: name, text: text}, hooks: map[string]int{}}
	var table []string
	for parser.NextExpression() {
		var err error
		node, first := parser.Expression(), len(f.entries)
		if node.Kind == unstable.KeyValue {
			err = f.keyValue(table, node)
		} else {
			table, err = f.header(node)
		}
		if err != nil {
			return layer{}, err
		}
		f.entries[first].span = spanOf(node)
	}
	if fault, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		offset := len(text)
		if len(fault.Highlight) > 0 {
			offset = int(parser.Range(fault.Highlight).Offset)
		}
		return layer{}, fmt.Errorf("%s: %s", f.at(offset), explainSyntax(fault.Message, text[offset:]))
	}
	return layer{entries: f.entries}, parser.Error()
}

// explainSyntax adds the likely fix to the parser's message. The fault is at the start of rest.
func explainSyntax(message string, rest []byte) string {
	switch r, size := utf8.DecodeRune(rest); {
	case strings.Contains(message, "UTF-8") || r == '\r':
		return message + "; save the file as UTF-8 with LF or CRLF line endings"
	case size > 1:
		return fmt.Sprintf("%#U is not allowed here; use plain spaces and straight quotes, and put other text in quotes", r)
	case strings.Contains(message, "escape"), strings.Contains(message, "hex"):
		return message + `; put text with backslashes in single quotes, as in 'C:\tools'`
	}
	return message + `; a setting is written name = "text"`
}

type flattener struct {
	lineCounter
	entries []entry
	hooks   map[string]int // how many tables each event has so far
}

func (f *flattener) key(table []string, node *unstable.Node) entry {
	e := entry{path: slices.Clone(table)}
	for parts := node.Key(); parts.Next(); {
		e.path = append(e.path, string(parts.Node().Data))
		e.where = f.at(int(parts.Node().Raw.Offset))
	}
	return e
}

// header adds the entry of a [table] or a [[table]], and returns its path.
func (f *flattener) header(node *unstable.Node) (path []string, err error) {
	e := f.key(nil, node)
	if e.table = true; node.Kind == unstable.ArrayTable {
		e, err = f.listedTable(e)
	} else if isHookTable(e.path) {
		err = notAHookTable(e)
	}
	f.entries = append(f.entries, e)
	return e.path, err
}

// spanOf gives for a header only the first part of its name, since the parser keeps no more.
func spanOf(node *unstable.Node) span {
	if node.Kind == unstable.Table || node.Kind == unstable.ArrayTable {
		node = node.Child()
	}
	return span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}

func (f *flattener) keyValue(table []string, node *unstable.Node) error {
	e := f.key(table, node)
	if len(e.path) > maxDepth {
		return fmt.Errorf("%s: no setting is nested this deep", e.where)
	}
	if isHookTable(e.path) && !isHookTable(table) {
		return notAHookTable(e)
	}
	items := []*unstable.Node{node.Value()}
	switch node.Value().Kind {
	case unstable.InlineTable:
		e.table = true
		f.entries = append(f.entries, e)
		for children := node.Value().Children(); children.Next(); {
			if err := f.keyValue(e.path, children.Node()); err != nil {
				return err
			}
		}
		return nil
	case unstable.Array:
		e.list, items = true, nil
		for children := node.Value().Children(); children.Next(); {
			items = append(items, children.Node())
		}
	}
	for _, item := range items {
		if item.Kind == unstable.Array || item.Kind == unstable.InlineTable {
			return fmt.Errorf("%s: %s may list only text in quotes", e.where, e.name())
		}
		v := value{text: string(item.Data), where: f.at(int(item.Raw.Offset)), span: spanOf(item)}
		if slices.Contains(f.text[v.start:v.end], '\r') { // a script of several lines would not run with CRLF
			v.text = safetext.Newlines(v.text)
		}
		e.values = append(e.values, v)
	}
	f.entries = append(f.entries, e)
	return nil
}

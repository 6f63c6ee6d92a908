package notebook

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Encode returns the file with the cells of text. Every byte that the text does not change stays as it was.
// Text may also be a whole notebook in JSON.
func (n *Notebook) Encode(text string) (file string, err error) {
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		file, err = text, check(text)
	} else {
		file, err = n.withCells(text)
	}
	if err != nil {
		return "", fmt.Errorf("it would not be a valid notebook: %w", err)
	}
	return file, nil
}

func (n *Notebook) withCells(text string) (string, error) {
	wanted, err := sections(text)
	if err != nil {
		return "", err
	}
	if !utf8.ValidString(text) {
		return "", errors.New("the text is not UTF-8")
	}
	known, used := map[string]cell{}, map[string]bool{}
	for _, c := range n.cells {
		known[c.label] = c
	}
	items := make([]string, len(wanted))
	for i, s := range wanted {
		old, output := known[s.label], strings.TrimSpace(s.output)
		switch {
		case s.label != "" && used[s.label]:
			return "", fmt.Errorf(`two cells are labelled %s. A new cell has no label: "# %%%% [%s cell]"`, s.label, s.kind)
		case output != "" && (output != strings.TrimSpace(old.output) || s.kind != old.kind):
			return "", fmt.Errorf("the lines below %q come from running the cell above, and can only be kept or deleted whole. "+
				"Code goes above that line, and a new cell after the output", outputHeading)
		case s.kind == old.kind:
			items[i] = n.changed(old, s)
		default:
			items[i] = n.created(old, s, i)
		}
		used[s.label] = true
	}
	if len(items)+len(n.cells) == 0 {
		return n.file, nil
	}
	return n.top.with(map[string]string{"cells": n.relist(n.list, items)}), nil
}

// changed returns a cell with another source, or without its outputs.
func (n *Notebook) changed(old cell, s section) string {
	values := map[string]string{}
	if strings.TrimSpace(s.output) == "" && old.output != "" {
		values["outputs"], values["execution_count"] = "[]", "null"
	}
	switch source := old.fields.get("source"); {
	case s.source == old.source:
	case strings.HasPrefix(source.text, "["):
		lines := open(source)
		values["source"] = n.relist(lines, quoteLines(s.source, lines.items))
	default:
		values["source"] = quote(s.source)
	}
	return old.fields.with(values)
}

// created returns a new cell. If it is an old one of another type, it keeps the id and the metadata.
func (n *Notebook) created(old cell, s section, position int) string {
	fields := []string{`"cell_type":` + quote(s.kind)}
	if s.kind == "code" {
		fields = append(fields, `"execution_count":null`)
	}
	if minor, _ := strconv.Atoi(n.top.get("nbformat_minor").text); minor >= 5 {
		seed := sha256.Sum256(fmt.Append(nil, len(n.file), position, s.source)) // the same text must always give the same file
		fields = append(fields, `"id":`+cmp.Or(old.fields.get("id").text, fmt.Sprintf(`"%x"`, seed[:4])))
	}
	fields = append(fields, `"metadata":`+cmp.Or(old.fields.get("metadata").text, "{}"))
	if s.kind == "code" {
		fields = append(fields, `"outputs":[]`)
	}
	text := "{" + strings.Join(fields, ",") + `,"source":[` + strings.Join(quoteLines(s.source, nil), ",") + "]}"
	if len(n.cells) == 0 { // the list is then laid out as a whole
		return text
	}
	return n.layOut(text, n.list.items[0].start)
}

// quoteLines writes each line as it was spelt before, if it was there: one file has "é", and another "\u00e9".
func quoteLines(source string, before []value) (lines []string) {
	spellings := map[string]string{}
	for _, item := range before {
		line, _ := item.joined()
		spellings[line] = item.text
	}
	for line := range strings.Lines(source) {
		lines = append(lines, cmp.Or(spellings[line], quote(line)))
	}
	return lines
}

package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The settings files of a workspace.
const (
	dotenvFile  = ".env"
	projectFile = ".rein/config.toml"
	mcpFile     = ".mcp.json"
)

const maxFileSize = 1 << 20

// A layer is one source of settings.
type layer struct {
	file    string // empty for the flags and the environment
	entries []entry
	vars    map[string]value // the variables of a .env, by upper-case name
}

// An entry is one setting as it was written.
type entry struct {
	path    []string
	where   string // file:line, a flag or a variable
	values  []value
	list    bool
	table   bool // a header, which has no values
	setting *setting
}

// A value is a piece of text and its place.
type value struct {
	text, where string
	literal     bool // ${VAR} in it is not expanded
	start, end  int  // its bytes in a TOML file
}

func newEntry(where, text string, path ...string) entry {
	e := entry{path: path, where: where, values: []value{{text: text, where: where, literal: true}}}
	e.setting = findSetting(path)
	return e
}

func (e entry) text() string { return strings.TrimSpace(e.values[0].text) }

// name spells the path as TOML would, with nothing in it that could act on a terminal.
func (e entry) name() string {
	parts := slices.Clone(e.path)
	for i, part := range parts {
		if !isName(strings.ReplaceAll(part, "-", "_")) {
			parts[i] = strconv.Quote(part)
		}
	}
	return strings.Join(parts, ".")
}

// under returns the entries whose path starts with one of the names.
func (l layer) under(names ...string) []entry {
	var found []entry
	for _, e := range l.entries {
		if slices.Contains(names, e.path[0]) {
			found = append(found, e)
		}
	}
	return found
}

// tables groups the entries of [section.NAME] by name.
func (l layer) tables(section string) (names []string, entries map[string][]entry) {
	entries = map[string][]entry{}
	for _, e := range l.under(section) {
		if entries[e.path[1]] == nil {
			names = append(names, e.path[1])
		}
		entries[e.path[1]] = append(entries[e.path[1]], e)
	}
	return names, entries
}

var errFolder = errors.New("is a folder, not a settings file")

// readLayer reads the file at path, which messages call name. A missing file is an empty layer.
func readLayer(path, name string, parse func(name string, text []byte) (layer, error)) (layer, error) {
	text, err := readText(path, name)
	if err != nil || len(text) == 0 {
		return layer{}, err
	}
	l, err := parse(name, text)
	l.file = name
	return l, err
}

// readText looks before it opens, since opening a pipe or a device can block or have effects.
func readText(path, name string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s %w", name, errFolder)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a pipe or a device, not a settings file", name)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s is over 1 MB, too large for a settings file", name)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(transform.NewReader(io.LimitReader(file, info.Size()), unicode.BOMOverride(transform.Nop)))
}

func sameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(first, second)
}

// places turns offsets, which mostly come in order, into file:line.
type places struct {
	file         string
	text         []byte
	offset, line int
}

func (p *places) at(offset int) string {
	if offset < p.offset {
		p.offset, p.line = 0, 0
	}
	for ; p.offset < min(offset, len(p.text)); p.offset++ {
		if p.text[p.offset] == '\n' {
			p.line++
		}
	}
	return p.file + ":" + strconv.Itoa(p.line+1)
}

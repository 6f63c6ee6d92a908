package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"syscall"

	"rein/internal/textfile"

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

// readLayer reads the file at path, which messages call name. A missing or faulty file is an empty layer.
func readLayer(path, name string, parse func(name string, text []byte) (layer, error)) (layer, error) {
	text, err := readText(path, name)
	if err != nil || len(text) == 0 {
		return layer{}, err
	}
	l, err := parse(name, text)
	if err != nil {
		return layer{}, err
	}
	l.file = name
	return l, nil
}

// readText looks before it opens, since opening a pipe or a device can block or have effects.
func readText(path, name string) ([]byte, error) {
	var data []byte
	path, err := filepath.EvalSymlinks(path)
	if err == nil {
		data, err = textfile.ReadFile(path, maxFileSize)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// lineCounter turns offsets, which mostly come in order, into file:line.
type lineCounter struct {
	file         string
	text         []byte
	offset, line int
}

func (p *lineCounter) at(offset int) string {
	if offset < p.offset {
		p.offset, p.line = 0, 0
	}
	offset = min(max(offset, 0), len(p.text))
	p.line += bytes.Count(p.text[p.offset:offset], []byte("\n"))
	p.offset = offset
	return p.file + ":" + strconv.Itoa(p.line+1)
}

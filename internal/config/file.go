package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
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

var errFolder = errors.New("is a folder, not a settings file")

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

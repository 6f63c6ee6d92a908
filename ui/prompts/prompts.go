// Package prompts keeps what the user has typed in a workspace, so that it can be recalled in a later run.
package prompts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"rein/internal/stored"
)

const (
	formatVersion = 1
	keptPrompts   = 1000
	largestPrompt = 64 << 10 // a larger one is a pasted file, and the conversation has it
)

// File keeps earlier prompts, one JSON object a line. With no Path it keeps nothing.
type File struct {
	Path string
	Mask func(string) string // hides keys before a prompt is written
}

type savedPrompt struct {
	Version int    `json:"version"`
	Text    string `json:"text"`
}

// Load returns the prompts, oldest first, and shortens a file that has grown to twice what is kept.
func (f File) Load() (prompts []string, err error) {
	data, err := os.ReadFile(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var lines [][]byte
	for line := range bytes.Lines(data) {
		var saved savedPrompt
		err := json.Unmarshal(line, &saved)
		if saved.Version > formatVersion {
			return nil, stored.OtherFormat(f.Path, saved.Version, formatVersion)
		}
		if err == nil && saved.Text != "" { // a line torn by a crash is skipped
			prompts, lines = append(prompts, saved.Text), append(lines, line)
		}
	}
	first := max(len(prompts)-keptPrompts, 0)
	if first > keptPrompts {
		err = stored.Replace(f.Path, slices.Concat(lines[first:]...))
	}
	return prompts[first:], err
}

// Append saves a prompt.
func (f File) Append(text string) error {
	if f.Path == "" || len(text) > largestPrompt {
		return nil
	}
	line, err := json.Marshal(savedPrompt{formatVersion, f.Mask(text)})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "\n%s", line) // the break comes first, so a torn line spoils no other
	return errors.Join(err, file.Close())
}

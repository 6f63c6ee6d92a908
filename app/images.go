package app

import (
	"errors"
	"io"

	"rein/internal/llm"
	"rein/internal/textfile"
)

// IsImage reports whether a path leads to a file that starts as an image does.
func (p *Project) IsImage(path string) bool {
	file, _, err := textfile.Open(p.Workspace.Resolve(path).Real)
	if err != nil {
		return false
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 512))
	_, noImage := llm.NewImage(head)
	return errors.Join(err, noImage) == nil
}

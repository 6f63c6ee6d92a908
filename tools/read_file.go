package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"rein/internal/llm"
	"rein/internal/textfile"
	"rein/internal/textfile/notebook"
)

type readFileArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"first line, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"lines"`
}

func (f fileTools) readFile() Tool {
	return Define(readFileTool, "Read a file as numbered lines, or view an image or PDF.", func(args readFileArgs) (*Action, error) {
		if args.Offset < 0 || args.Limit < 0 {
			return nil, errors.New("offset and limit cannot be negative; lines count from 1")
		}
		action, target, err := f.action(Read, args.Path)
		if err != nil {
			return nil, err
		}
		action.Run = func(ctx context.Context, _ Grant) (Result, error) {
			result, err := f.read(ctx, target, args)
			if errors.Is(err, textfile.ErrFolder) {
				err = fmt.Errorf("%w; use list_dir", err)
			}
			if err != nil {
				return Result{}, target.failure("read", err)
			}
			return result, nil
		}
		return action, nil
	}).SideBySide()
}

func (f fileTools) read(ctx context.Context, target fileTarget, args readFileArgs) (Result, error) {
	if err := target.unmoved(); err != nil {
		return Result{}, err
	}
	if text, unsaved := f.Unsaved.text(target.Real); unsaved {
		return f.readUnsaved(text, args)
	}
	file, info, err := textfile.Open(target.Real)
	if err != nil {
		return Result{}, err
	}
	defer file.Close()
	if isPDF(file) {
		return readPDF(file, info.Size())
	}
	var out listing
	window := newLineWindow(&out, max(1, args.Offset), args.Limit)
	window.secrets = f.Secrets
	if info.Size() > textfile.MaxSize {
		return window.stream(ctx, f.Codec, file)
	}
	data, err := textfile.ReadAll(file, info.Size())
	if err != nil {
		return Result{}, err
	}
	doc, err := f.Codec.DecodeFile(target.Real, data)
	if err != nil {
		return readImage(data)
	}
	window.feed([]byte(doc.Text), true)
	out.noteForeign(doc)
	if doc.IsNotebook() {
		out.note("%s", notebook.Help)
	} else if doc.BrokenNotebook != nil {
		out.note("This notebook is shown as plain text, because %v.", doc.BrokenNotebook)
	}
	total := strings.Count(doc.Text, "\n")
	if doc.Text != "" && !strings.HasSuffix(doc.Text, "\n") {
		total++
	}
	result, err := window.finish(fmt.Sprintf(" of %d", total))
	if err == nil {
		f.seen.read(target.Real, data, window.first, window.rest)
	}
	return result, err
}

// readImage returns a binary file as an image, if it is one that models take.
func readImage(data []byte) (Result, error) {
	image, err := llm.NewImage(data)
	if errors.Is(err, llm.ErrNoImage) {
		return Result{}, textfile.ErrBinary
	} else if err != nil {
		return Result{}, err
	}
	return shownWhole(image), nil
}

func shownWhole(image llm.Image) Result {
	summary := fmt.Sprintf("%s, %d KB", image.MediaType, (len(image.Data)+999)/1000)
	return Result{Text: "[" + summary + "]", Summary: summary, Images: []llm.Image{image}}
}

package tools

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"rein/internal/secret"
	"rein/internal/textfile"
)

// maxClosest is how many lines a miss shows.
const maxClosest = 40

type editFileArgs struct {
	Path       string `json:"path"`
	OldText    string `json:"old_text"`
	NewText    string `json:"new_text"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
}

func (f fileTools) editFile() Tool {
	const description = "Replace old_text with new_text in a file. Copy old_text exactly, without line numbers, " +
		"and with just enough around it to match once; or set replace_all."
	return Define("edit_file", description, func(args editFileArgs) (*Action, error) {
		if args.OldText == "" {
			return nil, errors.New("old_text is empty. Give the text to replace, or use write_file for a new or empty file")
		}
		if args.OldText == args.NewText {
			return nil, errors.New("nothing would change: old_text and new_text are the same")
		}
		return f.change("edit", args.Path, args.apply)
	})
}

func (args editFileArgs) apply(c *fileChange) (string, error) {
	if c.write.Create {
		return "", fs.ErrNotExist
	}
	after, err := textfile.Replace(c.doc.Text, args.OldText, args.NewText, args.ReplaceAll)
	miss, ok := errors.AsType[*textfile.MatchError](err)
	switch {
	case !ok:
		return after, err
	case c.Hidden(c.target.Real) || c.Hidden(c.target.Given):
		return "", errors.New("old_text does not match exactly once, and the file is not open to reading, so no lines are shown")
	case len(miss.Lines) > 0:
		return "", err
	case strings.Contains(args.OldText, secret.Masked):
		return "", fmt.Errorf("%w: %s only stands for a key, so match the text beside it", err, secret.Masked)
	case strings.Contains(c.doc.Text, "\r") && !strings.Contains(c.doc.Text, "\n"):
		return "", fmt.Errorf(`%w. The file's lines end in CR alone, so write \r between them`, err)
	}
	var out listing
	if first, last := textfile.Closest(c.doc.Text, args.OldText); first > 0 {
		out.add("The closest lines are:")
		closest := newLineWindow(&out, max(1, first-1), min(last-first+3, maxClosest))
		closest.feed([]byte(c.doc.Text), true)
	} else {
		out.add("Nothing in the file is like it; read the file again.")
	}
	out.noteForeign(c.doc)
	return "", fmt.Errorf("%w. %s", err, out.result("").Text)
}

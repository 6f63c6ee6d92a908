package tools

import (
	"errors"
	"fmt"
	"strings"

	"rein/internal/textfile"
	"rein/internal/textfile/notebook"
)

const (
	maxClosest  = 40 // lines that a miss shows
	leastElided = 3  // lines of old_text; the model quotes what it replaces, so in place of fewer a placeholder is meant
)

type editFileArgs struct {
	Path       string `json:"path"`
	OldText    string `json:"old_text"`
	NewText    string `json:"new_text"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
}

func (f fileTools) editFile() Tool {
	const description = "Replace old_text with new_text in a file. Copy old_text exactly, without line numbers, " +
		"and with just enough around it to match once; or set replace_all."
	return Define(editFileTool, description, func(args editFileArgs) (*Action, error) {
		if args.OldText == "" {
			return nil, errors.New("old_text is empty. Give the text to replace, or use write_file for a new or empty file")
		}
		if args.OldText == args.NewText {
			return nil, errors.New("nothing would change: old_text and new_text are the same")
		}
		return f.editOne("edit", args.Path, func(target fileTarget, file content) (content, error) {
			return file.edited(func(text string) (string, error) { return f.replace(target, file, text, args) })
		})
	})
}

func (f fileTools) replace(target fileTarget, file content, text string, args editFileArgs) (string, error) {
	if !strings.Contains(text, args.OldText) { // the model may quote a key that it wrote itself, and that is masked by now
		args.OldText = f.Secrets.Mask(args.OldText)
	}
	if file.doc.IsNotebook() && strings.Count(text, args.OldText) > 1 {
		if after, count := notebook.ReplaceInSources(text, args.OldText, args.NewText); count == 1 || count > 1 && args.ReplaceAll {
			return after, checkPlaceholders(args.OldText, args.NewText, leastElided)
		}
	}
	after, err := textfile.Replace(text, args.OldText, args.NewText, args.ReplaceAll)
	miss, ok := errors.AsType[*textfile.MatchError](err)
	switch {
	case err == nil:
		return after, checkPlaceholders(args.OldText, args.NewText, leastElided)
	case !ok:
		return "", err
	case f.withheld(target.Path):
		return "", errors.New("old_text does not match exactly once, and the file is not open to reading, so no lines are shown")
	case len(miss.Lines) > 0:
		return "", err
	}
	return "", explainMiss(err, file.doc, text, args.OldText)
}

// explainMiss adds to err why text may lack what was wanted, so that the model's next try is right.
func explainMiss(err error, doc textfile.Document, text, wanted string) error {
	if strings.Contains(text, "\r") && !strings.Contains(text, "\n") {
		return fmt.Errorf(`%w. The file's lines end in CR alone, so use edit_file and write \r between them`, err)
	}
	var out listing
	if hint := textfile.Lookalike(1, text, wanted); hint != "" {
		out.add(hint)
	}
	if first, last := textfile.Closest(text, wanted); first > 0 {
		out.add("The closest lines are:")
		closest := newLineWindow(&out, max(1, first-1), min(last-first+3, maxClosest))
		closest.feed([]byte(text), true)
	} else {
		out.add("Nothing in the file is like it; read the file again.")
	}
	out.noteForeign(doc)
	return fmt.Errorf("%w. %s", err, out.result("").Text)
}

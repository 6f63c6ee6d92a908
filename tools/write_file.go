package tools

import "rein/internal/textfile"

type writeFileArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (f fileTools) writeFile() Tool {
	const description = "Create a file and its folders, or replace all of a file you have read. For a part, use edit_file."
	return Define("write_file", description, func(args writeFileArgs) (*Action, error) {
		return f.change("write", args.Path, func(c *fileChange) (string, error) {
			if c.write.Create {
				return args.Content, nil
			}
			if err := f.seen.check(c.target.Real, c.write.Old); err != nil {
				return "", err
			}
			return textfile.Rewrite(c.doc.Text, args.Content), nil
		})
	})
}

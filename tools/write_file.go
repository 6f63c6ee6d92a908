package tools

import "rein/internal/textfile"

type writeFileArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (f fileTools) writeFile() Tool {
	const description = "Create a file and its folders, or replace all of a file you have read. For a part, use edit_file."
	return Define(writeFileTool, description, func(args writeFileArgs) (*Action, error) {
		return f.editOne("write", args.Path, func(_ fileTarget, file content) (content, error) { return file.rewritten(args.Content) })
	})
}

// rewritten returns the file with all of its text replaced, or a new file.
func (c content) rewritten(whole string) (content, error) {
	if !c.exists {
		return content{exists: true, doc: c.doc}.encoded(whole)
	}
	return c.edited(func(text string) (string, error) {
		if c.unseen != nil {
			return "", c.unseen
		}
		after := textfile.Rewrite(text, whole)
		return after, checkPlaceholders(text, after, 1)
	})
}

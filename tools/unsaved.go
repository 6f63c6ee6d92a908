package tools

import "errors"

// Unsaved returns the text that an editor holds for a real path, if the user has changed it there and not saved it.
// It is nil without such an editor.
type Unsaved func(path string) (text string, unsaved bool)

// ErrUnsaved refuses to change a file underneath the user's own changes to it.
var ErrUnsaved = errors.New("it has unsaved changes in the user's editor. Ask them to save it, and do not change it another way")

// Has reports whether a path has unsaved changes.
func (u Unsaved) Has(path string) bool {
	_, unsaved := u.text(path)
	return unsaved
}

func (u Unsaved) text(path string) (string, bool) {
	if u == nil {
		return "", false
	}
	return u(path)
}

// readUnsaved shows an editor's text. The file on disk does not count as seen by that.
func (f fileTools) readUnsaved(text string, args readFileArgs) (Result, error) {
	var out listing
	window := newLineWindow(&out, max(1, args.Offset), args.Limit)
	window.secrets = f.Secrets
	window.feed([]byte(text), true)
	out.note("This is the unsaved text in the user's editor. The file cannot be changed until they save it.")
	return window.finish("")
}

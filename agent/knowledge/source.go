package knowledge

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/paths"
	"rein/internal/safetext"
	"rein/internal/textfile"
)

// maxFile is the size past which a file is not read at all.
const maxFile = 1 << 20

// An author is whose files a source reads.
type author int

const (
	theProject author = iota // its links must stay in the repository
	theUser                  // their links may lead anywhere, such as to their dotfiles
)

// source reads the files of one author.
type source struct {
	Options
	author author
	root   string // the project's repository
}

// read returns the text of the file at path, with plain line ends, and where its links lead.
func (s source) read(path string) (text, target string, err error) {
	target = s.Workspace.Resolve(path).Real
	if err := s.permit(path, target); err != nil {
		return "", "", err
	}
	data, err := textfile.ReadFile(target, maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return "", "", fmt.Errorf("%s does not exist", s.show(target))
	} else if err != nil {
		return "", "", err
	}
	document, err := s.Codec.Decode(data)
	if err != nil || document.Foreign {
		return "", "", errors.New("it is not Unicode text; save it as UTF-8")
	}
	return strings.TrimSpace(safetext.Clean(safetext.Newlines(document.Text))), target, nil
}

// permit says why the file at path, which is really target, must not be read.
func (s source) permit(path, target string) error {
	if s.author == theUser && paths.Contains(s.ConfigDir, path) && strings.EqualFold(filepath.Ext(target), ".md") {
		return nil // the settings folder is hidden as a whole, for the keys in it
	}
	inRepository, inside := paths.Rel(s.root, target)
	if s.author == theProject && !inside {
		return errors.New("it leads to a place outside the repository")
	}
	inGit := slices.Contains(strings.Split(strings.ToLower(inRepository), "/"), ".git") // a remote's URL may hold a token
	if inGit || s.Hidden(target) || s.Hidden(path) {
		return errors.New("it is a secret, links to one, or falls under a read rule")
	}
	return nil
}

// show names a path as the user would, in a form that the file tools accept.
func (s source) show(path string) string {
	if s.author == theProject && paths.Contains(s.root, path) {
		relative, _ := filepath.Rel(s.Workspace.Root, path)
		return filepath.ToSlash(relative)
	}
	return s.Workspace.FromHome(path)
}

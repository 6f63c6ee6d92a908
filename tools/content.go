package tools

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"rein/internal/change"
	"rein/internal/secret"
	"rein/internal/textfile"
)

var errReadOnly = errors.New("it is read-only. Ask the user whether it should be changed")

// content is what a path holds, on disk or in a draft. The zero value is nothing.
type content struct {
	exists bool
	mode   fs.FileMode // zero for a new file, which gets the system's default
	link   string      // a symlink's target
	data   []byte

	text   string
	shown  string            // text as the model and the user see it: with masks for the secrets that were read
	view   secret.View       // puts those back
	doc    textfile.Document // the file as it was read, which says how text is encoded
	noText error             // why there is no text, as for a binary file

	unseen error    // why the model may not replace it whole
	origin string   // the path that it was read from; another than its own after a move
	was    *content // the file that a patch deleted here
}

// load reads a path as it is now. A link is read as a link: one that is to be followed is resolved already.
func (f fileTools) load(path, rel string) (content, error) {
	if link, err := os.Readlink(path); err == nil {
		info, err := os.Lstat(path)
		if err != nil {
			return content{}, err
		}
		return content{exists: true, mode: info.Mode(), link: filepath.ToSlash(link), noText: errors.New("it is a link"), origin: rel}, nil
	}
	file, info, err := textfile.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		doc, err := f.Codec.DecodeFile(rel, nil) // a new notebook must be valid too
		return content{doc: doc}, err
	} else if err != nil {
		return content{}, err
	}
	defer file.Close()
	if info.Mode()&0o222 == 0 {
		return content{}, errReadOnly
	}
	c := content{exists: true, mode: info.Mode() &^ fs.ModeIrregular, origin: rel}
	if c.data, err = textfile.ReadAll(file, info.Size()); err != nil {
		return content{}, err
	}
	c.doc, c.noText = f.Codec.DecodeFile(rel, c.data)
	c.text, c.unseen = c.doc.Text, f.seen.check(path, c.data)
	c.view = f.Secrets.View(c.text)
	c.shown = c.view.Text
	return c, nil
}

// edited returns an existing file with the text that edit makes of its own. edit sees and keeps masks in place of secrets.
func (c content) edited(edit func(text string) (string, error)) (content, error) {
	switch {
	case !c.exists:
		return c, fs.ErrNotExist
	case c.noText != nil:
		return c, c.noText
	}
	after, err := edit(c.shown)
	if err != nil {
		return c, err
	}
	return c.encoded(after)
}

// encoded returns the file with another text, in its own encoding and with its secrets in place of their masks.
// It is the one way in which a text gets into a file.
func (c content) encoded(shown string) (content, error) {
	text, err := c.view.Unmask(shown)
	if err != nil {
		return c, err
	}
	c.text, c.shown = text, shown
	if c.data, err = c.doc.Encode(text); len(c.data) > textfile.MaxSize {
		return c, textfile.ErrTooLarge
	}
	return c, err
}

func (c content) equal(other content) bool {
	return c.exists == other.exists && c.mode == other.mode && c.link == other.link && string(c.data) == string(other.data)
}

// version names the content, which it keeps in set.
func (c content) version(set *change.Set) change.Version {
	switch {
	case !c.exists:
		return change.Version{}
	case c.link != "":
		return change.Version{Mode: c.mode, Link: c.link}
	}
	return set.Add(c.data, c.mode)
}

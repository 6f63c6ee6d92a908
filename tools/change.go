package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"rein/internal/change/diff"
	"rein/internal/secret"
	"rein/internal/textfile"
	"rein/internal/words"
)

// fileChange is the write of one file, from its draft to the disk.
type fileChange struct {
	fileTools
	target  fileTarget
	verb    string
	compose func(*fileChange) (string, error) // works out the new text from the fields below

	write textfile.Write
	doc   textfile.Document
}

// change returns the action that gives a file the text from compose.
func (f fileTools) change(verb, name string, compose func(*fileChange) (string, error)) (*Action, error) {
	action, target, err := f.action(Write, name)
	if err != nil {
		return nil, err
	}
	c := &fileChange{fileTools: f, target: target, verb: verb, compose: compose}
	action.Draft = func() (Draft, error) {
		after, err := c.draft()
		if err != nil {
			return Draft{}, target.failure(verb, err)
		}
		return Draft{Before: c.doc.Text, After: after, New: c.write.Create}, nil
	}
	action.Run = c.run
	return action, nil
}

func (c *fileChange) draft() (string, error) {
	if err := c.load(); err != nil {
		return "", err
	}
	after, err := c.compose(c)
	switch {
	case err != nil:
		return "", err
	case after == c.doc.Text && !c.write.Create:
		return "", errors.New("nothing would change: it already has this text (its own line endings are always kept)")
	case strings.Contains(after, secret.Masked) && !strings.Contains(c.doc.Text, secret.Masked):
		const fix = "Use edit_file on the text around it"
		return "", fmt.Errorf("the new text holds %s, which only stands for a key that you cannot see. %s", secret.Masked, fix)
	}
	return after, c.encode(after)
}

// load reads the file as it is now.
func (c *fileChange) load() error {
	rel, inside := c.Workspace.Rel(c.target.Real)
	if !inside {
		return errors.New("it is outside the workspace")
	}
	if strings.HasSuffix(filepath.ToSlash(c.target.name), "/") {
		return errors.New("the path names a folder; give a file's name, and its folders are made too")
	}
	if err := c.unmoved(c.target); err != nil {
		return err
	}
	file, info, err := textfile.Open(c.target.Real)
	c.write = textfile.Write{Root: c.Workspace.Root, Name: filepath.FromSlash(rel), Create: errors.Is(err, fs.ErrNotExist)}
	if c.write.Create {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	if info.Mode()&0o222 == 0 {
		return errors.New("it is read-only. Ask the user whether it should be changed")
	}
	if c.write.Old, err = textfile.ReadAll(file, info.Size()); err == nil {
		c.doc, err = c.Codec.Decode(c.write.Old)
	}
	return err
}

func (c *fileChange) encode(text string) (err error) {
	if c.write.New, err = c.doc.Encode(text); len(c.write.New) > textfile.MaxSize {
		return textfile.ErrTooLarge
	}
	return err
}

func (c *fileChange) run(ctx context.Context, grant Grant) (Result, error) {
	if grant.Files[0].New == c.doc.Text && !c.write.Create {
		return Result{Text: c.target.title + " is unchanged.", Summary: "unchanged"}, nil
	}
	err := errors.Join(ctx.Err(), c.encode(grant.Files[0].New), c.unmoved(c.target))
	if err == nil {
		err = c.write.Apply(c.Backups)
	}
	if err != nil {
		return Result{}, c.target.failure(c.verb, err)
	}
	// An edit to content that the model has not seen does not make that content seen.
	if c.write.Create || c.seen.check(c.target.Real, c.write.Old) == nil {
		c.seen.wrote(c.target.Real, c.write.New)
	}
	added, removed := diff.Stat(c.doc.Text, grant.Files[0].New)
	if c.write.Create {
		lines := words.Count(added, "line")
		return Result{Text: fmt.Sprintf("Created %s with %s.", c.target.title, lines), Summary: "new, " + lines}, nil
	}
	stat := fmt.Sprintf("+%d −%d", added, removed)
	return Result{Text: fmt.Sprintf("Changed %s (%s lines).", c.target.title, stat), Summary: stat}, nil
}

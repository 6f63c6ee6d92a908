package tools

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"rein/internal/textfile"
	"rein/internal/words"
	"rein/tools/patch"
)

type applyPatchArgs struct {
	Input string `json:"input"`
}

func (f fileTools) applyPatch() Tool {
	const description = "Change files, all or none. input:\n*** Begin Patch\n*** Add File: a\n+line\n*** Delete File: b\n" +
		"*** Update File: c\n*** Move to: d (optional)\n@@ enclosing line (optional)\n context\n-old\n+new\n*** End Patch"
	tool := Define(applyPatchTool, description, func(args applyPatchArgs) (*Action, error) {
		sent, err := patch.InInput(args.Input)
		if err != nil {
			return nil, err
		}
		return f.patchAction(sent)
	})
	tool.fromCommand = f.patchAction
	return tool
}

// patchOperation is an operation with its paths resolved.
type patchOperation struct {
	patch.Operation
	source, destination fileTarget
}

func (f fileTools) patchAction(sent patch.Sent) (*Action, error) {
	parsed, err := patch.Parse(sent.Input)
	if err != nil {
		return nil, err
	}
	action, operations, titles := &Action{Kind: Write, Patch: parsed}, make([]patchOperation, len(parsed)), []string{}
	for i, operation := range parsed {
		o := &operations[i]
		o.Operation = operation
		// To delete or move a link is to do so to the link itself.
		if o.source, err = f.target(patch.Within(sent.Dir, o.Path), o.Verb == patch.Delete || o.MoveTo != ""); err != nil {
			return nil, err
		}
		action.Paths, titles = append(action.Paths, o.source.Path), append(titles, o.source.title)
		if o.MoveTo == "" {
			continue
		}
		if o.destination, err = f.target(patch.Within(sent.Dir, o.MoveTo), true); err != nil {
			return nil, err
		}
		action.Paths = append(action.Paths, o.destination.Path)
	}
	action.Title = words.Some(titles, 3)
	action.Edit = func(d *Draft) error {
		for _, o := range operations {
			if err := o.apply(d); err != nil {
				return fmt.Errorf("no part of the patch was applied: %w", err)
			}
		}
		return nil
	}
	return action, nil
}

func (o patchOperation) apply(d *Draft) error {
	switch {
	case o.Verb == patch.Add:
		return d.change("add", o.source, func(file content) (content, error) { return file.added(o.Content) })
	case o.Verb == patch.Delete:
		return d.change("delete", o.source, content.deleted)
	case o.MoveTo == "":
		return d.change("update", o.source, o.patched)
	}
	var moved content
	err := d.change("move", o.source, func(file content) (_ content, err error) {
		if file.link != "" {
			return file, errors.New("it is a link, which may lead elsewhere from its new place. Move it with a command")
		}
		moved, err = o.patched(file)
		return content{}, err
	})
	if err != nil {
		return err
	}
	return d.change("move a file to", o.destination, func(file content) (content, error) {
		if file.exists {
			return file, errors.New("it exists. If it is to be replaced, delete it earlier in the patch")
		}
		return moved, nil
	})
}

// added returns a new file. Models replace a file by deleting and adding it, and then it keeps its mode, encoding and endings.
func (c content) added(text string) (content, error) {
	if c.was != nil && c.was.noText == nil {
		c = *c.was
		c.unseen = nil
	}
	return c.rewritten(text)
}

func (c content) deleted() (content, error) {
	switch {
	case !c.exists:
		return c, fs.ErrNotExist
	case errors.Is(c.unseen, errStale):
		return c, fmt.Errorf("%w. Read it again first", errStale)
	}
	return content{was: &c}, nil
}

func (o patchOperation) patched(file content) (content, error) {
	if len(o.Hunks) == 0 && file.exists {
		return file, nil
	}
	return file.edited(func(text string) (string, error) {
		for _, hunk := range o.Hunks {
			if err := checkPlaceholders(strings.Join(hunk.Old, "\n"), strings.Join(hunk.New, "\n"), leastElided); err != nil {
				return "", err
			}
		}
		after, err := textfile.Patch(text, o.Hunks)
		miss, ok := errors.AsType[*textfile.HunkError](err)
		switch {
		case !ok:
			return after, err
		case o.source.tools.withheld(o.source.Path):
			return "", errors.New("a hunk does not fit exactly once, and the file is not open to reading, so no lines are shown")
		case strings.TrimSpace(miss.Missing) == "":
			return "", err
		}
		return "", explainMiss(err, file.doc, text, miss.Missing)
	})
}

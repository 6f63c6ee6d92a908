package tools

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/change"
	"rein/internal/words"
)

// Draft holds the files of consecutive edits in memory: each edit sees what the ones before it left,
// and the user reviews their sum. Nothing here writes to the disk. The zero value is an empty draft.
type Draft struct {
	files  []*draftFile // in the order in which edits came to them
	byPath map[string]*draftFile
	edits  int
	staged map[*draftFile]content // what the edit in hand has done so far
}

// draftFile is one path through a draft.
type draftFile struct {
	target    fileTarget
	rel       string
	onDisk    content
	revisions []revision
}

// revision is what one edit does to one path.
type revision struct {
	edit          int // counted from zero
	before, after content
}

func (f *draftFile) latest() content {
	if len(f.revisions) == 0 {
		return f.onDisk
	}
	return f.revisions[len(f.revisions)-1].after
}

// Add applies a Write, whole or not at all.
func (d *Draft) Add(action *Action) error {
	d.staged = map[*draftFile]content{}
	if err := action.Edit(d); err != nil {
		return err
	}
	changed := false
	for file, after := range d.staged {
		if before := file.latest(); !after.equal(before) {
			file.revisions, changed = append(file.revisions, revision{d.edits, before, after}), true
		}
	}
	if !changed {
		return errors.New("nothing would change: it already has this text (its own line endings are always kept)")
	}
	d.edits++
	return nil
}

// change gives a path what edit makes of its content.
func (d *Draft) change(verb string, target fileTarget, edit func(content) (content, error)) error {
	file, err := d.open(target)
	if err != nil {
		return target.failure(verb, err)
	}
	now, staged := d.staged[file]
	if !staged {
		now = file.latest()
	}
	if now, err = edit(now); err != nil {
		return target.failure(verb, err)
	}
	d.staged[file] = now
	return nil
}

func (d *Draft) open(target fileTarget) (*draftFile, error) {
	rel, inside := target.tools.Workspace.Rel(target.Real)
	switch {
	case !inside:
		return nil, errors.New("it is outside the workspace")
	case strings.HasSuffix(filepath.ToSlash(target.name), "/"):
		return nil, errors.New("the path names a folder; give a file's name, and its folders are made too")
	case target.Real != target.Given && slices.ContainsFunc(d.files, func(file *draftFile) bool { return file.leadsTo(target) }):
		return nil, errors.New("it lies behind a link that is about to be deleted. Send this in a later reply")
	}
	if file, ok := d.byPath[rel]; ok {
		return file, nil
	}
	if err := target.unmoved(); err != nil {
		return nil, err
	}
	if target.tools.Unsaved.Has(target.Real) {
		return nil, ErrUnsaved
	}
	onDisk, err := target.tools.load(target.Real, rel)
	if err != nil {
		return nil, err
	}
	if d.byPath == nil {
		d.byPath = map[string]*draftFile{}
	}
	d.byPath[rel] = &draftFile{target: target, rel: rel, onDisk: onDisk}
	d.files = append(d.files, d.byPath[rel])
	return d.byPath[rel], nil
}

// leadsTo reports whether this is a link that was followed to resolve target.
func (f *draftFile) leadsTo(target fileTarget) bool {
	const separator = string(filepath.Separator)
	return f.onDisk.link != "" && strings.HasPrefix(target.Given+separator, f.target.Given+separator)
}

// editOne returns the action that changes one file.
func (f fileTools) editOne(verb, name string, edit func(fileTarget, content) (content, error)) (*Action, error) {
	action, target, err := f.action(Write, name)
	if err != nil {
		return nil, err
	}
	action.Edit = func(d *Draft) error {
		return d.change(verb, target, func(file content) (content, error) { return edit(target, file) })
	}
	return action, nil
}

// proposal is one entry of a review: a path, and for a rename the path that the file had.
type proposal struct{ file, from *draftFile }

// old returns what the user compares the new content with.
func (p proposal) old() content {
	if p.from != nil {
		return p.from.onDisk
	}
	return p.file.onDisk
}

// proposals leaves out the paths that end as they began, and joins the two ends of a rename.
func (d *Draft) proposals() (all []proposal) {
	renamed := map[*draftFile]bool{}
	for _, file := range d.files {
		p, now := proposal{file: file}, file.latest()
		if from := d.byPath[now.origin]; from != nil && !from.latest().exists && !file.onDisk.exists {
			p.from, renamed[from] = from, true
		}
		if !now.equal(file.onDisk) {
			all = append(all, p)
		}
	}
	return slices.DeleteFunc(all, func(p proposal) bool { return renamed[p.file] })
}

// Files returns the sum of the edits, for the user to review.
func (d *Draft) Files() (files []change.File) {
	var named change.Set
	for _, p := range d.proposals() {
		old, now := p.old(), p.file.latest()
		file := change.File{Old: old.shown, New: now.shown}
		file.Change = change.Change{Path: p.file.rel, Before: old.version(&named), After: now.version(&named)}
		if p.from != nil {
			file.From = p.from.rel
		}
		if why := errors.Join(old.noText, now.noText); now.text == "" && why != nil {
			file.NoText, _, _ = strings.Cut(why.Error(), "\n")
		}
		files = append(files, file)
	}
	return files
}

// Title names the draft's one file as the model gave it, with where its links lead; or else counts the files.
func (d *Draft) Title() string {
	all := d.proposals()
	if len(all) == 1 {
		return all[0].file.target.title
	}
	return words.Count(len(all), "file")
}

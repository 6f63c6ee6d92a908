package rehearsal

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"rein/internal/change"
	"rein/internal/checkpoint"
	"rein/internal/secret"
	"rein/internal/textfile"
	"rein/internal/words"
)

// A folder that comes or goes with more files than this is one entry. One with a build folder's name needs fewer.
const maxFolderFiles, maxBuildFolderFiles = 200, 20

// Review returns the Files as people read them: with their texts, masked, with renames paired, and with a huge or
// generated folder as one entry. [Outcome.Land] takes those of them that are kept.
func (o *Outcome) Review(codec textfile.Codec, secrets *secret.Keeper) []change.File {
	o.codec, o.secrets = codec, secrets
	o.closed.reopen()
	defer o.closed.close()

	folded := o.foldedFolders()
	var shown []change.Change
	for _, c := range o.Files {
		if top := outermost(folded, c.Path); top == "" {
			shown = append(shown, c)
		} else {
			folded[top].add(c)
		}
	}
	o.entries = change.Load(shown, func(rel string, v change.Version) (string, error) {
		_, view, err := o.text(find(o.changed, rel), v)
		return view.Text, err
	})
	o.addUnchangedTexts()
	o.entries = append(o.entries, entriesOf(folded)...)
	// As in change.Listed, a folder that came or went with a folded one in it needs no entry of its own.
	parents := map[string]bool{}
	for top := range folded {
		parents[path.Dir(top)] = true
	}
	o.entries = slices.DeleteFunc(o.entries, func(file change.File) bool { return parents[file.Path] && file.MakesOrRemovesFolder() })
	slices.SortFunc(o.entries, func(a, b change.File) int { return change.ByPath(a.Change, b.Change) })
	return slices.Clone(o.entries)
}

// addUnchangedTexts lets the user edit a file that is only renamed or given another mode.
func (o *Outcome) addUnchangedTexts() {
	room := int64(4 << 20)
	for i, entry := range o.entries {
		if entry.After.Stored() && entry.Before.Hash == entry.After.Hash && entry.After.Size <= room {
			room -= entry.After.Size
			if _, view, err := o.text(find(o.changed, entry.Path), entry.After); err == nil {
				o.entries[i].Old, o.entries[i].New = view.Text, view.Text
			} else {
				o.entries[i].NoText = err.Error()
			}
		}
	}
}

// text reads one side of a pair.
func (o *Outcome) text(p *pair, side change.Version) (textfile.Document, secret.View, error) {
	name := p.real
	if side == p.After {
		name = p.upper
	}
	file, err := openUnnoticed(name)
	if err != nil {
		return textfile.Document{}, secret.View{}, change.Cause(err)
	}
	defer file.Close()
	data, err := textfile.ReadAll(file, side.Size)
	if err != nil {
		return textfile.Document{}, secret.View{}, err
	}
	doc, err := o.codec.Decode(data)
	return doc, o.secrets.View(doc.Text), err
}

// fold sums up the changes in a folder that is one entry.
type fold struct {
	change.Change
	files int
	bytes int64
	sum   strings.Builder // the same for two folders that hold the same
}

func (f *fold) add(c change.Change) {
	if c.Path == f.Path {
		f.Change = c
		return
	}
	v := c.After
	if !v.Exists() {
		v = c.Before
	}
	if !v.Mode.IsDir() {
		f.files, f.bytes = f.files+1, f.bytes+v.Size
	}
	fmt.Fprintln(&f.sum, c.Path[len(f.Path):], uint32(v.Mode), v.Size, v.Hash, v.Link)
}

// foldedFolders returns the folders that are one entry each, by path.
func (o *Outcome) foldedFolders() map[string]*fold {
	folded, files := map[string]*fold{}, map[string]int{}
	for _, c := range slices.Backward(o.Files) {
		top, whole := "", c.MakesOrRemovesFolder()
		switch p := find(o.changed, c.Path); {
		case p.bulk:
			top = p.ignored
		case whole && checkpoint.IsBuildFolder(path.Base(c.Path)) && files[c.Path] > maxBuildFolderFiles:
			top = c.Path // and it does not make the project around it huge
		case !c.IsFolder():
			files[path.Dir(c.Path)]++
		default:
			if files[path.Dir(c.Path)] += files[c.Path]; whole && files[c.Path] > maxFolderFiles {
				top = c.Path
			}
		}
		if folder := (change.Version{Mode: fs.ModeDir | 0o755}); top != "" && folded[top] == nil {
			folded[top] = &fold{Change: change.Change{Path: top, Before: folder, After: folder}}
		}
	}
	for top := range folded {
		if outermost(folded, top) != top {
			delete(folded, top)
		}
	}
	return folded
}

// outermost returns the outermost of some folders that a path is, or is in; or "".
func outermost[V any](folders map[string]V, rel string) (top string) {
	for ; rel != "." && len(folders) > 0; rel = path.Dir(rel) {
		if _, found := folders[rel]; found {
			top = rel
		}
	}
	return top
}

// entriesOf joins a deleted folder and a created one that hold the same into a rename.
func entriesOf(folded map[string]*fold) (entries []change.File) {
	deleted := map[string]*fold{}
	for _, f := range folded {
		if !f.After.Exists() {
			deleted[f.sum.String()] = f
		}
	}
	renamed := map[string]bool{}
	for _, f := range folded {
		entry := change.File{Change: f.Change, NoText: words.Count(f.files, "file") + ", " + words.Size(f.bytes)}
		if from := deleted[f.sum.String()]; from != nil && !f.Before.Exists() && !renamed[from.Path] {
			entry.From, entry.Before, renamed[from.Path] = from.Path, from.Before, true
		}
		entries = append(entries, entry)
	}
	return slices.DeleteFunc(entries, func(entry change.File) bool { return renamed[entry.Path] })
}

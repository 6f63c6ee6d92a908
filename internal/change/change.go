package change

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	fast "github.com/segmentio/encoding/json"
)

// ModeBits are the parts of a file's mode that a Version holds. Windows calls plain files in cloud folders irregular.
const ModeBits = fs.ModeType&^fs.ModeIrregular | fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// Version is the state of one path. The zero value means that nothing was there.
// Its JSON form is stored, in saved conversations too.
type Version struct {
	Mode fs.FileMode `json:"mode,omitempty"` // type and permissions
	Hash string      `json:"hash,omitempty"` // names a file's content in the store
	Size int64       `json:"size,omitempty"`
	Link string      `json:"link,omitempty"` // a symlink's target
	// Uncovered says that the content is not in the store: a large, unreadable or special file,
	// an ignored folder that was deleted, or a file that was then in a place that undo does not see.
	Uncovered bool `json:"uncovered,omitempty"`
	// Attrs is the hash of its owner and extended attributes in the store. The user's own plain files have none.
	Attrs string `json:"attrs,omitempty"`
	// Moved is set for an uncovered file that undo restores all the same, by moving it and not by copying it.
	// It is the file's name in the store while the file is not in the workspace.
	Moved string `json:"moved,omitempty"`
}

// ByTime returns the version of what Lstat found, without reading it. A file is then known by its size and its
// [TimeHash], and a symlink lacks its target.
func ByTime(info fs.FileInfo) Version {
	v := Version{Mode: info.Mode() & ModeBits}
	v.Uncovered = !v.Mode.IsDir() && v.Mode.Type() != fs.ModeSymlink
	if v.Mode.IsRegular() {
		v.Hash, v.Size = TimeHash(info), info.Size()
	}
	return v
}

// Exists reports whether anything was there.
func (v Version) Exists() bool { return v != Version{} }

// Stored reports whether v is a file whose content is in the store.
func (v Version) Stored() bool { return v.Hash != "" && !v.Uncovered }

// Same reports whether two versions look alike on disk, whoever owns them.
func (v Version) Same(w Version) bool {
	v.Attrs, v.Moved = w.Attrs, w.Moved
	return v == w || v.Mode.IsDir() && v.Mode == w.Mode
}

// SameContent reports whether two versions are of one kind and hold the same, whatever their permissions.
func (v Version) SameContent(w Version) bool {
	return v.Exists() == w.Exists() && v.Mode.Type() == w.Mode.Type() && v.Hash == w.Hash && v.Link == w.Link
}

// Change is what happened to one path, which is relative to the workspace and uses slashes.
type Change struct {
	Path          string
	Before, After Version
	InPlace       bool // the file kept its inode, so its other names changed with it

	// The folder of build output or the git folder that the path is part of. Such a folder is restored whole or
	// not at all, and people see it as one entry. Only a git folder may lie outside the workspace.
	Build, Git string
}

// Group returns Build or Git, and "" for an ordinary path.
func (c Change) Group() string { return cmp.Or(c.Build, c.Git) }

// IsFolder reports whether a change is only to a folder, such as one that came or went with its files.
func (c Change) IsFolder() bool {
	return (c.Before.Mode.IsDir() || !c.Before.Exists()) && (c.After.Mode.IsDir() || !c.After.Exists())
}

// MakesOrRemovesFolder reports whether a folder comes where nothing was, or goes and leaves nothing.
func (c Change) MakesOrRemovesFolder() bool {
	return c.IsFolder() && c.Before.Exists() != c.After.Exists()
}

// Ordinary returns the changes that are in no group.
func Ordinary(changes []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Group() != "" })
}

// Reversed returns the change that takes c back.
func (c Change) Reversed() Change {
	c.Before, c.After = c.After, c.Before
	return c
}

// Net is Merge without the paths that end as they began.
func Net(lists ...[]Change) []Change {
	return slices.DeleteFunc(Merge(lists...), func(c Change) bool { return c.Before.Same(c.After) })
}

// Merge joins changes, given oldest first, into one for each path, from its first version to its last. It sorts them by path.
func Merge(lists ...[]Change) []Change {
	sorted := slices.Concat(lists...)
	slices.SortStableFunc(sorted, ByPath)
	merged := sorted[:0]
	for _, c := range sorted {
		if len(merged) == 0 || merged[len(merged)-1].Path != c.Path {
			merged = append(merged, c)
			continue
		}
		first := &merged[len(merged)-1]
		first.After, first.InPlace = c.After, first.InPlace && c.InPlace
		if c.Build == "" { // a file that a file tool has written too is no mere build output
			first.Build = ""
		}
	}
	return merged
}

// ByPath orders changes so that a folder comes before what it holds.
func ByPath(a, b Change) int { return strings.Compare(a.Path, b.Path) }

// Index finds a path in changes that are sorted by path.
func Index(changes []Change, rel string) (i int, found bool) {
	return sort.Find(len(changes), func(i int) int { return strings.Compare(rel, changes[i].Path) })
}

// Below returns where the changes in a folder begin and end, among changes that are sorted by path.
func Below(changes []Change, folder string) (first, end int) {
	first, _ = Index(changes, folder+"/")
	end, _ = Index(changes, folder+"0") // the character after the slash
	return first, end
}

type storedChange struct {
	Path    string  `json:"path"`
	Before  Version `json:"before,omitzero"`
	After   Version `json:"after,omitzero"`
	InPlace bool    `json:"in_place,omitempty"`
	Build   string  `json:"build,omitempty"`
	Git     string  `json:"git,omitempty"`
}

func (c *Change) names() [7]*string {
	return [...]*string{&c.Path, &c.Before.Link, &c.After.Link, &c.Before.Moved, &c.After.Moved, &c.Build, &c.Git}
}

// MarshalJSON stores each name as a [Name].
func (c Change) MarshalJSON() ([]byte, error) {
	for _, name := range c.names() {
		*name = Name(*name).stored()
	}
	return json.Marshal(storedChange(c))
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (c *Change) UnmarshalJSON(data []byte) error {
	*c = Change{}
	err := fast.Unmarshal(data, (*storedChange)(c))
	for _, name := range c.names() {
		err = errors.Join(err, (*Name)(name).UnmarshalText([]byte(*name)))
	}
	return err
}

// Name is a path that JSON keeps exactly. One that is not UTF-8 is stored as a NUL and its hex digits.
type Name string

func (n Name) stored() string {
	if utf8.ValidString(string(n)) {
		return string(n)
	}
	return "\x00" + hex.EncodeToString([]byte(n))
}

// MarshalText returns the stored form.
func (n Name) MarshalText() ([]byte, error) { return []byte(n.stored()), nil }

// UnmarshalText reads the stored form.
func (n *Name) UnmarshalText(text []byte) (err error) {
	if digits, ok := bytes.CutPrefix(text, []byte{0}); ok {
		text, err = hex.AppendDecode(nil, digits)
	}
	*n = Name(text)
	return err
}

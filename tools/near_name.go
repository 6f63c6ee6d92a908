package tools

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"rein/internal/textfile"
)

// How far a name may be from the one that was asked for.
const (
	looksTheSame = iota // README.md for readme.md, 说明1.md for 说明 1.md
	oneSlip             // a letter that is wrong, or another ending: app.tsx for app.js
	twoSlips
)

// nearPath returns the existing path that a missing one most likely stands for, as it is shown; or "".
// Any of its names may be wrong. It never leads to or through what is withheld.
func (f fileTools) nearPath(missing string) string {
	tries := maxLinks // each lists one folder
	near := f.nearExisting(missing, &tries)
	if near == "" || near == missing {
		return ""
	}
	return quotedIfBroken(f.shown(near))
}

func (f fileTools) nearExisting(path string, tries *int) string {
	if _, err := os.Lstat(path); err != nil {
		if *tries--; *tries < 0 {
			return ""
		}
		dir := f.nearExisting(filepath.Dir(path), tries)
		if dir == "" {
			return ""
		}
		return f.nearestIn(dir, filepath.Base(path))
	}
	if f.withheld(f.Workspace.Resolve(path)) {
		return ""
	}
	return path
}

// nearestIn returns the path of the entry of dir whose name is most like name.
func (f fileTools) nearestIn(dir, name string) (nearest string) {
	allowed := min(utf8.RuneCountInString(name)/4, twoSlips)
	if _, inside := f.Workspace.Rel(f.Workspace.Resolve(dir).Real); !inside { // only this one path was judged, not its neighbours
		allowed = looksTheSame
	}
	entries, _ := os.ReadDir(dir)
	wanted := textfile.LooseName(name)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		distance := nameDistance(wanted, textfile.LooseName(entry.Name()))
		if (distance <= allowed || entry.Name() == name) && !f.withheld(f.Workspace.Resolve(path)) {
			nearest, allowed = path, distance-1
		}
	}
	return nearest
}

func nameDistance(a, b string) int {
	stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
	switch {
	case a == b:
		return looksTheSame
	case stem(a) != "" && stem(a) == stem(b):
		return oneSlip
	}
	return levenshtein.ComputeDistance(a, b)
}

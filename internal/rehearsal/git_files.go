package rehearsal

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rein/internal/change"
	"rein/internal/change/diff"
	"rein/internal/repo"
	"rein/internal/secret"
	"rein/internal/textfile"
	"rein/internal/words"
)

// This file tells which files go into the index or a commit, and which stay out.

// How much of what git stores is read for one list of files.
const maxBlobBytes, maxBlobsBytes = 1 << 20, 8 << 20

// GitFiles returns what goes into git's index or its new commits, as people read it.
func (o *Outcome) GitFiles(codec textfile.Codec, secrets *secret.Keeper) []change.File {
	files := slices.Clone(o.gitFiles)
	for i := range files {
		file := &files[i]
		for _, side := range []*string{&file.Old, &file.New} {
			text, _ := codec.Text([]byte(*side)) // binary ones were left out
			*side = secrets.MaskFile(file.Path, text)
		}
	}
	return files
}

// storedVersion is a file as git lists it, by an octal mode and the name of an object.
func storedVersion(mode, object string) change.Version {
	switch mode {
	case "000000":
		return change.Version{}
	case "100755":
		return change.Version{Mode: 0o755, Hash: object}
	}
	return change.Version{Mode: 0o644, Hash: object}
}

// rawChanges reads lines of git's raw diff: ":100644 100644 OLD NEW M\tNAME".
func rawChanges(text string) (changes []change.Change) {
	for _, line := range nonEmptyLines(text) {
		head, name, _ := strings.Cut(strings.TrimPrefix(line, ":"), "\t")
		if f := strings.Fields(head); len(f) == 5 {
			changes = append(changes, change.Change{Path: name, Before: storedVersion(f[0], f[2]), After: storedVersion(f[1], f[3])})
		}
	}
	return changes
}

// load reads the texts of changes from git's objects, with two processes however many they are.
func (g *gitFolder) load(changes []change.Change) []change.File {
	var all, small []string
	for _, c := range changes {
		all = append(all, c.Before.Hash, c.After.Hash)
	}
	sizes, room := map[string]int64{}, int64(maxBlobsBytes)
	for _, line := range nonEmptyLines(g.askWith(gitInput{objects: all}, "cat-file", "--batch-check=%(objectname) %(objectsize)")) {
		object, number, _ := strings.Cut(line, " ")
		size, err := strconv.ParseInt(number, 10, 64) // a submodule's commit is "missing"
		if sizes[object] = size; err == nil && size <= min(room, maxBlobBytes) {
			small, room = append(small, object), room-size
		}
	}
	texts, rest := map[string]string{}, g.askWith(gitInput{objects: small}, "cat-file", "--batch=%(objectname)")
	for _, object := range small {
		if body, found := strings.CutPrefix(rest, object+"\n"); found && int64(len(body)) > sizes[object] {
			texts[object], rest = body[:sizes[object]], body[sizes[object]+1:]
		}
	}
	for i, c := range changes {
		changes[i].Before.Size, changes[i].After.Size = sizes[c.Before.Hash], sizes[c.After.Hash]
	}
	return change.Load(changes, func(_ string, v change.Version) (string, error) {
		switch text, read := texts[v.Hash]; {
		case !read && v.Size == 0:
			return "", errors.New("a submodule")
		case !read || strings.Contains(text, "\x00"):
			return "", errors.New(words.Size(v.Size) + ", not shown")
		default:
			return text, nil
		}
	})
}

// listFiles gives a row to each file, those that are new to git first, and keeps the files for their diff.
func (g *gitFolder) listFiles(changes []change.Change) (rows []string) {
	files := g.load(changes)
	*g.files = append(*g.files, files...)
	isKnown := func(file change.File) bool { return file.Before.Exists() }
	files = slices.Concat(slices.DeleteFunc(slices.Clone(files), isKnown), slices.DeleteFunc(files, func(f change.File) bool { return !isKnown(f) }))
	for _, file := range files[:min(len(files), maxFilesNamed)] {
		added, removed := diff.Stat(file.Old, file.New)
		row := fmt.Sprintf("%5s %-5s %s", fmt.Sprint("+", added), fmt.Sprint("−", removed), file.Path)
		if file.NoText != "" {
			row = fmt.Sprintf("%11s %s (%s)", "", file.Path, file.NoText)
		}
		switch {
		case !file.Before.Exists():
			row += " · new to git"
		case !file.After.Exists():
			row += " · removed from git"
		case file.From != "":
			row += " · renamed from " + file.From
		}
		rows = append(rows, row)
	}
	if more := len(files) - maxFilesNamed; more > 0 {
		rows = append(rows, "and "+words.Count(more, "more file"))
	}
	return rows
}

// describeWork says what becomes of the work that was uncommitted before the command. It comes after describe.
func (g *gitFolder) describeWork(changed []*pair) []string {
	if g.root == "" || g.did == (gitActions{}) {
		return nil
	}
	status, err := repo.Status(g.ctx, g.root, g.root)
	if err != nil {
		return nil
	}
	listed, written := map[string]bool{}, map[string]bool{}
	for _, file := range *g.files {
		for _, name := range []string{file.Path, file.From} {
			if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' { // git quotes a name with a tab or a quote in it
				name = plain
			}
			for ; name != "" && name != "." && !listed[name]; name = path.Dir(name) { // git's status names a new folder as a whole
				listed[name] = true
			}
		}
	}
	for _, p := range changed {
		written[p.real] = true
	}
	var touched, left []string
	for _, work := range status {
		name, _ := filepath.Rel(g.root, work.Path) // both are absolute
		switch {
		case listed[name]:
		case written[work.Path]:
			touched = append(touched, name)
		case !g.did.stage || work.Code[1] != ' ':
			left = append(left, name)
		}
	}
	var told []string
	if g.did.switchBranch && len(touched) > 0 {
		told = append(told, "Changes files with uncommitted work: "+words.Some(touched, maxFilesNamed))
	}
	switch names := words.Some(left, maxFilesNamed); {
	case g.did.switchBranch && len(status) == 0:
		told = append(told, "  There is no uncommitted work to take along")
	case names == "":
	case g.did.commit:
		told = append(told, "  Left uncommitted: "+names)
	case g.did.stage:
		told = append(told, "  Left unstaged: "+names)
	default:
		told = append(told, "  Uncommitted work comes along: "+names)
	}
	return told
}

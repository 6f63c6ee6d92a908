package change

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rein/internal/textfile"
)

// File is a change as a person reads it, with the text on both sides.
type File struct {
	Change
	From     string // the path that the file had, if it is renamed; Before then describes that path
	Old, New string // decoded, with the line endings that are on disk
	NoText   string // why Old and New are not given, as for a binary file
}

// Past these, a file is named without its diff, and says so.
const mostFiles, mostBytes = 2000, 32 << 20

// Load reads the text of recorded changes, and joins a deletion and a creation into a rename where the content says so.
func Load(changes []Change, content func(path string, version Version) (string, error)) []File {
	var files []File
	for _, c := range Listed(changes) {
		files = append(files, File{Change: c})
	}
	files = joinRenames(files, sameContent(files))
	read := func(path string, version Version) (string, error) {
		if version.Hash == "" {
			return "", nil
		}
		return content(path, version)
	}
	var count, size int64
	for i := range files {
		file := &files[i]
		need := file.Before.Size + file.After.Size
		switch {
		case file.Git == file.Path:
			file.NoText = "commits, branches or what is staged"
		case file.Build == file.Path:
			file.NoText = "build output"
		case file.Before.Moved != "" || file.After.Moved != "":
			file.NoText = "binary or generated"
			if max(file.Before.Size, file.After.Size) > textfile.MaxSize {
				file.NoText = "too large to show"
			}
		case (file.Before.Uncovered || file.After.Uncovered) && !file.IsFolder():
			file.NoText = "its content was not kept"
		case file.Before.Hash == file.After.Hash:
		case count == mostFiles || size+need > mostBytes:
			file.NoText = "too much has changed to show every diff"
		default:
			count, size = count+1, size+need
			before, beforeErr := read(file.Path, file.Before)
			after, afterErr := read(file.Path, file.After)
			if err := cmp.Or(beforeErr, afterErr); err != nil {
				file.NoText = err.Error()
			} else {
				file.Old, file.New = before, after
			}
		}
	}
	return joinRenames(files, similarContent(files))
}

// rename holds the indexes of a deleted file and of the created file that it became.
type rename struct{ from, to int }

func deleted(file File) bool {
	return file.Before.Size > 0 && file.Before.Hash != "" && !file.After.Exists()
}
func created(file File) bool {
	return file.After.Size > 0 && file.After.Hash != "" && !file.Before.Exists()
}

// sameContent finds files that moved unchanged. Among equal files, those that kept their name pair first.
func sameContent(files []File) (renames []rename) {
	type key struct {
		hash, name string
		size       int64
	}
	paired := make([]bool, len(files))
	for _, name := range []func(string) string{path.Base, func(string) string { return "" }} {
		gone := map[key][]int{}
		for i, file := range files {
			if k := (key{file.Before.Hash, name(file.Path), file.Before.Size}); deleted(file) && !paired[i] {
				gone[k] = append(gone[k], i)
			}
		}
		for i, file := range files {
			if k := (key{file.After.Hash, name(file.Path), file.After.Size}); created(file) && !paired[i] && len(gone[k]) > 0 {
				renames = append(renames, rename{gone[k][0], i})
				paired[gone[k][0]], paired[i], gone[k] = true, true, gone[k][1:]
			}
		}
	}
	return renames
}

// similarContent finds files that moved and changed: more than half of the bytes of each are in lines that both have.
func similarContent(files []File) (renames []rename) {
	source := map[string]int{} // for each line, a deleted file that held it
	for i, file := range files {
		if deleted(file) {
			for line := range strings.Lines(file.Old) {
				source[line] = i
			}
		}
	}
	paired := make([]bool, len(files))
	for i, file := range files {
		if !created(file) || len(source) == 0 {
			continue
		}
		votes, best := map[int]int{}, -1
		for line := range strings.Lines(file.New) {
			if from, ok := source[line]; ok && !paired[from] {
				if votes[from] += len(line); votes[from] > votes[best] {
					best = from
				}
			}
		}
		if best >= 0 && 2*sharedBytes(files[best].Old, file.New) > max(len(files[best].Old), len(file.New)) {
			renames, paired[best] = append(renames, rename{best, i}), true
		}
	}
	return renames
}

func sharedBytes(before, after string) (size int) {
	left := map[string]int{}
	for line := range strings.Lines(before) {
		left[line]++
	}
	for line := range strings.Lines(after) {
		if left[line]--; left[line] >= 0 {
			size += len(line)
		}
	}
	return size
}

// joinRenames makes one file of each pair, in the place of the created one.
func joinRenames(files []File, renames []rename) []File {
	for _, r := range renames {
		from, to := &files[r.from], &files[r.to]
		to.From, to.Before, to.Old = from.Path, from.Before, from.Old
		*from = File{}
	}
	return slices.DeleteFunc(files, func(file File) bool { return file == File{} })
}

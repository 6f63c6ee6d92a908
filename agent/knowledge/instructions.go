package knowledge

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"rein/tools"
)

const (
	maxInstructions = 64 << 10 // how much of one file the model gets

	// These bound all that one load imports.
	maxImportDepth   = 5
	maxImportedFiles = 100
	maxImportedBytes = 256 << 10
)

// claudeFolder may hold one more CLAUDE.md.
const claudeFolder = ".claude"

// instructionNames are tried in turn in each folder.
var instructionNames = []string{"AGENTS.md", "agents.md", "CLAUDE.md", "claude.md"}

// File is an instruction file, or a file that one imports.
type File struct {
	Name string // as the user would write it
	Text string
}

// Tag opens the file of this name, as the model sees it.
func Tag(name string) string { return fmt.Sprintf("<instructions file=%q>", name) }

// String returns the file as the model sees it.
func (f File) String() string { return Tag(f.Name) + "\n" + f.Text + "\n</instructions>" }

// Cut returns the file with at most size bytes of its text.
func (f File) Cut(size int) File {
	if len(f.Text) > size {
		f.Text = tools.Clip(f.Text, size) + "\n[The rest of this file is left out.]"
	}
	return f
}

// addFolder adds a folder's instruction file and its .claude/CLAUDE.md.
func (l *loader) addFolder(from source, folder string) {
	before := len(l.files)
	if path, text := l.readFirst(from, folder, instructionNames); text != "" {
		l.addFile(from, path, text, 0)
	}
	path, text := l.readFirst(from, filepath.Join(folder, claudeFolder), []string{"CLAUDE.md", "claude.md"})
	copied := slices.ContainsFunc(l.files[before:], func(file File) bool { return file.Text == text })
	if text != "" && !copied {
		l.addFile(from, path, text, 0)
	}
}

// addFile adds a file, and after it those that it imports. Depth is the number of imports that led to it.
func (l *loader) addFile(from source, path, text string, depth int) {
	name := from.show(path)
	if l.skip != nil && l.skip(name) {
		return
	}
	if len(text) > maxInstructions {
		l.notice("Only the first %d KB of %s are loaded. Move the details into skills, which load on demand.", maxInstructions>>10, name)
	}
	file := File{Name: name, Text: text}.Cut(maxInstructions)
	l.files = append(l.files, file)
	for _, mention := range mentions(file.Text) {
		imported, found := locate(from.Workspace, path, mention)
		if !found {
			if looksLikePath(mention) {
				l.notice("%s imports %s, which is not a file.", name, mention)
			}
			continue
		}
		if depth == maxImportDepth || l.importedFiles == maxImportedFiles || l.importedBytes >= maxImportedBytes {
			const limits = "The imports of %s are left out from %s on: imports stop at %d levels, %d files or %d KB."
			l.notice(limits, name, mention, maxImportDepth, maxImportedFiles, maxImportedBytes>>10)
			return
		}
		if _, text := l.readFirst(from, filepath.Dir(imported), []string{filepath.Base(imported)}); text != "" {
			l.importedFiles++
			l.importedBytes += min(len(text), maxInstructions)
			l.addFile(from, imported, text, depth+1)
		}
	}
}

// locate finds the file that a mention in the file at importer names.
// If the importer is a link, its author may have meant either of its folders.
func locate(workspace tools.Workspace, importer, mention string) (path string, found bool) {
	for _, folder := range []string{filepath.Dir(workspace.Resolve(importer).Real), filepath.Dir(importer)} {
		for _, name := range readings(mention) {
			path = tools.Workspace{Root: folder, Home: workspace.Home}.Resolve(name).Given
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				return path, true
			}
		}
	}
	return "", false
}

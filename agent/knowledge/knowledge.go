// Package knowledge gathers what the user and the project have written for the model: instruction files and skills.
package knowledge

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/repo"
	"rein/internal/textfile"
	"rein/tools"
)

// InitPrompt is the task that /init gives the model.
const InitPrompt = `Write an AGENTS.md for this project, in the workspace's top folder. Coding agents read it at the start of every task.

First look at the README, the build and CI files, a few source files and tests, and any existing instructions (AGENTS.md, CLAUDE.md, .cursorrules, .github/copilot-instructions.md). If AGENTS.md exists, improve it with small edits and keep what is still true. If only CLAUDE.md exists, carry its content over, since AGENTS.md is read in its place.

Include only what an agent would otherwise get wrong or have to search for:
- the exact commands to build, lint, test and run a single test
- how the code is laid out, where that is not obvious
- conventions that the code really follows
- traps, such as generated files that must not be edited

State only what you saw in the files. Stay under 60 lines, write in the language of the project's docs, and change no other file.`

// maxInstructions is how much of one instruction file enters the prompt.
const maxInstructions = 64 << 10

// instructionNames are tried in turn in each folder.
var instructionNames = []string{"AGENTS.md", "agents.md", "CLAUDE.md", "claude.md"}

// Options says where to look.
type Options struct {
	Workspace tools.Workspace
	Codec     textfile.Codec
	ConfigDir string                    // the user's settings folder
	Hidden    func(absPath string) bool // true for a file that the model must not see
}

// Knowledge is what was found.
type Knowledge struct {
	Prompt  string   // paragraphs to append to the system prompt; empty if nothing was found
	Files   []string // the instruction files in Prompt, named as the user would
	Skills  []Skill  // by name
	Notices []string // what was left out or cut, and why
}

// Load reads the instruction files and lists the skills. A file that it cannot use costs a notice.
func Load(options Options) Knowledge {
	folders := projectFolders(options.Workspace)
	own, project := source{Options: options}, source{Options: options, root: folders[0]}
	l := loader{seen: map[string]bool{}}
	if options.ConfigDir != "" {
		l.addInstructions(own, options.ConfigDir)
	}
	for _, folder := range folders {
		l.addInstructions(project, folder)
	}
	for _, folder := range slices.Backward(folders) { // the nearest skill of a name wins
		l.addSkills(project, filepath.Join(folder, ".agents", "skills"))
		l.addSkills(project, filepath.Join(folder, ".claude", "skills"))
	}
	if options.ConfigDir != "" {
		l.addSkills(own, filepath.Join(options.ConfigDir, "skills"))
	}
	slices.SortFunc(l.Skills, func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
	if len(l.Files) > 0 {
		l.Prompt = "Follow these instructions from the user and the project. Where they differ, the later one wins.\n\n" + l.Prompt
	}
	l.Prompt = strings.TrimRight("\n\n"+l.Prompt+listSkills(l.Skills), "\n")
	return l.Knowledge
}

// projectFolders lists the folders from the repository's root down to the workspace.
// A repository of dotfiles does not make the whole home folder one project.
func projectFolders(workspace tools.Workspace) []string {
	var folders []string
	home, root := workspace.Resolve("~").Real, repo.Root(workspace.Root)
	for dir := workspace.Root; dir != home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = slices.Insert(folders, 0, dir)
		if dir == root {
			return folders
		}
	}
	return []string{workspace.Root}
}

type loader struct {
	Knowledge
	seen map[string]bool // the real paths taken so far, since links often give a file two names
}

func (l *loader) addInstructions(from source, folder string) {
	path, text := l.readFirst(from, folder, instructionNames)
	if text == "" {
		return
	}
	name := from.show(path)
	if len(text) > maxInstructions {
		text = tools.Clip(text, maxInstructions) + "\n[The rest of this file is left out.]"
		l.notice("Only the first %d KB of %s are loaded. Move the details into skills, which load on demand.", maxInstructions>>10, name)
	}
	l.Files = append(l.Files, name)
	l.Prompt += fmt.Sprintf("<instructions file=%q>\n%s\n</instructions>\n\n", name, text)
}

// readFirst returns the first of the named files in folder that has text, unless it was taken before.
func (l *loader) readFirst(from source, folder string, names []string) (path, text string) {
	var refused os.FileInfo
	for _, name := range names {
		path = filepath.Join(folder, name)
		info, err := os.Lstat(path)
		if err != nil || os.SameFile(info, refused) { // the same file again, where letter case does not count
			continue
		}
		text, target, err := from.read(path)
		switch {
		case err != nil:
			refused = info
			l.notice("%s is not loaded: %v.", from.show(path), err)
		case l.seen[target]:
			return "", ""
		case text != "":
			l.seen[target] = true
			return path, text
		}
	}
	return "", ""
}

func (l *loader) notice(format string, args ...any) {
	l.Notices = append(l.Notices, fmt.Sprintf(format, args...))
}

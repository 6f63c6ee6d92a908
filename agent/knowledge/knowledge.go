// Package knowledge gathers what the model is told beside the conversation: instruction files, skills, commands, the date and the state of git.
package knowledge

import (
	"fmt"
	"maps"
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

// Options says where to look.
type Options struct {
	Workspace tools.Workspace
	Codec     textfile.Codec
	ConfigDir string                    // the user's settings folder
	Hidden    func(absPath string) bool // true for a file that the model must not see
}

// Knowledge is what was found.
type Knowledge struct {
	Prompt   string   // paragraphs to append to the system prompt; empty if nothing was found
	Files    []string // the instruction files in Prompt, named as the user would
	Skills   []Skill  // by name
	Commands Commands
	Notices  []string // what was left out or cut, and why
	Nested   *Nested  // finds the instruction files of other folders
}

// Load reads the instruction files and lists the skills and commands. A file that it cannot use costs a notice.
func Load(options Options) Knowledge {
	folders := projectFolders(options.Workspace)
	own, project := source{Options: options, author: theUser}, source{Options: options, author: theProject, root: folders[0]}
	l := loader{seen: map[string]bool{}}
	if options.ConfigDir != "" {
		l.addFolder(own, options.ConfigDir)
	}
	for _, folder := range folders {
		l.addFolder(project, folder)
	}
	nested := &Nested{project: project, loadedFolders: folders, loadedFiles: maps.Clone(l.seen)}
	for _, folder := range slices.Backward(folders) { // the nearest skill of a name wins
		l.addSkills(project, filepath.Join(folder, ".agents", "skills"))
		l.addSkills(project, filepath.Join(folder, ".claude", "skills"))
		l.addCommands(project, filepath.Join(folder, ".claude", "commands"))
	}
	if options.ConfigDir != "" {
		l.addSkills(own, filepath.Join(options.ConfigDir, "skills"))
		l.addCommands(own, filepath.Join(options.ConfigDir, "commands"))
	}
	l.addSkills(own, options.Workspace.Resolve("~/.agents/skills").Given)
	slices.SortFunc(l.skills, func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })

	commands, renamed := l.commands.Yield(func(name string) bool {
		_, isSkill := findSkill(l.skills, name)
		return isSkill
	})

	found := Knowledge{Skills: l.skills, Commands: commands, Notices: append(l.notices, renamed...), Nested: nested}
	if len(l.files) > 0 {
		found.Prompt = "\n\nFollow these instructions from the user and the project. Where they differ, the later one wins."
	}
	for _, file := range l.files {
		found.Files = append(found.Files, file.Name)
		found.Prompt += "\n\n" + file.String()
	}
	found.Prompt += listSkills(l.skills)
	return found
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

// loader collects files, skills and commands, each once.
type loader struct {
	files    []File
	skills   []Skill
	commands Commands
	notices  []string

	seen                         map[string]bool        // the real paths taken so far, since links often give a file two names
	skip                         func(name string) bool // if set, true for a file that the model has already
	importedBytes, importedFiles int
	commandFiles                 int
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
	l.notices = append(l.notices, fmt.Sprintf(format, args...))
}

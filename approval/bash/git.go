package bash

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/approval/argv"
	"rein/approval/program"
	"rein/internal/repo"
	"rein/internal/secret"
	"rein/tools"
)

const (
	gitPatience = 5 * time.Second
	gitWork     = 100 // what a question to git counts against maxWork

	// gitProgramKeys are the settings that make a reading subcommand start a program.
	gitProgramKeys = `^(diff\.external|diff\..*\.(command|textconv)|filter\..*\.(clean|process)|gpg\.(.*\.)?program|remote\..*\.uploadpack)$`
)

// gitReads checks a reading call of git against its repository. The secrets that git stores need no check:
// their values are masked in whatever it prints.
func (i inspector) gitReads(g *program.Git) (concern program.Concern) {
	if i.folderUnknown() {
		return program.NotKnown
	}
	for _, dir := range i.resolve(".") {
		root := repo.Root(dir.Real)
		for _, name := range g.Stored { // most forms go from the repository's root, and some from the folder
			i.reads(Reads, argv.Word{Text: name})
			i.access(MayRead, argv.Word{Text: filepath.ToSlash(cmp.Or(root, dir.Real)) + "/" + name})
		}
		if g.Settings && slices.ContainsFunc(i.gitSettingsFiles(root), secret.IsMaskedFile) {
			i.found.maskedReads++
		}
		if key := i.gitProgram(dir.Real); key != "" {
			return program.Concern("the repository's git config names a program in " + argv.Brief(key))
		}
		if g.Prints && i.AnyRuled && i.limit.spend(gitWork) {
			isRevision := func(w argv.Word) bool { return w.Text != "HEAD" && !i.namesFile(w) }
			onlyPresent := g.Compares && g.Stored == nil && !slices.ContainsFunc(g.Operands, isRevision)
			if name, err := i.RuledInGit(i.limit.ctx, root, !onlyPresent); err != nil {
				i.found.Unnamed(tools.Read)
			} else if name != "" {
				i.found.Encounter(name)
			}
		}
		beyond := func(p tools.Path) bool { return exists(p) && (root == "" || repo.Root(p.Real) != root) }
		if g.Compares && g.Prints && slices.ContainsFunc(g.Operands, func(w argv.Word) bool { return slices.ContainsFunc(i.paths(w), beyond) }) {
			for _, operand := range g.Operands { // it is then a plain diff -r
				concern = cmp.Or(concern, i.sweep(operand, &program.Sweep{Content: true}))
			}
		}
	}
	return concern
}

func (i inspector) gitSettingsFiles(root string) []string {
	home := i.Workspace.Home
	return []string{filepath.Join(repo.CommonDir(root), "config"), filepath.Join(home, ".gitconfig"), filepath.Join(home, ".config/git/config")}
}

// gitDiscards reports the files whose changes git throws away, as with reset --hard.
func (i inspector) gitDiscards(g *program.Git) {
	dirs := i.resolve(".")
	if i.folderUnknown() {
		dirs = append(dirs, i.Workspace.Resolve("."))
	}
	many := func(w argv.Word) bool { return w.Varies() || strings.ContainsAny(w.Text, ":*") || i.namesFolder(w) }
	for _, dir := range dirs {
		root, query := repo.Root(dir.Real), "diff-files --name-only --no-relative"
		switch {
		case root == "":
			continue
		case !i.inWorkspace(tools.Path{Real: root}) && (g.Operands == nil || slices.ContainsFunc(g.Operands, many)):
			i.found.Deletion(i.call, g.Discards, []string{root})
			continue
		case g.Untracked:
			query = "ls-files --full-name --others --exclude-standard"
		case i.gitProgram(dir.Real) != "": // to tell which files changed, git would run it
			query = "ls-files --full-name"
		}
		args := append(strings.Fields(query), "-z", "--")
		if !argv.AnyUnsure(g.Operands) {
			args = append(args, argv.Values(g.Operands)...)
		}
		names := i.askGit(dir.Real, args...)
		for n, name := range names {
			names[n] = filepath.Join(root, name)
		}
		i.found.Deletion(i.call, g.Discards, names)
	}
}

// gitProgram returns one of gitProgramKeys that the repository itself sets, or "".
func (i inspector) gitProgram(dir string) string {
	if key, asked := i.gitPrograms[dir]; asked {
		return key
	}
	i.gitPrograms[dir] = ""
	settings := i.askGit(dir, "config", "-z", "--show-scope", "--get-regexp", gitProgramKeys)
	for entry := range slices.Chunk(settings, 2) { // a scope, and a key with its value
		key, value, _ := strings.Cut(entry[len(entry)-1], "\n")
		if isLFS := value == "git-lfs clean -- %f" || value == "git-lfs filter-process"; argv.In(entry[0], "local worktree") && !isLFS {
			i.gitPrograms[dir] = key
		}
	}
	return i.gitPrograms[dir]
}

// askGit waits for an answer for as long as the user can be kept waiting. Where git fails, the answer is empty.
func (i inspector) askGit(dir string, args ...string) []string {
	if !i.limit.spend(gitWork) {
		return nil
	}
	ctx, cancel := context.WithTimeout(i.limit.ctx, gitPatience)
	defer cancel()
	answer, _ := repo.Query(ctx, dir, args...)
	if ctx.Err() != nil {
		i.found.uncertain("git took too long to say what it holds")
	}
	return answer
}

package bash

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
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
	if i.vague(argv.Word{}) {
		return program.NotKnown
	}
	for _, dir := range i.resolve(".") {
		root := repo.Root(dir.Real)
		for _, name := range g.Stored { // most forms go from the repository's root, and some from the folder
			i.reads(Reads, argv.Word{Text: name})
			i.found.report(i.access(MayRead, argv.Word{Text: filepath.ToSlash(cmp.Or(root, dir.Real)) + "/" + name}))
		}
		if g.Settings && slices.ContainsFunc(i.gitSettingsFiles(root), secret.IsMaskedFile) {
			i.found.masked++
		}
		if key := i.gitProgram(dir.Real); key != "" {
			return program.Concern("the repository's git config names a program in " + argv.Brief(key))
		}
		if g.Prints && i.AnyRuled && root != "" {
			i.gitStoresRuled(root, g)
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

// History remembers a Ruled file that a repository once held, since finding one takes a walk through all commits.
type History struct{ last atomic.Pointer[historyAnswer] }

type historyAnswer struct {
	key  string // the repository, and the commits that its refs named
	fact Fact   // nil if there is no such file
}

// StoresRuled reports whether the workspace's repository tracks a Ruled file, or once did, or cannot say.
func StoresRuled(ctx context.Context, options Options) (stores bool) {
	if root := repo.Root(options.Workspace.Root); options.AnyRuled && root != "" {
		newInterpreter(ctx, options, func(Fact) { stores = true }).inspector().gitStoresRuled(root, &program.Git{})
	}
	return stores
}

// gitStoresRuled reports a Ruled file that git tracks, or once did. Its content is not masked.
func (i inspector) gitStoresRuled(root string, g *program.Git) {
	fact := cmp.Or(i.findRuled(root, "ls-files -z"), i.findRuled(root, "ls-tree -rz --name-only HEAD"))
	isRevision := func(w argv.Word) bool { return w.Text != "HEAD" && !i.namesFile(w) }
	if onlyPresent := g.Compares && g.Stored == nil && !slices.ContainsFunc(g.Operands, isRevision); fact == nil && !onlyPresent {
		tips, _ := i.askGit(root, "rev-list", "--no-walk", "--all", "--reflog")
		answer := i.History.last.Load()
		if key := root + strings.Join(tips, ""); answer == nil || answer.key != key {
			answer = &historyAnswer{key, i.findRuled(root, "log -z --all --reflog --no-show-signature --format= --name-only --root --no-renames")}
		}
		if fact = answer.fact; i.limit.spend(0) { // an interrupted walk is no answer
			i.History.last.Store(answer)
		}
	}
	if fact != nil {
		i.found.report(fact)
	}
}

// findRuled looks through the names that git prints. It returns nil if it is sure that none is Ruled.
func (i inspector) findRuled(root, query string) Fact {
	names, inTime := i.askGit(root, strings.Fields(query)...)
	for _, name := range names {
		if path := filepath.Join(root, name); i.Protection(path) == Ruled {
			return Encounter{path}
		}
	}
	if !inTime {
		return UnseenUse{tools.Read}
	}
	return nil
}

// gitDiscards reports the files whose changes git throws away, as with reset --hard.
func (i inspector) gitDiscards(g *program.Git) {
	dirs := i.resolve(".")
	if i.vague(argv.Word{}) {
		dirs = append(dirs, i.Workspace.Resolve("."))
	}
	many := func(w argv.Word) bool { return w.Varies() || strings.ContainsAny(w.Text, ":*") || i.namesFolder(w) }
	for _, dir := range dirs {
		root, deletion := repo.Root(dir.Real), Deletion{By: i.call, Words: g.Discards}
		query := "diff-files --name-only --no-relative"
		switch {
		case root == "":
			continue
		case !i.inWorkspace(tools.Path{Real: root}) && (g.Operands == nil || slices.ContainsFunc(g.Operands, many)):
			deletion.Paths = []string{root}
		case g.Untracked:
			query = "ls-files --full-name --others --exclude-standard"
		case i.gitProgram(dir.Real) != "": // to tell which files changed, git would run it
			query = "ls-files --full-name"
		}
		args := append(strings.Fields(query), "-z", "--")
		if !argv.AnyUnsure(g.Operands) {
			args = append(args, argv.Values(g.Operands)...)
		}
		if deletion.Paths == nil {
			names, _ := i.askGit(dir.Real, args...)
			for _, name := range names {
				deletion.Paths = append(deletion.Paths, filepath.Join(root, name))
			}
		}
		i.found.report(deletion)
	}
}

// gitProgram returns one of gitProgramKeys that the repository itself sets, or "".
func (i inspector) gitProgram(dir string) string {
	if key, asked := i.gitPrograms[dir]; asked {
		return key
	}
	i.gitPrograms[dir] = ""
	settings, _ := i.askGit(dir, "config", "-z", "--show-scope", "--get-regexp", gitProgramKeys)
	for entry := range slices.Chunk(settings, 2) { // a scope, and a key with its value
		key, value, _ := strings.Cut(entry[len(entry)-1], "\n")
		if isLFS := value == "git-lfs clean -- %f" || value == "git-lfs filter-process"; argv.In(entry[0], "local worktree") && !isLFS {
			i.gitPrograms[dir] = key
		}
	}
	return i.gitPrograms[dir]
}

// askGit waits for an answer for as long as the user can be kept waiting. Where git fails, the answer is empty.
func (i inspector) askGit(dir string, args ...string) (answer []string, inTime bool) {
	if !i.limit.spend(gitWork) {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(i.limit.ctx, gitPatience)
	defer cancel()
	answer, _ = repo.Query(ctx, dir, args...)
	if ctx.Err() != nil {
		i.found.uncertain("git took too long to say what it holds")
	}
	return answer, ctx.Err() == nil
}

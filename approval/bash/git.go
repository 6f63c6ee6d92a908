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
	"rein/tools"
)

const (
	gitPatience = 5 * time.Second
	gitWork     = 100 // what a question to git counts against maxWork

	// gitProgramKeys are the settings that make a reading subcommand start a program.
	gitProgramKeys = `^(diff\.external|diff\..*\.(command|textconv)|filter\..*\.(clean|process)|gpg\.(.*\.)?program|remote\..*\.uploadpack)$`
)

// git reports the files that git reads and the code that it runs. It returns why the call is not read-only, or "".
func (r *reader) git(args []argv.Word) (why string) {
	g := program.ParseGit(args)
	if g.DefinesAlias {
		r.conceals("a git alias can run anything")
	}
	if g.Subcommand == "" && g.Args == nil {
		return g.Why
	}
	why = g.Why
	r.shell.subshell(func() {
		for _, folder := range g.Folders {
			r.enter(folder, true)
		}
		for _, code := range g.Code {
			r.newShell(code.Text, nil)
		}
		if why == "" {
			why = r.gitReads(g)
		} else if len(g.Folders) > 0 { // the caller tries them only from the shell's own folder
			for _, arg := range g.Args {
				r.mayRead(arg, false)
			}
		}
	})
	return why
}

func (r *reader) gitReads(g program.Git) (why string) {
	for _, name := range g.Stored {
		r.readsStored(name)
	}
	use := Lists
	if g.PrintsOperands {
		use = Reads
	}
	var pathspecs []string
	for _, operand := range g.Operands {
		r.reads(use, operand)
		if r.namesFile(operand) || strings.Contains(operand.Text, "*") {
			pathspecs = append(pathspecs, operand.Values()...)
		}
	}
	for _, dir := range r.shell.folders {
		if dir == argv.Unknown {
			return program.NotKnown
		}
		if _, asked := r.gitPrograms[dir]; !asked {
			r.gitPrograms[dir] = r.gitProgram(dir)
		}
		if key := r.gitPrograms[dir]; key != "" {
			return "the repository's git config names a program in " + argv.Brief(key)
		}
		why = cmp.Or(why, r.gitHides(dir, g.Probes), r.gitPrints(dir, pathspecs, g))
	}
	return why
}

// readsStored reports a path as git stores it. Most forms of that go from the repository's root, and some from the folder.
func (r *reader) readsStored(name string) {
	r.reads(Reads, argv.Word{Text: name})
	for _, dir := range r.resolve(".") {
		if root := repo.Root(dir.Real); root != "" && root != dir.Real {
			r.report(r.access(MayRead, argv.Word{Text: filepath.ToSlash(root) + "/" + name}))
		}
	}
}

// gitHides returns why it cannot be told which files git would print, or "".
func (r *reader) gitHides(dir string, probes []string) (why string) {
	if len(probes) == 0 {
		return ""
	}
	types, _ := r.askGit(func(ctx context.Context) ([]string, error) { return repo.ObjectTypes(ctx, dir, probes) })
	if !slices.Contains(types, "blob") && !slices.Contains(types, "tree") {
		return ""
	}
	r.report(Gap{tools.Read})
	return "it could print a secret, since it names a stored file or folder and not a commit"
}

// gitPrints returns why git could print a secret, or "". Unless the queries settle it, any tracked file counts too.
func (r *reader) gitPrints(dir string, pathspecs []string, g program.Git) (why string) {
	settled := g.QueryIsExact && r.why == "" // after a change, the answer may be out of date
	for _, query := range g.Queries {
		printed, err := r.queryGit(dir, query...)
		settled = settled && err == nil
		for _, name := range printed {
			if lead := strings.LastIndexByte(name, ':'); lead >= 0 { // git grep puts the revision first
				printed = append(printed, name[lead+1:])
			}
		}
		why = cmp.Or(why, r.printsFiles(cmp.Or(repo.Root(dir), dir), printed))
	}
	if settled || !g.PrintsAll {
		return why
	}
	scope := pathspecs
	if len(scope) == 0 {
		scope = []string{":/"}
	}
	tracked, err := r.queryGit(dir, append([]string{"ls-files", "-z", "--"}, scope...)...)
	if err != nil { // outside a repository, git diff compares folders
		for _, pathspec := range pathspecs {
			why = cmp.Or(why, r.descend(argv.Word{Text: pathspec}, &program.Sweep{Content: true}))
		}
	}
	return cmp.Or(why, r.printsFiles(dir, tracked))
}

func (r *reader) printsFiles(dir string, names []string) (why string) {
	for _, name := range names {
		why = cmp.Or(why, r.comesUpon(filepath.Join(dir, name), true))
	}
	return why
}

// gitProgram returns one of gitProgramKeys that the repository itself sets, or "".
func (r *reader) gitProgram(dir string) string {
	found, _ := r.queryGit(dir, "config", "-z", "--show-scope", "--get-regexp", gitProgramKeys)
	for ; len(found) > 1; found = found[2:] {
		scope := found[0]
		key, value, _ := strings.Cut(found[1], "\n")
		isLFS := value == "git-lfs clean -- %f" || value == "git-lfs filter-process"
		if argv.In(scope, "local worktree") && !isLFS {
			return key
		}
	}
	return ""
}

func (r *reader) queryGit(dir string, args ...string) ([]string, error) {
	return r.askGit(func(ctx context.Context) ([]string, error) { return repo.Query(ctx, dir, args...) })
}

// askGit waits for an answer for as long as the user can be kept waiting.
func (r *reader) askGit(question func(context.Context) ([]string, error)) ([]string, error) {
	if !r.spend(gitWork) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(r.ctx, gitPatience)
	defer cancel()
	answer, err := question(ctx)
	if ctx.Err() != nil {
		r.report(Gap{tools.Read})
		r.uncertain("git took too long to say what it would read")
	}
	return answer, err
}

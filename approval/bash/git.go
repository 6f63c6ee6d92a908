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
	notAFile := func(w argv.Word) bool { return !r.namesFile(w) || r.namesFolder(w) }
	if !g.QueryIsExact && len(g.Operands) > 0 && !slices.ContainsFunc(g.Operands, notAFile) {
		g.Query = nil // it prints just these files, and going through their history can be slow
	}
	for _, dir := range r.shell.folders {
		if dir == argv.Unknown {
			return program.NotKnown
		}
		if _, asked := r.gitPrograms[dir]; !asked && r.spend(gitWork) {
			r.gitPrograms[dir] = r.gitProgram(dir)
		}
		if key := r.gitPrograms[dir]; key != "" {
			return "the repository's git config names a program in " + argv.Brief(key)
		}
		if g.PrintsAll && r.spend(gitWork) {
			why = cmp.Or(why, r.gitPrints(dir, pathspecs, g))
		}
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

// gitPrints returns why git could print a secret, or "". Unless the query settles it, any tracked file counts too.
func (r *reader) gitPrints(dir string, pathspecs []string, g program.Git) (why string) {
	scope := pathspecs
	if len(scope) == 0 {
		scope = []string{":/"}
	}
	tracked, err := r.askGit(dir, append([]string{"ls-files", "-z", "--"}, scope...)...)
	if err != nil { // outside a repository, git diff compares folders
		for _, pathspec := range pathspecs {
			why = cmp.Or(why, r.descend(argv.Word{Text: pathspec}, &program.Sweep{Content: true}))
		}
	} else if query := g.Query; query != nil {
		printed, err := r.askGit(dir, query...)
		// A file's content can be asked for by its hash: the log is then empty, and a diff gives the hash for a name.
		byHash := len(printed) == 0 && query[0] == "log" ||
			slices.ContainsFunc(printed, func(name string) bool { return slices.Contains(query, name) })
		if g.QueryIsExact && err == nil && !byHash && r.why == "" { // after a change, the answer may be out of date
			tracked = nil
		}
		for _, name := range printed {
			if header := strings.LastIndexByte(name, '\n'); header >= 0 { // git show puts a tag's own text before a name
				printed = append(printed, name[header+1:])
			}
		}
		why = r.printsFiles(cmp.Or(repo.Root(dir), dir), printed)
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
	found, _ := r.askGit(dir, "config", "-z", "--show-scope", "--get-regexp", gitProgramKeys)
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

// askGit runs a query, for as long as the user can be kept waiting.
func (r *reader) askGit(dir string, args ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(r.ctx, gitPatience)
	defer cancel()
	answer, err := repo.Query(ctx, dir, args...)
	if ctx.Err() != nil {
		r.uncertain("git took too long to say what it would read")
	}
	return answer, err
}

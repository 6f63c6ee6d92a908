package approval

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/internal/repo"
)

const (
	gitGlobals = "PC:c: no-pager no-optional-locks version git-dir: work-tree: namespace: config-env:"
	gitDiffs   = "stat shortstat numstat dirstat summary compact-summary name-only name-status raw patch no-patch unified color no-color word-diff color-words cached staged check " +
		"diff-filter find-renames no-renames ignore-all-space ignore-space-change ignore-blank-lines minimal patience histogram no-ext-diff no-textconv " +
		"exit-code quiet relative merge-base function-context no-prefix"
	gitLogs = "#puswbzMRUWiEFgn:S:G:L: " + gitDiffs + " oneline graph decorate no-decorate all branches tags remotes format pretty abbrev-commit abbrev date author: committer: grep: " +
		"since: until: after: before: max-count: skip: reverse follow merges no-merges first-parent left-right cherry-pick topo-order date-order count parents regexp-ignore-case"
	gitRefs = " list all remotes verbose show-current contains no-contains merged no-merged points-at sort: format: color no-color count:"
)

// gitReaders are git's subcommands that only read, with the options that keep them so.
var gitReaders = map[string]string{
	"status": "sbuznoal short branch porcelain long untracked-files ignored show-stash",
	"diff":   "#puswbzMRUWS:G: " + gitDiffs,
	"log":    gitLogs, "show": gitLogs, "rev-list": gitLogs, "reflog": gitLogs, "stash list": gitLogs, "stash show": gitLogs,
	"shortlog":     "#sne summary numbered email all no-merges since: until:",
	"blame":        "wsltefpMCL: porcelain line-porcelain date",
	"grep":         "#nilLcwvEFPIhHoqe:A:B:C: line-number ignore-case count files-with-matches name-only word-regexp extended-regexp fixed-strings cached heading break color",
	"ls-files":     "cdmoistuz cached deleted modified others ignored stage unmerged exclude-standard full-name error-unmatch directory eol",
	"ls-tree":      "rdtlz name-only long full-tree full-name",
	"rev-parse":    "q show-toplevel show-prefix show-cdup git-dir git-common-dir is-inside-work-tree abbrev-ref symbolic-full-name short verify quiet",
	"describe":     " tags always long all abbrev exact-match contains match:",
	"merge-base":   "a all is-ancestor fork-point",
	"check-ignore": "vqn verbose",
	"show-ref":     " heads tags verify",
	"for-each-ref": gitRefs,
	"branch":       "arvl" + gitRefs,
	"tag":          "ln#" + gitRefs,
	"remote":       "v verbose", "remote get-url": " push all",
	"worktree list": " porcelain",
	"config":        " get get-all local global",
	"version":       "",
}

// git judges the files that git reads. It returns why the call is not read-only, or "".
func (j *judge) git(args []word) (why string) {
	global := parseOptions(args, gitGlobals, true)
	if slices.ContainsFunc(global.values("c config-env"), func(w word) bool { return strings.HasPrefix(strings.ToLower(w.text), "alias.") }) {
		j.conceals("a git alias can run anything")
	}
	if len(global.operands) == 0 {
		if len(args) == 1 && args[0].text == "--version" {
			return ""
		}
		return strayOption("git", joinWords(args))
	}
	name, rest := global.operands[0].text, global.operands[1:]
	if len(rest) > 0 && gitReaders[name+" "+rest[0].text] != "" {
		name, rest = name+" "+rest[0].text, rest[1:]
	}
	table, known := gitReaders[name]
	c := parseOptions(rest, table, false)
	switch {
	case !known:
		why = "git " + brief(name) + " is not a known read-only command"
	case global.stray != "" || global.has("c config-env git-dir work-tree namespace"):
		why = strayOption("git", cmp.Or(global.stray, args[0].text))
	case c.stray != "":
		why = strayOption("git "+name, c.stray)
	case slices.ContainsFunc(args, word.isUnsure):
		why = notKnown
	case gitOperandsWrite(name, c):
		why = strayOption("git "+name, joinWords(rest))
	}
	j.subshell(func() {
		for _, folder := range global.values("C") {
			j.enter(folder, true)
		}
		for _, code := range gitCode(name, rest) {
			j.newShell(code.text, nil)
		}
		if why == "" {
			why = j.gitReads(name, rest, c)
		} else if global.has("C") {
			for _, arg := range rest {
				j.guess(arg, false)
			}
		}
	})
	return why
}

// gitOperandsWrite reports whether a subcommand that can both list and change is told to change.
func gitOperandsWrite(name string, c call) bool {
	switch name {
	case "branch", "tag":
		return len(c.operands) > 0 && !c.has("l list contains no-contains merged no-merged points-at")
	case "remote":
		return len(c.operands) > 0
	case "reflog":
		return len(c.operands) > 0 && c.operands[0].text != "show"
	case "config":
		oneKey := len(c.operands) == 1 && strings.Contains(c.operands[0].text, ".") && c.operands[0].pattern == ""
		return !oneKey && !c.has("get get-all")
	}
	return false
}

// gitCode returns the commands that a subcommand is told to run.
func gitCode(name string, args []word) []word {
	if name == "rebase" {
		return parseOptions(args, "x: exec:", false).values("x exec")
	}
	if words := parseOptions(args, "", true).operands; len(words) > 1 && listed(name+":"+words[0].text, "submodule:foreach bisect:run") {
		return []word{{text: joinWords(parseOptions(words[1:], "", true).operands)}}
	}
	return nil
}

func (j *judge) gitReads(name string, args []word, c call) (why string) {
	operands := c.operands
	if name != "blame" {
		for _, lines := range c.values("L") { // RANGE:path, whose range may hold anything
			j.reads(word{text: lines.text[strings.LastIndex(lines.text, ":")+1:]}, content)
		}
	}
	if name == "grep" && !c.has("e") && len(operands) > 0 && operands[0].matches == nil {
		operands = operands[1:]
	}
	patches := listed(name, "diff show") && !c.has("s no-patch quiet stat shortstat numstat name-only name-status") ||
		c.has("p u U W patch unified word-diff color-words function-context check") && strings.Contains(gitReaders[name], gitDiffs)
	prints := patches || name == "grep"
	var pathspecs []string
	for _, operand := range operands {
		if name == "config" {
			break
		}
		if _, blob, ok := strings.Cut(operand.text, ":"); ok && name != "grep" { // HEAD:path
			operand = word{text: strings.TrimLeft(blob[strings.LastIndex(blob, ":")+1:], "/")}
			prints = prints && (len(operands) > 1 || name != "show")
			j.reads(operand, content)
			continue
		}
		if prints || name == "blame" {
			j.reads(operand, content)
		} else {
			j.reads(operand, listing)
		}
		if slices.ContainsFunc(j.paths(operand), exists) || strings.Contains(operand.text, "*") {
			pathspecs = append(pathspecs, operand.values()...)
		}
	}
	for _, dir := range j.folders {
		if dir == unknown {
			return notKnown
		}
		if _, asked := j.gitPrograms[dir]; !asked && j.spend(100) {
			j.gitPrograms[dir] = j.gitProgram(dir)
		}
		if key := j.gitPrograms[dir]; key != "" {
			return "the repository's git config names a program in " + brief(key)
		}
		if prints && j.spend(100) {
			why = cmp.Or(why, j.tracked(dir, pathspecs, patchQuery(name, args)))
		}
	}
	return why
}

// patchQuery returns the arguments with which git names the files that a plain diff or show would print, or nil.
func patchQuery(name string, args []word) []string {
	const layouts = "-p -u -w -b --patch --unified --stat --color --no-color --no-ext-diff --word-diff --check --format --pretty --oneline"
	query := map[string][]string{"diff": {"diff"}, "show": {"log", "--no-walk", "--root", "--cc", "--format=", "--no-show-signature"}}[name]
	if query == nil || name == "show" && len(parseOptions(args, "", false).operands) > 1 {
		return nil
	}
	query = append(query, "--name-only", "-z", "--no-renames", "--no-relative", "--no-ext-diff", "--ignore-submodules=all")
	for _, arg := range args {
		option, _, _ := strings.Cut(arg.text, "=")
		switch {
		case slices.Contains(query, "--"), listed(arg.text, "-- --cached --staged --merge-base"), !arg.isOption() && !strings.Contains(arg.text, ":"):
			query = append(query, arg.values()...)
		case strings.TrimRight(option, "0123456789") != "-U" && !listed(option, layouts):
			return nil
		}
	}
	return query
}

// tracked returns why git could print a secret, or "". Without an answer to query, any tracked file counts.
func (j *judge) tracked(dir string, pathspecs, query []string) (why string) {
	whole := []string{":/"}
	if len(pathspecs) > 0 {
		whole = pathspecs
	}
	files, err := j.askGit(dir, append([]string{"ls-files", "-z", "--"}, whole...)...)
	if err != nil { // outside a repository, git diff compares folders
		for _, pathspec := range pathspecs {
			why = cmp.Or(why, j.descends(word{text: pathspec}, sweep{content: true}))
		}
	} else if query != nil {
		printed, err := j.askGit(dir, query...)
		// A file's content can be asked for by its hash: the log is then empty, and a diff gives the hash for a name.
		byHash := len(printed) == 0 && query[0] == "log" || slices.ContainsFunc(printed, func(name string) bool { return slices.Contains(query, name) })
		if err == nil && !byHash && j.change == "" {
			files = nil
		}
		top := cmp.Or(repo.Root(dir), dir)
		for _, file := range printed {
			why = cmp.Or(why, j.reaches(filepath.Join(top, file), true))
		}
	}
	for _, file := range files {
		why = cmp.Or(why, j.reaches(filepath.Join(dir, file), true))
	}
	return why
}

// gitProgram returns a setting of the repository's own that makes a reading subcommand start a program, or "".
func (j *judge) gitProgram(dir string) string {
	const keys = `^(diff\.external|diff\..*\.(command|textconv)|filter\..*\.(clean|process)|gpg\.(.*\.)?program|remote\..*\.uploadpack)$`
	found, _ := j.askGit(dir, "config", "-z", "--show-scope", "--get-regexp", keys)
	for ; len(found) > 1; found = found[2:] {
		key, value, _ := strings.Cut(found[1], "\n")
		if isLFS := value == "git-lfs clean -- %f" || value == "git-lfs filter-process"; listed(found[0], "local worktree") && !isLFS {
			return key
		}
	}
	return ""
}

// askGit runs a query of rein's own, which starts no other program, and splits the answer at each NUL.
func (j *judge) askGit(dir string, args ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(j.ctx, 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "-c", "diff.autoRefreshIndex=false"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_NO_LAZY_FETCH=1")
	out, err := cmd.Output()
	if ctx.Err() != nil {
		j.uncertain("git took too long to say what it would read")
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

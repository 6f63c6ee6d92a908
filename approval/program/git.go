package program

import (
	"cmp"
	"slices"
	"strings"

	"rein/approval/argv"
)

const (
	gitGlobals = "PC:c: no-pager no-optional-locks version git-dir: work-tree: namespace: config-env:"
	gitDiffs   = "stat shortstat numstat dirstat summary compact-summary name-only name-status raw patch no-patch unified color " +
		"no-color word-diff color-words cached staged check diff-filter find-renames no-renames ignore-all-space ignore-space-change " +
		"ignore-blank-lines minimal patience histogram no-ext-diff no-textconv exit-code quiet relative merge-base function-context no-prefix"
	gitLogs = "#puswbzMRUWiEFgn:S:G:L: " + gitDiffs + " oneline graph decorate no-decorate all branches tags remotes format pretty " +
		"abbrev-commit abbrev date author: committer: grep: since: until: after: before: max-count: skip: reverse follow merges " +
		"no-merges first-parent left-right cherry-pick topo-order date-order count parents regexp-ignore-case"
	gitRefs = " list all remotes verbose show-current contains no-contains merged no-merged points-at sort: format: color no-color count:"
)

// gitPrints says when a subcommand prints the content of files.
type gitPrints int

const (
	printsNames       gitPrints = iota // never
	printsOperands                     // of just the files that it is given
	printsMatches                      // always, of all files unless it is given some
	printsPatch                        // likewise, unless an option asks for a summary
	printsPatchIfTold                  // likewise, if an option asks for a patch
)

// gitReader describes a subcommand that can be read-only.
type gitReader struct {
	options argv.Spec // those that keep it read-only
	prints  gitPrints
	safe    func(argv.Parsed) bool // if not all operands keep it read-only: do these?
}

var gitReaders = map[string]gitReader{
	"diff":        {prints: printsPatch, options: "#puswbzMRUWS:G: " + gitDiffs},
	"show":        {prints: printsPatch, options: gitLogs},
	"log":         {prints: printsPatchIfTold, options: gitLogs},
	"rev-list":    {prints: printsPatchIfTold, options: gitLogs},
	"reflog":      {prints: printsPatchIfTold, options: gitLogs, safe: hasNoOperand},
	"reflog show": {prints: printsPatchIfTold, options: gitLogs},
	"stash list":  {prints: printsPatchIfTold, options: gitLogs, safe: hidesNoOption},
	"stash show":  {prints: printsPatch, options: gitLogs, safe: hidesNoOption}, // a setting can make a patch its default
	"blame":       {prints: printsOperands, options: "wsltefpMCL: porcelain line-porcelain date"},
	"grep": {prints: printsMatches, options: "#nilLcwvEFPIhHoqe:A:B:C: line-number ignore-case count files-with-matches name-only " +
		"word-regexp extended-regexp fixed-strings cached heading break color"},

	"status":   {options: "sbuznoal short branch porcelain long untracked-files ignored show-stash"},
	"shortlog": {options: "#sne summary numbered email all no-merges since: until:"},
	"ls-files": {options: "cdmoistuz cached deleted modified others ignored stage unmerged exclude-standard full-name " +
		"error-unmatch directory eol"},
	"rev-parse": {options: "q show-toplevel show-prefix show-cdup git-dir git-common-dir is-inside-work-tree abbrev-ref " +
		"symbolic-full-name short verify quiet"},
	"cat-file":       {options: "ptse", safe: namesWhatItPrints},
	"ls-tree":        {options: "rdtlz name-only long full-tree full-name"},
	"describe":       {options: " tags always long all abbrev exact-match contains match:"},
	"merge-base":     {options: "a all is-ancestor fork-point"},
	"check-ignore":   {options: "vqn verbose"},
	"show-ref":       {options: " heads tags verify"},
	"for-each-ref":   {options: gitRefs},
	"branch":         {options: "arvl" + gitRefs, safe: listsRefs},
	"tag":            {options: "ln#" + gitRefs, safe: listsRefs},
	"remote":         {options: "v verbose", safe: hasNoOperand},
	"remote get-url": {options: " push all"},
	"worktree list":  {options: " porcelain"},
	"config":         {options: " get get-all local global", safe: getsSetting},
	"version":        {},
}

func hasNoOperand(p argv.Parsed) bool { return len(p.Operands) == 0 }

// hidesNoOption is for stash, which takes even a word after "--" for an option.
func hidesNoOption(p argv.Parsed) bool { return !slices.ContainsFunc(p.Operands, argv.Word.IsOption) }

func listsRefs(p argv.Parsed) bool {
	return hasNoOperand(p) || p.Has("l list contains no-contains merged no-merged points-at")
}

// namesWhatItPrints is false for a bare hash or tag, which could stand for any file.
func namesWhatItPrints(p argv.Parsed) bool {
	if len(p.Operands) != 1 || p.Operands[0].Pattern != "" {
		return false
	}
	return !p.Has("p") || strings.Contains(p.Operands[0].Text, ":")
}

func getsSetting(p argv.Parsed) bool {
	oneKey := len(p.Operands) == 1 && strings.Contains(p.Operands[0].Text, ".") && p.Operands[0].Pattern == ""
	return oneKey || p.Has("get get-all")
}

// Git is a call of git.
type Git struct {
	Why          string
	Subcommand   string
	Args         []argv.Word // after the subcommand
	Folders      []argv.Word // of -C
	Code         []argv.Word // shell code that it is told to run
	DefinesAlias bool
	GitOutput    // set only for a call that is read-only
}

// ParseGit describes a call of git.
func ParseGit(args []argv.Word) Git {
	global := argv.ParseLeading(args, gitGlobals)
	g := Git{DefinesAlias: slices.ContainsFunc(global.Values("c config-env"), func(w argv.Word) bool {
		return strings.HasPrefix(strings.ToLower(w.Text), "alias.")
	})}
	if len(global.Operands) == 0 {
		if len(args) != 1 || args[0].Text != "--version" {
			g.Why = unlistedUse("git", argv.Join(args))
		}
		return g
	}
	g.Subcommand, g.Args, g.Folders = global.Operands[0].Text, global.Operands[1:], global.Values("C")
	if len(g.Args) > 0 {
		if twoWords := g.Subcommand + " " + g.Args[0].Text; gitReaders[twoWords].options != "" {
			g.Subcommand, g.Args = twoWords, g.Args[1:]
		}
	}
	g.Code = gitCode(g.Subcommand, g.Args)
	row, known := gitReaders[g.Subcommand]
	parsed := argv.Parse(g.Args, row.options)
	switch {
	case !known:
		g.Why = "git " + Unlisted(g.Subcommand)
	case global.Stray != "" || global.Has("c config-env git-dir work-tree namespace"):
		g.Why = unlistedUse("git", cmp.Or(global.Stray, args[0].Text))
	case parsed.Stray != "":
		g.Why = unlistedUse("git "+g.Subcommand, parsed.Stray)
	case argv.AnyUnsure(args):
		g.Why = NotKnown
	case row.safe != nil && !row.safe(parsed), row.options == gitLogs && spoilerIsValue(parsed):
		g.Why = unlistedUse("git "+g.Subcommand, argv.Join(g.Args))
	case g.Subcommand != "config": // whose operands are keys
		g.findOutput(row.prints, parsed)
	}
	return g
}

// gitCode returns the commands that a subcommand is told to run.
func gitCode(subcommand string, args []argv.Word) []argv.Word {
	if subcommand == "rebase" {
		return argv.Parse(args, "x: exec:").Values("x exec")
	}
	words := argv.ParseLeading(args, "").Operands
	if len(words) > 1 && argv.In(subcommand+":"+words[0].Text, "submodule:foreach bisect:run") {
		return []argv.Word{{Text: argv.Join(argv.ParseLeading(words[1:], "").Operands)}}
	}
	return nil
}

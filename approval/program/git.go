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
	printsNames         gitPrints = iota // never
	printsOperands                       // of just the files that it is given
	printsMatches                        // always, of all files unless it is given some
	printsPatch                          // likewise, unless an option asks for a summary
	printsPatchIfTold                    // likewise, if an option asks for a patch
	printsPatchIfOption                  // like printsPatch, if it has any option at all
)

// gitReader describes a subcommand that can be read-only.
type gitReader struct {
	options argv.Spec // those that keep it read-only
	prints  gitPrints
	safe    func(argv.Parsed) bool // if not all operands keep it read-only: do these?
}

var gitReaders = map[string]gitReader{
	"diff":       {prints: printsPatch, options: "#puswbzMRUWS:G: " + gitDiffs},
	"show":       {prints: printsPatch, options: gitLogs},
	"log":        {prints: printsPatchIfTold, options: gitLogs},
	"rev-list":   {prints: printsPatchIfTold, options: gitLogs},
	"reflog":     {prints: printsPatchIfTold, options: gitLogs, safe: showsReflog},
	"stash list": {prints: printsPatchIfTold, options: gitLogs, safe: hidesNoOption},
	"stash show": {prints: printsPatchIfOption, options: gitLogs, safe: hidesNoOption},
	"blame":      {prints: printsOperands, options: "wsltefpMCL: porcelain line-porcelain date"},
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
func showsReflog(p argv.Parsed) bool  { return hasNoOperand(p) || p.Operands[0].Text == "show" }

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

	// The rest is set only for a call that is read-only.
	Stored         []string    // the paths in REVISION:PATH and -L RANGE:PATH, whose content it prints
	Operands       []argv.Word // the others, each a revision or a path
	PrintsOperands bool
	PrintsAll      bool     // it prints the content of all files, or of all below the paths among Operands
	Query          []string // arguments with which git names files that the call prints, or nil
	QueryIsExact   bool     // it names them all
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
	case row.safe != nil && !row.safe(parsed):
		g.Why = unlistedUse("git "+g.Subcommand, argv.Join(g.Args))
	case g.Subcommand != "config": // whose operands are keys
		g.findFiles(row.prints, parsed)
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

func (g *Git) findFiles(prints gitPrints, parsed argv.Parsed) {
	asksPatch := parsed.Has("p u U W patch unified word-diff color-words function-context check")
	asksSummary := parsed.Has("s no-patch quiet stat shortstat numstat name-only name-status")
	switch prints {
	case printsMatches:
		g.Operands, g.PrintsOperands, g.PrintsAll = parsed.Operands, true, true
		if !parsed.Has("e") && len(g.Operands) > 0 && g.Operands[0].Matches == nil { // the first is the pattern
			g.Operands = g.Operands[1:]
		}
		return
	case printsPatch:
		g.PrintsAll = asksPatch || !asksSummary
	case printsPatchIfOption:
		g.PrintsAll = asksPatch || !asksSummary && len(parsed.Options) > 0
	case printsPatchIfTold:
		g.PrintsAll = asksPatch
	}
	afterColon := func(text string) string { return text[strings.LastIndex(text, ":")+1:] }
	if g.Subcommand != "blame" { // whose -L names no file
		for _, lines := range parsed.Values("L") {
			g.Stored = append(g.Stored, afterColon(lines.Text))
		}
	}
	for _, operand := range parsed.Operands {
		if strings.Contains(operand.Text, ":") {
			g.Stored = append(g.Stored, strings.TrimLeft(afterColon(operand.Text), "/"))
		} else {
			g.Operands = append(g.Operands, operand)
		}
	}
	if showsOneFile := g.Subcommand == "show" && len(parsed.Operands) == 1 && len(g.Operands) == 0; showsOneFile {
		g.PrintsAll = false
	}
	g.PrintsOperands = g.PrintsAll || prints == printsOperands
	if !g.PrintsAll {
		return
	}
	g.Query = exactQuery(g.Subcommand, g.Args)
	g.QueryIsExact = g.Query != nil
	if !g.QueryIsExact {
		g.Query = historyQuery(g.Subcommand, g.Args)
	}
}

// namesOnly make git print the names in a patch, from the repository's root, and start no other program.
var namesOnly = []string{"--name-only", "-z", "--no-renames", "--no-relative", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all"}

// historyQuery repeats a call for the names in its patches, which may be of files that are no longer tracked.
func historyQuery(subcommand string, args []argv.Word) []string {
	const spoilNames = "--graph --format --pretty --oneline --name-status --no-patch --check --quiet --relative --find-renames"
	if !slices.Contains([]string{"log", "show", "diff", "stash list", "stash show"}, subcommand) {
		return nil
	}
	query := slices.Concat(strings.Fields(subcommand), namesOnly, []string{"--format=", "--no-show-signature"})
	// `git log -p | head` must not wait for all of a long history, unless it starts at the far end. The call's own count wins.
	if subcommand == "log" && !argv.Parse(args, gitLogs).Has("reverse") {
		query = append(query, "--max-count=1000")
	}
	for _, arg := range args {
		if option, _, _ := strings.Cut(arg.Text, "="); !argv.In(option, spoilNames) {
			query = append(query, arg.Values()...)
		}
	}
	return query
}

// exactQuery returns the arguments with which git names the files that a plain diff or show would print, or nil.
func exactQuery(subcommand string, args []argv.Word) (query []string) {
	const layouts = "-p -u -w -b --patch --unified --stat --color --no-color --no-ext-diff --word-diff --check --format --pretty --oneline"
	switch {
	case subcommand == "diff":
		query = []string{"diff"}
	case subcommand == "show" && len(argv.Operands(args)) <= 1:
		query = []string{"log", "--no-walk", "--root", "--cc", "--format=", "--no-show-signature"}
	default:
		return nil
	}
	query = append(query, namesOnly...)
	for _, arg := range args {
		option, _, _ := strings.Cut(arg.Text, "=")
		isRevisionOrPath := slices.Contains(query, "--") || !arg.IsOption() && !strings.Contains(arg.Text, ":")
		switch {
		case isRevisionOrPath, argv.In(arg.Text, "-- --cached --staged --merge-base"):
			query = append(query, arg.Values()...)
		case strings.TrimRight(option, "0123456789") != "-U" && !argv.In(option, layouts):
			return nil
		}
	}
	return query
}

package program

import (
	"cmp"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/internal/lazy"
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
	never            gitPrints = iota
	ifAsked                    // as by -p
	unlessSummarised           // as by --stat
	always
)

// gitReader describes a subcommand that can be read-only.
type gitReader struct {
	options argv.Spec // those that keep it read-only
	prints  gitPrints
}

var gitReaders = map[string]gitReader{
	"diff":        {prints: unlessSummarised, options: "#puswbzMRUWS:G: " + gitDiffs},
	"show":        {prints: unlessSummarised, options: gitLogs},
	"stash show":  {prints: unlessSummarised, options: gitLogs}, // a setting can make a patch its default
	"log":         {prints: ifAsked, options: gitLogs},
	"rev-list":    {prints: ifAsked, options: gitLogs},
	"reflog":      {prints: ifAsked, options: gitLogs},
	"reflog show": {prints: ifAsked, options: gitLogs},
	"stash list":  {prints: ifAsked, options: gitLogs},
	"cat-file":    {prints: always, options: "ptse"},
	"grep": {prints: always, options: "#nilLcwvEFPIhHoqe:A:B:C: line-number ignore-case count files-with-matches name-only " +
		"word-regexp extended-regexp fixed-strings cached heading break color"},

	"blame":    {options: "wsltefpMCL: porcelain line-porcelain date"}, // it prints just the file that it names
	"status":   {options: "sbuznoal short branch porcelain long untracked-files ignored show-stash"},
	"shortlog": {options: "#sne summary numbered email all no-merges since: until:"},
	"ls-files": {options: "cdmoistuz cached deleted modified others ignored stage unmerged exclude-standard full-name " +
		"error-unmatch directory eol"},
	"rev-parse": {options: "q show-toplevel show-prefix show-cdup git-dir git-common-dir is-inside-work-tree abbrev-ref " +
		"symbolic-full-name short verify quiet"},
	"ls-tree":        {options: "rdtlz name-only long full-tree full-name"},
	"describe":       {options: " tags always long all abbrev exact-match contains match:"},
	"merge-base":     {options: "a all is-ancestor fork-point"},
	"check-ignore":   {options: "vqn verbose"},
	"show-ref":       {options: " heads tags verify"},
	"for-each-ref":   {options: gitRefs},
	"branch":         {options: "arvl" + gitRefs},
	"tag":            {options: "ln#" + gitRefs},
	"remote":         {options: "v verbose"},
	"remote get-url": {options: " push all"},
	"worktree list":  {options: " porcelain"},
	"config":         {options: " get get-all local global"},
}

// operandsWrite is for the subcommands that only read with some operands: git branch NAME makes a branch.
func operandsWrite(subcommand string, p argv.Parsed) bool {
	switch subcommand {
	case "remote", "reflog":
		return len(p.Operands) > 0
	case "branch", "tag":
		return len(p.Operands) > 0 && !p.Has("l list contains no-contains merged no-merged points-at")
	case "config":
		return !p.Has("get get-all") && (len(p.Operands) != 1 || !strings.Contains(p.Operands[0].Text, ".") || p.Operands[0].Varies())
	}
	return strings.HasPrefix(subcommand, "stash") && slices.ContainsFunc(p.Operands, argv.Word.IsOption) // it takes even a word after "--" for an option
}

// Git is what a call of git does beyond the files that it names.
type Git struct {
	Prints   bool        // it may print the content of files that git stores
	Unnamed  bool        // and of some that it does not name, as git log -p and git show HASH do
	Reshapes bool        // it prints them in pieces, as --word-diff does
	Settings bool        // it prints settings, such as the URLs of remotes
	Compares bool        // it is a diff, which outside a repository compares folders on disk
	Stored   []string    // the paths in REVISION:PATH and -L RANGE:PATH
	Operands []argv.Word // each a revision or a path

	Discards  []argv.Word // the arguments by which it throws away changes in Operands, or everywhere if there are none
	Untracked bool        // it throws away untracked files, and not changes to tracked ones
}

func describeGit(args []argv.Word) Effects {
	global := argv.ParseLeading(args, gitGlobals)
	e := Effects{Folders: global.Values("C work-tree"), Git: &Git{}}
	if slices.ContainsFunc(global.Values("c config-env"), func(w argv.Word) bool { return strings.HasPrefix(strings.ToLower(w.Text), "alias.") }) {
		e.Unseen = "a git alias can run anything"
	}
	if len(global.Operands) == 0 {
		e.Git = nil
		if !asksVersion("git", args) {
			e.Concern = unlistedUse("git", argv.Join(args))
		}
		return e
	}
	subcommand, rest := global.Operands[0].Text, global.Operands[1:]
	if len(rest) > 0 && gitReaders[subcommand+" "+rest[0].Text].options != "" {
		subcommand, rest = subcommand+" "+rest[0].Text, rest[1:]
	}
	row, known := gitReaders[subcommand]
	parsed := argv.Parse(rest, row.options)
	switch {
	case !known:
		e.Concern, e.Scripts, e.Git = "git "+Unlisted(subcommand), gitScripts(subcommand, rest), gitDiscards(subcommand, global.Operands)
	case global.Unlisted != "" || global.Has("c config-env git-dir work-tree namespace"):
		e.Concern = unlistedUse("git", cmp.Or(global.Unlisted, args[0].Text))
	case parsed.Unlisted != "":
		e.Concern = unlistedUse("git "+subcommand, parsed.Unlisted)
	case argv.AnyUnsure(args):
		e.Concern = NotKnown
	case operandsWrite(subcommand, parsed):
		e.Concern = unlistedUse("git "+subcommand, argv.Join(rest))
	case subcommand == "config" || strings.HasPrefix(subcommand, "remote"): // whose operands are no files
		e.Git.Settings = true
	default:
		e.addGitOutput(subcommand, row.prints, parsed)
	}
	return e
}

func (e *Effects) addGitOutput(subcommand string, prints gitPrints, parsed argv.Parsed) {
	g, operands := e.Git, parsed.Operands
	asksPatch := parsed.Has("p u U W patch unified word-diff color-words function-context check")
	asksSummary := parsed.Has("s no-patch quiet stat shortstat numstat name-only name-status")
	content := prints == always || prints != never && asksPatch || prints == unlessSummarised && !asksSummary
	if subcommand == "grep" && !parsed.Has("e") && len(operands) > 0 && operands[0].Matches == nil { // the first is the pattern
		operands = operands[1:]
	}
	var traced []argv.Word
	if prints != never { // the -L of blame names no file
		traced = parsed.Values("L")
	}
	for _, object := range argv.Values(slices.Concat(operands, traced)) {
		from, _, _ := strings.Cut(object, "..")
		for _, name := range slices.Compact([]string{object, from}) {
			if colon := strings.LastIndex(name, ":"); colon >= 0 {
				g.Stored = append(g.Stored, strings.TrimLeft(name[colon+1:], "/"))
			}
		}
	}
	g.Operands = slices.DeleteFunc(slices.Clone(operands), func(w argv.Word) bool { return strings.Contains(w.Text, ":") })
	mayShowBlob := subcommand == "show" && !argv.AllIn(operands, "HEAD") // given a file's hash, show prints it whatever the options say
	g.Prints, g.Compares = content || traced != nil || mayShowBlob, subcommand == "diff"
	oneFile := argv.In(subcommand, "show cat-file") && len(operands) == 1 && storedPath().MatchString(operands[0].Text)
	g.Unnamed = g.Prints && !oneFile
	if content || subcommand == "blame" {
		e.Reads = g.Operands
	} else {
		e.Lists = g.Operands
	}
	g.Reshapes = parsed.Has("color-words word-diff") || subcommand == "grep" && parsed.Has("o color")
	if g.Unnamed && g.Reshapes {
		e.Concern = CutsMasks
	}
}

// storedPath matches REVISION:PATH, but not the commits :/TEXT and HEAD@{10:00}.
var storedPath = lazy.Regexp(`^[^:{]*:[^/]`)

// gitScripts returns the commands that a subcommand is told to run.
func gitScripts(subcommand string, args []argv.Word) (scripts []Script) {
	if subcommand == "rebase" {
		for _, code := range argv.Parse(args, "x: exec:").Values("x exec") {
			scripts = append(scripts, Script{Code: code.Text})
		}
	}
	words := argv.ParseLeading(args, "").Operands
	if len(words) > 1 && argv.In(subcommand+":"+words[0].Text, "submodule:foreach bisect:run") {
		scripts = []Script{{Code: argv.Join(argv.ParseLeading(words[1:], "").Operands)}}
	}
	return scripts
}

// gitDiscards describes a subcommand that may throw away changes to files. args start with the subcommand.
func gitDiscards(subcommand string, args []argv.Word) *Git {
	parsed := argv.Parse(args[1:], "b:B:e:s: exclude: source:")
	if words, found := findPhrases("reset --hard, checkout -f, checkout --force, switch -f, switch --force, switch --discard-changes", args); found {
		return &Git{Discards: words}
	}
	g := &Git{Discards: slices.Concat(args[:1], parsed.Operands), Operands: parsed.Operands, Untracked: subcommand == "clean"}
	switch {
	case subcommand == "clean" && !isDryRun("git", args):
	case subcommand == "restore" && (parsed.Has("W worktree") || !parsed.Has("S staged")):
	case subcommand == "checkout" && (parsed.Literal > 0 || len(parsed.Operands) > 0 && !argv.AnyUnsure(args)): // not checkout "$BRANCH"
	default:
		return &Git{}
	}
	return g
}

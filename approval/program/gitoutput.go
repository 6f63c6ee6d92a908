package program

import (
	"slices"
	"strings"

	"rein/approval/argv"
)

// GitOutput says how to find the files whose content a reading call of git prints.
type GitOutput struct {
	Stored         []string    // the paths in REVISION:PATH and -L RANGE:PATH
	Probes         []string    // names for git: if one is a blob or a tree, the call prints files without their paths
	Operands       []argv.Word // those with no colon, each a revision or a path
	PrintsOperands bool
	PrintsAll      bool       // it prints all files, or all below the paths among Operands
	Queries        [][]string // arguments with which git names files that the call prints, tracked or not
	QueryIsExact   bool       // they name them all
}

func (g *Git) findOutput(prints gitPrints, parsed argv.Parsed) {
	asksPatch := parsed.Has("p u U W patch unified word-diff color-words function-context check")
	asksSummary := parsed.Has("s no-patch quiet stat shortstat numstat name-only name-status")
	operands := parsed.Operands
	switch prints {
	case printsMatches:
		g.PrintsAll = true
		if !parsed.Has("e") && len(operands) > 0 && operands[0].Matches == nil { // the first is the pattern
			operands = operands[1:]
		}
	case printsPatch:
		g.PrintsAll = asksPatch || !asksSummary
	case printsPatchIfTold:
		g.PrintsAll = asksPatch
	}
	for _, operand := range operands {
		g.addOperand(operand)
	}
	if g.Subcommand == "show" && len(operands) == 1 && isStoredPath(operands[0].Text) {
		g.PrintsAll = false
	}
	g.PrintsOperands = g.PrintsAll || prints == printsOperands
	if printsObjects := g.PrintsAll || g.Subcommand == "show" || len(g.Stored) > 0; !printsObjects {
		g.Probes = nil
	}
	if g.PrintsAll {
		g.addQuery(operands, parsed.Literal)
	}
	if prints == printsPatch || prints == printsPatchIfTold { // the -L of blame and of grep names no file
		for _, lines := range parsed.Values("L") {
			g.addTraced(afterColon(lines.Text))
		}
	}
}

// isStoredPath is true of REVISION:PATH, and false where the colon may belong to a commit, as in :/TEXT and HEAD@{10:00}.
func isStoredPath(text string) bool {
	revision, _, found := strings.Cut(text, ":")
	return found && !strings.Contains(text, ":/") && strings.Count(revision, "{") == strings.Count(revision, "}")
}

func afterColon(text string) string { return text[strings.LastIndex(text, ":")+1:] }

func (g *Git) addOperand(operand argv.Word) {
	if !strings.Contains(operand.Text, ":") {
		g.Operands = append(g.Operands, operand)
	}
	for _, value := range operand.Values() {
		from, to, _ := strings.Cut(value, "..")
		for _, object := range slices.Compact([]string{value, from, to}) {
			revision, _, hasPath := strings.Cut(object, ":")
			if hasPath {
				g.Stored = append(g.Stored, strings.TrimLeft(afterColon(object), "/"))
			}
			if hasPath && argv.In(g.Subcommand, "diff grep") {
				g.Probes = append(g.Probes, strings.TrimSuffix(object, "/")+"/") // which only a folder answers to
			}
			if revision != "" {
				g.Probes = append(g.Probes, strings.TrimPrefix(revision, "^")+"^{}") // through any tags
			}
		}
	}
}

// addTraced is for the file of a log's -L, which git follows back through its earlier names.
func (g *Git) addTraced(name string) {
	g.Stored = append(g.Stored, name)
	refs := slices.DeleteFunc(slices.Clone(g.Args), func(arg argv.Word) bool { return !isOption(arg, "--all --branches --tags --remotes") })
	follow := []argv.Word{{Text: "--follow"}, {Text: "--"}, {Text: name}}
	g.Queries = append(g.Queries, historyQuery("log", slices.Concat(refs, g.Operands, follow)))
}

func (g *Git) addQuery(operands []argv.Word, literal int) {
	switch exact := exactQuery(g.Subcommand, g.Args); {
	case exact != nil:
		g.Queries, g.QueryIsExact = [][]string{exact}, true
	case g.Subcommand != "grep":
		g.Queries = [][]string{historyQuery(g.Subcommand, g.Args)}
	case len(operands) > 0 && literal != len(operands): // with no revision, it reads only what is tracked
		g.Queries = [][]string{grepQuery(operands, literal)}
	}
}

// grepQuery names all the files that a grep searches, since even whether one matches tells of its content.
// The last operands, as many as literal, are paths.
func grepQuery(operands []argv.Word, literal int) []string {
	if 0 < literal && literal < len(operands) { // a larger count means that "--" stood before the pattern
		operands = slices.Insert(slices.Clone(operands), len(operands)-literal, argv.Word{Text: "--"})
	}
	return append([]string{"grep", "-l", "-z", "--full-name", "--no-color", "-e", ""}, argv.Values(operands)...)
}

// namesOnly make git print the names in a patch, from the repository's root, and start no other program.
// Of a renamed file it prints both names.
var namesOnly = []string{"--name-status", "-z", "--no-relative", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all"}

// spoilsNames is true of the options that would undo namesOnly.
func spoilsNames(arg argv.Word) bool {
	return isOption(arg, "--graph --format --pretty --oneline --name-only --no-patch --check --quiet --relative")
}

func isOption(arg argv.Word, list string) bool {
	option, _, _ := strings.Cut(arg.Text, "=")
	return argv.In(option, list)
}

// spoilerIsValue is true of `--grep --oneline`, which historyQuery would repeat without its value.
func spoilerIsValue(parsed argv.Parsed) bool {
	return slices.ContainsFunc(parsed.Options, func(o argv.Option) bool { return spoilsNames(o.Value) })
}

// historyQuery repeats a call for the names in its patches.
func historyQuery(subcommand string, args []argv.Word) []string {
	query := slices.Concat(strings.Fields(subcommand), namesOnly, []string{"--format=", "--no-show-signature"})
	if argv.AnyIn(args, "--graph") { // its order decides which commits a count takes
		query = append(query, "--topo-order")
	}
	return append(query, argv.Values(slices.DeleteFunc(slices.Clone(args), spoilsNames))...)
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

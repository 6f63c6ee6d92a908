package shell

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"rein/internal/shell/seal"
)

// textTools read no variable that their input names. What they are given and print is only text, as in a commit message or a diff.
const textTools = "git cat tee sed grep rg head tail sort uniq cut tr wc diff patch find xargs ls mkdir cp mv rm touch chmod"

// missedVariables returns a wall for each withheld variable that the command expands, or that code which it ran seems to have read.
func (j *Job) missedVariables(command, output string) (walls []seal.Wall) {
	programs, scripts := j.cell.Ran()
	isCode := func(program string) bool { return !slices.Contains(strings.Fields(textTools), program) }
	for _, name := range j.withheld {
		inCommand, inResult := hasWord(command, name), hasWord(output, name) || hasWord(scripts, name)
		if !inCommand && !inResult {
			continue
		}
		expands, sources := shellUse(command, name)
		ranCode := sources || len(programs) == 0 || slices.ContainsFunc(programs, isCode)
		// As in `printenv NAME`, or os.environ in a here-document; `perl -pi -e s/NAME/OTHER/` only names it.
		if expands || ranCode && (inResult || strings.Contains(strings.ToLower(command), "env")) {
			walls = append(walls, seal.Wall{Kind: seal.HiddenFile, Detail: "$" + name})
		}
	}
	return walls
}

// Withheld returns the names of the variables that a sealed job ran without.
func (j *Job) Withheld() []string { return j.withheld }

// shellUse reports whether the shell itself reads a variable, and whether it runs a file's code, which may.
func shellUse(command, name string) (expands, sources bool) {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false, true
	}
	for node := range syntax.Preorder(script) {
		switch node := node.(type) {
		case *syntax.ParamExp:
			expands = expands || node.Param != nil && node.Param.Value == name
		case *syntax.CallExpr:
			sources = sources || len(node.Args) > 0 && slices.Contains([]string{".", "source", "eval"}, node.Args[0].Lit())
		}
	}
	return expands, sources
}

func hasWord(text, word string) bool {
	return strings.Contains(text, word) && slices.Contains(strings.FieldsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), word)
}

package shell

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"rein/internal/shell/seal"
)

// missedVariables returns a wall for each withheld variable that a command reads, or that its output or scripts name.
func missedVariables(withheld []string, command, outputAndScripts string) (walls []seal.Wall) {
	for _, name := range withheld {
		// As in `printenv NAME`, or os.environ in a here-document; `sed -i s/NAME/OTHER/` only names it.
		reads := hasWord(command, name) && (expands(command, name) || strings.Contains(strings.ToLower(command), "env"))
		if reads || hasWord(outputAndScripts, name) {
			walls = append(walls, seal.Wall{Kind: seal.HiddenFile, Detail: "$" + name})
		}
	}
	return walls
}

// Withheld returns the names of the variables that a sealed job ran without.
func (j *Job) Withheld() []string { return j.withheld }

func expands(command, name string) (found bool) {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false
	}
	syntax.Walk(script, func(node syntax.Node) bool {
		expansion, is := node.(*syntax.ParamExp)
		found = found || is && expansion.Param != nil && expansion.Param.Value == name
		return !found
	})
	return found
}

func hasWord(text, word string) bool {
	return strings.Contains(text, word) && slices.Contains(strings.FieldsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), word)
}

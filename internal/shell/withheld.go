package shell

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"rein/internal/shell/seal"
)

// complaints are what programs say of a variable that they miss, in lower case.
var complaints = []string{
	"not set", "unset", "be set", "missing", "required", "undefined", "not defined", "not found", "keyerror", "empty", "unbound", "skip",
	"未设置", "缺少", "未绑定",
}

// missedVariables returns a wall for each withheld variable that a command expands, or complains of in its output.
func missedVariables(withheld []string, command, output string) (walls []seal.Wall) {
	for _, name := range withheld {
		if expands(command, name) || complainsOf(output, name) {
			walls = append(walls, seal.Wall{Kind: seal.HiddenFile, Detail: "$" + name})
		}
	}
	return walls
}

func expands(command, name string) (found bool) {
	if !strings.Contains(command, name) {
		return false
	}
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

func complainsOf(output, name string) bool {
	endsName := func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	for line := range strings.Lines(output) {
		if strings.Contains(line, name) && slices.Contains(strings.FieldsFunc(line, endsName), name) &&
			slices.ContainsFunc(complaints, func(phrase string) bool { return strings.Contains(strings.ToLower(line), phrase) }) {
			return true
		}
	}
	return false
}

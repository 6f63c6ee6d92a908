package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// OnlyRemoves reports whether a command plainly frees room and writes nothing, as `cd tmp && rm -f *.iso; df -h .` does.
func OnlyRemoves(command string) bool {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false
	}
	removes := false
	for node := range syntax.Preorder(script) {
		switch node := node.(type) {
		case *syntax.Redirect:
			if target := node.Word.Lit(); target != "/dev/null" && (node.Op != syntax.DplOut || target != "1" && target != "2") {
				return false
			}
		case *syntax.CallExpr:
			var words []string
			for _, word := range node.Args {
				words = append(words, word.Lit())
			}
			if isRemoval(words) {
				removes = true
			} else if len(words) > 0 && !slices.Contains([]string{"cd", "df", "du", "ls", "echo", "sync", "true", "head", "tail"}, words[0]) {
				return false
			}
		}
	}
	return removes
}

// isRemoval knows the programs that remove files, and those that do so as `make clean` or `go clean -cache`.
func isRemoval(words []string) bool {
	if len(words) < 2 {
		return false
	}
	switch path.Base(words[0]) {
	case "rm", "rmdir", "unlink":
		return true
	case "find":
		runsOrWrites := func(word string) bool {
			return strings.HasPrefix(word, "-exec") || strings.HasPrefix(word, "-ok") || strings.HasPrefix(word, "-fprint")
		}
		return slices.Contains(words, "-delete") && !slices.ContainsFunc(words, runsOrWrites)
	case "git", "go", "cargo", "make":
		return words[1] == "clean"
	}
	return false
}

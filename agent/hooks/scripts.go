package hooks

import (
	"io"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"rein/internal/config"
	"rein/tools"
)

const interpreters = ". source bash sh zsh python node deno bun tsx uv ruby perl php"

// Scripts returns the files of the workspace that hooks start: ./guard.sh, or the guard.py of `python3 guard.py`.
// Whoever may write one can switch a guard off, and run anything outside the sandbox.
func Scripts(hooks []config.Hook, workspace tools.Workspace) (scripts []string) {
	for _, hook := range hooks {
		file, err := syntax.NewParser().Parse(strings.NewReader(hook.Command), "")
		if err != nil {
			continue // bash will say why
		}
		variables := &expand.Config{
			Env: expand.ListEnviron(append(projectVariables(workspace.Root), "HOME="+workspace.Home, "PWD="+workspace.Root)...),
			CmdSubst: func(out io.Writer, _ *syntax.CmdSubst) error {
				_, err := io.WriteString(out, workspace.Root)
				return err
			}, // as $(git rev-parse --show-toplevel)
			ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", nil },
		}
		syntax.Walk(file, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok {
				if name := scriptOf(call, variables); name != "" {
					resolved := workspace.Resolve(name)
					scripts = append(scripts, resolved.Given, resolved.Real)
				}
			}
			return true
		})
	}
	return slices.DeleteFunc(scripts, func(name string) bool {
		_, inside := workspace.Rel(name)
		return !inside
	})
}

func scriptOf(call *syntax.CallExpr, variables *expand.Config) string {
	for i, arg := range call.Args {
		word, _ := expand.Literal(variables, arg)
		switch {
		case i == 0 && slices.Contains(strings.Fields(interpreters), strings.TrimSuffix(path.Base(word), "3")):
		case strings.Contains(word, "/") || i > 0 && path.Ext(word) != "":
			return word
		case i == 0 || word == "-c" || word == "-m" || word == "-e": // no file holds the program
			return ""
		}
	}
	return ""
}

func projectVariables(folder string) []string {
	return []string{"CLAUDE_PROJECT_DIR=" + folder, "REIN_PROJECT_DIR=" + folder}
}

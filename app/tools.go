package app

import (
	"fmt"
	"strings"
	"time"

	"rein/internal/llm"
	"rein/internal/shell"
	"rein/tools"
	"rein/tools/mcp"
)

// builtIn is the registry of the tools that are always there. A new tool is one more line here.
func builtIn(files tools.FileOptions, sh *shell.Shell, timeout time.Duration) []tools.Tool {
	all := tools.Files(files)
	all = append(all, tools.Commands(sh, files.Workspace, timeout)...)
	all = append(all, tools.FetchURL())
	return all
}

func (a *App) tools() []tools.Tool {
	files := tools.FileOptions{Workspace: a.Workspace, Codec: a.Settings.Tools.Codec, Secrets: a.Secrets(), Hidden: a.gate.Hidden, Unsaved: a.unsaved}
	all := append(builtIn(files, a.shell, a.Settings.Tools.Timeout), a.Knowledge.Tools()...)
	return append(all, mcp.ResourceTool(a.MCP))
}

// knownTools holds every tool of rein's own, for its name alone.
func knownTools() tools.Registry {
	known := builtIn(tools.FileOptions{}, nil, 0)
	for _, name := range []string{tools.PlanTool, tools.AskTool, tools.DelegateTool, tools.SkillTool} { // the agent and the skills bring these
		known = append(known, tools.Tool{Tool: llm.Tool{Name: name}})
	}
	return known
}

// disabledTools refuses a misspelt name, which would leave its tool on.
func (p *Project) disabledTools() (names []string, err error) {
	for _, name := range p.Settings.Tools.Disabled {
		if _, err := knownTools().Find(name.Text); err != nil && !strings.HasPrefix(name.Text, "mcp__") {
			return nil, Usage(fmt.Errorf("%s: tools.disabled: %w", name.Source, err))
		}
		names = append(names, name.Text)
	}
	return names, nil
}

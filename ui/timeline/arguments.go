package timeline

import (
	"slices"
	"strings"

	"rein/agent"
	"rein/tools"
)

// Title names the call's tool and what it works on. Where the tool has not named that, the arguments do.
func (s *Step) Title() (tool, target string) {
	switch {
	case s.Action.Kind == tools.MCP:
		tool = s.Action.Title
	case s.Action.Title != "" || s.Action.Kind != "":
		return s.Action.Tool, s.Action.Title
	default:
		tool = s.Action.Tool
	}
	if s.gistOf != s.Action { // a step that is not over is drawn in every frame
		s.gistOf, s.gist = s.Action, s.readGist()
	}
	return tool, s.gist
}

func (s *Step) readGist() string {
	all, ok := s.Action.Arguments()
	if !ok {
		return s.Action.Args
	}
	// The short ones first, so that a file's content cannot push its path out of sight.
	slices.SortStableFunc(all, func(a, b agent.Argument) int { return len(a.Text)/longArgument - len(b.Text)/longArgument })
	var pairs []string
	for _, argument := range all {
		if s.Phase == Pending && slices.Contains([]string{"path", "command", "pattern", "url", "task"}, argument.Name) {
			return argument.Text
		}
		pairs = append(pairs, argument.Name+": "+argument.Text)
	}
	return strings.Join(pairs, ", ")
}

const longArgument = 100

package timeline

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"rein/tools"
)

// Argument is one of a call's arguments. A string is the text that it stands for, any other value its JSON.
type Argument struct{ Name, Text string }

// Arguments returns the call's arguments in their order, and false if they are no JSON object.
func (s *Step) Arguments() (all []Argument, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(s.Action.Args))
	if open, _ := decoder.Token(); open != json.Delim('{') || !json.Valid([]byte(s.Action.Args)) {
		return nil, false
	}
	for decoder.More() { // the JSON is valid, so nothing below fails
		name, _ := decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		text := string(value)
		_ = json.Unmarshal(value, &text) // leaves what is not a string as it is
		all = append(all, Argument{fmt.Sprint(name), text})
	}
	return all, true
}

// Background reports whether the call starts a job.
func (s *Step) Background() bool {
	if s.Action.Kind != tools.Run {
		return false
	}
	all, _ := s.Arguments()
	return slices.Contains(all, Argument{"background", "true"})
}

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
	all, ok := s.Arguments()
	if !ok {
		return s.Action.Args
	}
	// The short ones first, so that a file's content cannot push its path out of sight.
	slices.SortStableFunc(all, func(a, b Argument) int { return len(a.Text)/longArgument - len(b.Text)/longArgument })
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

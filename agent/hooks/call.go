package hooks

import (
	"cmp"
	"maps"
	"strings"

	"rein/internal/llm"
	"rein/tools"
	"rein/tools/patch"
)

// otherNames are what else a matcher may call a tool: its name in Claude Code and, for a patch, every way to change a file.
func otherNames(tool string) []string {
	return strings.Fields(map[string]string{
		tools.RunTool:      "Bash",
		"read_file":        "Read",
		"write_file":       "Write",
		"edit_file":        "Edit MultiEdit",
		llm.PatchTool:      "write_file edit_file Write Edit MultiEdit",
		"list_dir":         "LS",
		"glob":             "Glob",
		"grep":             "Grep",
		"fetch_url":        "WebFetch",
		tools.DelegateTool: "Task Agent",
		tools.SkillTool:    "Skill",
		tools.AskTool:      "AskUserQuestion",
	}[tool])
}

// Call describes a call by what it really does, whatever form the model gave it. Its arguments
// are there under Claude Code's names too. A patch gives an input for each file.
func Call(call llm.Call, action *tools.Action) []Input {
	in := Input{Tool: call.Name, CallID: call.ID, Arguments: parseObject([]byte(call.Args))}
	switch action.Kind {
	case tools.MCP:
		in.Arguments = parseObject([]byte(cmp.Or(action.Arguments, call.Args)))
		return []Input{in}
	case tools.Run:
		in.Arguments["command"] = action.Command
	case tools.Fetch:
		in.Arguments["url"] = action.Title // after a redirect, where that leads
	default:
	}
	if action.Patch != nil {
		in.Tool = llm.PatchTool
		return in.forEachFile(action)
	}
	for own, usual := range map[string]string{"old_text": "old_string", "new_text": "new_string", "task": "prompt", "background": "run_in_background"} {
		if value, given := in.Arguments[own]; given {
			in.Arguments[usual] = value
		}
	}
	if len(action.Paths) > 0 {
		in = in.on(action.Paths[0])
	}
	return []Input{in}
}

func (in Input) on(path tools.Path) Input {
	in.File, in.Arguments = path.Real, maps.Clone(in.Arguments)
	in.Arguments["file_path"] = path.Real
	return in
}

// forEachFile shows each part of a patch as the write or the edit that it is. A move concerns both of its paths.
func (in Input) forEachFile(action *tools.Action) (inputs []Input) {
	paths := action.Paths
	for _, operation := range action.Patch {
		var before, after []string
		for _, hunk := range operation.Hunks {
			before, after = append(before, hunk.Old...), append(after, hunk.New...)
		}
		from, to := strings.Join(before, "\n"), strings.Join(after, "\n")
		in.Arguments = object{"old_text": from, "old_string": from, "new_text": to, "new_string": to}
		if operation.Verb == patch.Add {
			in.Arguments = object{"content": operation.Content}
		}
		for _, name := range []string{operation.Path, operation.MoveTo} {
			if name != "" {
				in.Arguments["path"] = name
				inputs, paths = append(inputs, in.on(paths[0])), paths[1:]
			}
		}
	}
	return inputs
}

// Ended returns the input with its call's result.
func (in Input) Ended(result tools.Result) Input {
	in.Response = &Response{Success: !result.Failed, Output: result.Text, File: in.File}
	if in.Tool == tools.RunTool {
		in.Response.Stdout = result.Text
	}
	return in
}

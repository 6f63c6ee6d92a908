package tools

import (
	"encoding/json"
	"strings"

	"rein/internal/llm"
)

// The names of the tools that other packages call, or draw in their own way.
const (
	ListDirTool  = "list_dir"
	ReadFileTool = "read_file"
	RunTool      = "run_cmd"
	PlanTool     = "plan"
	DelegateTool = "delegate"
	SkillTool    = "skill"
)

// CommandCall is the call for a command that the user typed.
func CommandCall(command string) llm.Call { return NewCall(RunTool, commandArgs{Command: command}) }

// AttachCall is the call that attaches a file, or a folder's listing, to the user's message.
func AttachCall(path string, folder bool) llm.Call {
	if folder {
		return NewCall(ListDirTool, listDirArgs{Path: path})
	}
	return NewCall(ReadFileTool, readFileArgs{Path: path})
}

// NewCall writes a call as a model would. Args is the struct that the tool was defined with.
func NewCall[Args any](tool string, args Args) llm.Call {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(args) // it has a schema, so it encodes
	return llm.Call{Name: tool, Args: strings.TrimSpace(text.String())}
}

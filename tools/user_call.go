package tools

import (
	"rein/internal/llm"
	"rein/tools/arguments"
)

// CommandCall is the call for a command that the user typed.
func CommandCall(command string) llm.Call { return NewCall(RunTool, commandArgs{Command: command}) }

// AttachCall is the call that attaches a file, or a folder's listing, to the user's message.
func AttachCall(path string, folder bool) llm.Call {
	if folder {
		return NewCall(listDirTool, listDirArgs{Path: path})
	}
	return NewCall(readFileTool, readFileArgs{Path: path})
}

// NewCall writes a call as a model would. Args is the struct that the tool was defined with.
func NewCall[Args any](tool string, args Args) llm.Call {
	return llm.Call{Name: tool, Args: string(arguments.Encode(args))}
}

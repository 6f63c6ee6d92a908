package tools

import (
	"rein/internal/llm"
	"rein/tools/arguments"
)

// CommandCall is the call for a command that the user typed.
func CommandCall(command string) llm.Call { return NewCall(RunTool, commandArgs{Command: command}) }

// AttachCall is the call that attaches a file to the user's message: count lines from the first. Zero sets no bound.
func AttachCall(path string, first, count int) llm.Call {
	return NewCall(readFileTool, readFileArgs{Path: path, Offset: first, Limit: count})
}

// ListCall is the call that attaches a folder's listing.
func ListCall(path string) llm.Call { return NewCall(listDirTool, listDirArgs{Path: path}) }

// NewCall writes a call as a model would. Args is the struct that the tool was defined with.
func NewCall[Args any](tool string, args Args) llm.Call {
	return llm.Call{Name: tool, Args: string(arguments.Encode(args))}
}

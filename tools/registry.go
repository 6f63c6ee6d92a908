package tools

import (
	"fmt"
	"slices"
	"strings"

	"rein/internal/llm"
)

// Registry is the tools that a model is offered, in a fixed order.
type Registry []Tool

// With returns the registry with more tools, except those named in disabled.
func (r Registry) With(more []Tool, disabled []string) Registry {
	return slices.DeleteFunc(slices.Concat(r, more), func(tool Tool) bool { return slices.Contains(disabled, tool.Name) })
}

// Find returns the tool with this name, or an error that tells the model which there are.
func (r Registry) Find(name string) (Tool, error) {
	names := make([]string, len(r))
	for i, tool := range r {
		if tool.Name == name {
			return tool, nil
		}
		names[i] = tool.Name
	}
	return Tool{}, fmt.Errorf("there is no tool %q; the tools are %s", name, strings.Join(names, ", "))
}

// Definitions returns what the model is told about the tools.
func (r Registry) Definitions() []llm.Tool {
	definitions := make([]llm.Tool, len(r))
	for i, tool := range r {
		definitions[i] = tool.Tool
	}
	return definitions
}

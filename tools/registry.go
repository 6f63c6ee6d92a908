package tools

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/internal/llm"
	"rein/internal/secret"
	"rein/tools/patch"
)

// Registry is the tools that a model is offered, in a fixed order.
type Registry []Tool

// With returns the registry with more tools, except those named in disabled.
// A patch creates and edits files, so it goes with either of the tools that do.
func (r Registry) With(more []Tool, disabled []string) Registry {
	if slices.ContainsFunc(disabled, replacedByPatch) {
		disabled = append(slices.Clone(disabled), applyPatchTool)
	}
	return slices.DeleteFunc(slices.Concat(r, more), func(tool Tool) bool { return slices.Contains(disabled, tool.Name) })
}

func replacedByPatch(name string) bool { return name == editFileTool || name == writeFileTool }

// OfferedTo returns the registry with the editing tools listed that a model was trained on. The others still work.
func (r Registry) OfferedTo(model string) Registry {
	_, err := r.Find(applyPatchTool)
	patches := err == nil && llm.PrefersPatch(model)
	offered := slices.Clone(r)
	for i, tool := range offered {
		if replacedByPatch(tool.Name) {
			offered[i].Hidden = patches
		} else if tool.Name == applyPatchTool {
			offered[i].Hidden = !patches
		}
	}
	return offered
}

// Find returns the tool with this name, or an error that tells the model which there are.
func (r Registry) Find(name string) (Tool, error) {
	if i := slices.IndexFunc(r, func(tool Tool) bool { return tool.Name == name }); i >= 0 {
		return r[i], nil
	}
	var names []string
	for _, tool := range r.Definitions() {
		names = append(names, tool.Name)
	}
	return Tool{}, fmt.Errorf("there is no tool %q; the tools are %s", name, strings.Join(names, ", "))
}

// Meant returns the call that a call stands for, so that all that follows sees the real tool's name.
func (r Registry) Meant(call llm.Call) llm.Call {
	tool, _ := r.Find(call.Name)
	if tool.Forward == nil || call.Fault != "" {
		return call
	}
	name, args, err := tool.Forward(call.Args)
	if err != nil {
		return llm.Call{ID: call.ID, Name: call.Name, Args: call.Args, Fault: err.Error()}
	}
	return llm.Call{ID: call.ID, Name: name, Args: args}
}

// Prepare returns what a call would do. A command that applies a patch becomes that patch.
func (r Registry) Prepare(call llm.Call) (*Action, error) {
	if call = r.Meant(call); call.Fault != "" {
		return nil, errors.New(call.Fault)
	}
	tool, err := r.Find(call.Name)
	if err != nil {
		return nil, err
	}
	action, err := tool.Prepare(call.Args)
	if err != nil {
		return nil, err
	}
	sent, err := patch.InCommand(action.Command)
	if sent == nil {
		if strings.Contains(action.Command+action.Arguments, secret.Masked) {
			return nil, errMaskPassedOn
		}
		return action, err
	}
	if tool, err = r.Find(applyPatchTool); err != nil {
		return nil, err
	}
	return tool.fromCommand(patch.Sent{Input: sent.Input, Dir: patch.Within(action.Dir, sent.Dir)})
}

// errMaskPassedOn keeps a command or a server from writing a mask over the key that it stands for.
var errMaskPassedOn = errors.New(secret.Masked + " only stands for a key that you cannot see, and this call would pass on those very words. " +
	"Change files with the edit tools, which put the key back, and have a program read the key from where it is kept")

// Definitions returns what the model is told about the tools.
func (r Registry) Definitions() []llm.Tool {
	definitions := make([]llm.Tool, 0, len(r))
	for _, tool := range r {
		if !tool.Hidden {
			definitions = append(definitions, tool.Tool)
		}
	}
	return definitions
}

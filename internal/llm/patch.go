package llm

import (
	"encoding/json"
	"strings"
)

// PatchTool is the tool that takes a patch in OpenAI's format, as its one argument, input.
const PatchTool = "apply_patch"

const patchBegin, patchEnd = "*** Begin Patch", "*** End Patch"

// PrefersPatch reports whether a model was trained to edit files with [PatchTool], as GPT and Codex models are.
func PrefersPatch(model string) bool { return profileOf(model).habits&patches != 0 }

// patchArgs makes arguments of a patch that came bare or as a JSON string. Anything else is returned as it is.
func patchArgs(text string) string {
	var patch string
	if json.Unmarshal([]byte(text), &patch) != nil {
		patch = text
	}
	wrapper, body, found := strings.Cut(patch, patchBegin)
	if !found || strings.Contains(wrapper, "{") {
		return text
	}
	if strings.Contains(wrapper, PatchTool) { // a command, which the tool reads: it may start with a cd, or go on after the patch
		return string(encodedPlainly(map[string]string{"input": patch}))
	}
	// A code fence or a sentence may stand around it.
	if at := strings.LastIndex(body, "\n"+patchEnd); at >= 0 && !isBlank(wrapper) {
		body = body[:at+1] + patchEnd
	}
	return string(encodedPlainly(map[string]string{"input": patchBegin + body}))
}

// patchOperation is what an apply_patch_call item of Responses does to one file.
type patchOperation struct {
	Type   string `json:"type"`
	Path   string `json:"path"`
	MoveTo string `json:"move_to"`
	Diff   string `json:"diff"`
}

var patchHeaders = map[string]string{"create_file": "*** Add File: ", "update_file": "*** Update File: ", "delete_file": "*** Delete File: "}

// patch writes the operation in the patch format. An unknown one gets a header that the tool refuses by name.
func (o patchOperation) patch() string {
	header, known := patchHeaders[o.Type]
	if !known {
		header = "*** " + o.Type + ": "
	}
	lines := []string{patchBegin, header + o.Path}
	if o.MoveTo != "" {
		lines = append(lines, "*** Move to: "+o.MoveTo)
	}
	if o.Diff != "" {
		lines = append(lines, strings.TrimSuffix(o.Diff, "\n"))
	}
	return strings.Join(append(lines, patchEnd), "\n")
}

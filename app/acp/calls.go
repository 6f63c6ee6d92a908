package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	sdk "github.com/coder/acp-go-sdk"

	"rein/agent"
	"rein/approval"
	"rein/internal/change"
	"rein/internal/safetext"
	"rein/tools"
)

// maxLiveOutput is small because each update repeats all that the editor shows of a running command.
const maxLiveOutput = 4 << 10

// call is a step that has not ended.
type call struct {
	title  string
	kind   sdk.ToolKind
	output string

	edits   string       // the file, if the call writes just one
	earlier *agent.Event // the outcome of the edit before it, whose diff waits to join this one's
}

func callID(step int) sdk.ToolCallId { return sdk.ToolCallId("step-" + strconv.Itoa(step)) }

func kindOf(action *agent.Action) sdk.ToolKind {
	switch {
	case action.Tool == "grep" || action.Tool == "glob":
		return sdk.ToolKindSearch
	case action.Kind == tools.Read:
		return sdk.ToolKindRead
	case action.Kind == tools.Write:
		return sdk.ToolKindEdit
	case action.Kind == tools.Run:
		return sdk.ToolKindExecute
	case action.Kind == tools.Fetch:
		return sdk.ToolKindFetch
	case action.Kind == tools.Proposal:
		return sdk.ToolKindSwitchMode
	case action.Tool == tools.PlanTool || action.Tool == tools.DelegateTool:
		return sdk.ToolKindThink
	}
	return sdk.ToolKindOther
}

func titleOf(event agent.Event) string {
	action := event.Action
	title := action.Tool
	if action.Kind == tools.Run || action.Kind == tools.MCP {
		title = cmp.Or(action.Title, title)
	} else if action.Title != "" {
		title += " " + action.Title
	}
	if event.Parent != 0 {
		title = "Sub-agent: " + title
	}
	return safetext.Visible(title)
}

// showAction announces a call, or brings one up to date that was judged again.
func (s *session) showAction(event agent.Event) {
	action, id := event.Action, callID(event.Step)
	status := sdk.ToolCallStatusPending
	if action.Verdict == approval.Allow {
		status = sdk.ToolCallStatusInProgress
	}
	_, known := s.calls[event.Step]
	shown := &call{title: titleOf(event), kind: kindOf(action)}
	locations := s.locationOf(action)
	if action.Kind == tools.Write && len(locations) > 0 {
		shown.edits = locations[0].Path
	}
	if s.calls[event.Step] = shown; known {
		s.send(sdk.UpdateToolCall(id, sdk.WithUpdateTitle(shown.title), sdk.WithUpdateKind(shown.kind), sdk.WithUpdateStatus(status)))
		return
	}
	start := sdk.StartToolCall(id, shown.title, sdk.WithStartKind(shown.kind), sdk.WithStartStatus(status))
	if json.Valid([]byte(action.Args)) {
		start.ToolCall.RawInput, start.ToolCall.Locations = json.RawMessage(action.Args), locations
	}
	s.send(start)
}

// locationOf returns the path that a file tool's call names. A patch and a command get theirs with their diffs.
func (s *session) locationOf(action *agent.Action) []sdk.ToolCallLocation {
	var named struct {
		Path   string
		Offset *int64
	}
	if action.Kind != tools.Read && action.Kind != tools.Write || json.Unmarshal([]byte(action.Args), &named) != nil || named.Path == "" {
		return nil
	}
	return []sdk.ToolCallLocation{{Path: s.inEditor(s.app.Workspace.Resolve(named.Path).Given), Line: named.Offset}}
}

func (s *session) showOutput(event agent.Event) {
	if running := s.calls[event.Step]; running != nil {
		running.output = safetext.Tail(running.output+event.Text, maxLiveOutput)
		s.send(sdk.UpdateToolCall(callID(event.Step), sdk.WithUpdateContent(code(running.output))))
	}
}

// showOutcome ends a call. The protocol's diff carries the whole old and new text, so consecutive edits of one file
// share a single diff, which is sent with the last of them that landed.
func (s *session) showOutcome(event agent.Event) {
	ended, next := s.calls[event.Step], s.calls[event.Step+1]
	if ended == nil { // a crash came before it was announced
		return
	}
	delete(s.calls, event.Step)
	switch {
	case ended.earlier == nil:
	case len(event.Changes) == 0:
		s.sendOutcome(*ended.earlier)
	default:
		event.Changes = change.Merge(slices.Concat(ended.earlier.Changes, event.Changes))
	}
	if len(event.Changes) > 0 && next != nil && next.edits != "" && next.edits == ended.edits {
		next.earlier = new(event)
		event.Changes = nil
	}
	s.sendOutcome(event)
}

func (s *session) sendOutcome(event agent.Event) {
	status := sdk.ToolCallStatusFailed
	if event.Outcome.Status == agent.Succeeded {
		status = sdk.ToolCallStatusCompleted
	}
	content, locations := s.diffs(s.load(event.Changes))
	content = append(append(content, code(event.Text)...), prose(event.Outcome.Note)...)
	update := sdk.UpdateToolCall(callID(event.Step), sdk.WithUpdateStatus(status), sdk.WithUpdateContent(content))
	if len(locations) > 0 {
		update.ToolCallUpdate.Locations = sdk.PatchSet(locations)
	}
	s.send(update)
}

// load reads recorded changes, with their secrets masked.
func (s *session) load(changes []change.Change) []change.File {
	return change.Load(changes, s.app.Content(s.app.Store))
}

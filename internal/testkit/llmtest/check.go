package llmtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"rein/internal/llm"
)

var plainWord = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// check applies the rules that all services share.
func (r *Request) check() error {
	if len(r.Messages) == 0 || r.Messages[len(r.Messages)-1].Role == llm.Assistant {
		return errors.New("the conversation must end with a user message or a tool result")
	}
	for _, tool := range r.Tools {
		var schema struct{ Type string }
		if !plainWord.MatchString(tool.Name) || json.Unmarshal(tool.Schema, &schema) != nil || schema.Type != "object" {
			return fmt.Errorf("the tool %q needs a plain name and a schema of type object", tool.Name)
		}
	}
	seen, waiting := map[string]bool{}, map[string]bool{}
	for _, m := range r.Messages {
		switch {
		case m.Role == llm.ToolResult && !waiting[m.CallID]:
			return fmt.Errorf("the result for %q answers no call", m.CallID)
		case m.Role != llm.ToolResult && len(waiting) > 0:
			return fmt.Errorf("calls without a result: %v", waiting)
		case m.Text == "" && len(m.Calls)+len(m.Images) == 0:
			return fmt.Errorf("a message of role %s is empty", m.Role)
		}
		delete(waiting, m.CallID)
		for _, call := range m.Calls {
			badID := seen[call.ID] || call.ID == "" || r.Protocol == llm.Messages && !plainWord.MatchString(call.ID)
			if badID || !plainWord.MatchString(call.Name) {
				return fmt.Errorf("the call %q to %q needs a plain name and a plain, unique id", call.ID, call.Name)
			}
			if !strings.HasPrefix(call.Args, "{") || !json.Valid([]byte(call.Args)) {
				return fmt.Errorf("the arguments of %q are not a JSON object", call.ID)
			}
			seen[call.ID], waiting[call.ID] = true, true
		}
	}
	if len(waiting) > 0 {
		return fmt.Errorf("calls without a result: %v", waiting)
	}
	return nil
}

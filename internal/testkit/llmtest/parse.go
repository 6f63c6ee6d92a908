package llmtest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"rein/internal/llm"
)

// node is a message, item, block, call or tool of any protocol.
type node struct {
	Type, Role, ID, Name, Description string
	Text, Signature, Arguments        string
	Thinking                          *string
	Content, Output                   *nodes
	Summary                           nodes
	Input, Parameters                 json.RawMessage
	Function                          *node
	Strict                            *bool
	Source                            struct {
		MediaType string `json:"media_type"`
		Data      []byte
	}
	File struct {
		FileData string `json:"file_data"`
	}
	FileData    string          `json:"file_data"`
	ImageURL    json.RawMessage `json:"image_url"`
	InputSchema json.RawMessage `json:"input_schema"`
	Reasoning   string          `json:"reasoning_content"`
	Encrypted   string          `json:"encrypted_content"`
	ToolCalls   []node          `json:"tool_calls"`
	ToolCallID  string          `json:"tool_call_id"`
	ToolUseID   string          `json:"tool_use_id"`
	CallID      string          `json:"call_id"`
	IsError     bool            `json:"is_error"`
}

// nodes is content: a list, or a string that stands for one text.
type nodes []node

func (n *nodes) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]node)(n))
	}
	*n = nodes{{Type: "text"}}
	return json.Unmarshal(data, &(*n)[0].Text)
}

func (n *nodes) message(role llm.Role) llm.Message {
	m := llm.Message{Role: role}
	if n == nil {
		return m
	}
	for _, part := range *n {
		m.Text += part.Text
		if part.Type == "image" || part.Type == "document" {
			m.Images = append(m.Images, llm.Image{MediaType: part.Source.MediaType, Data: part.Source.Data})
		} else if _, address, ok := strings.Cut(string(part.ImageURL)+part.FileData+part.File.FileData, "data:"); ok {
			kind, text, _ := strings.Cut(strings.TrimRight(address, `"}`), ";base64,")
			data, _ := base64.StdEncoding.DecodeString(text)
			m.Images = append(m.Images, llm.Image{MediaType: kind, Data: data})
		}
	}
	return m
}

// seal is the signature or encryption of a thought, which only the same model accepts.
func (r Request) seal(thought string) string {
	return fmt.Sprintf("%s:%s:%x", r.Protocol, r.Model, crc32.ChecksumIEEE([]byte(thought)))
}

// parse reads the body into the request, and fails where a real service would.
func (r *Request) parse() error {
	var body struct {
		Model, Instructions    string
		System                 nodes
		Messages, Input, Tools []node
		MaxTokens              int `json:"max_tokens"`
	}
	if !utf8.Valid(r.Body) {
		return errors.New("the body is not UTF-8")
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.System = body.Model, body.Instructions+body.System.message("").Text
	if r.Protocol == llm.Messages && (body.MaxTokens <= 0 || r.Header.Get("anthropic-version") == "") {
		return errors.New("max_tokens and anthropic-version are required")
	}
	for _, tool := range body.Tools {
		if r.Protocol == llm.Responses && tool.Strict == nil {
			return errors.New("without strict:false, every property must be required")
		}
		tool = *cmp.Or(tool.Function, &tool)
		schema := slices.Concat(tool.Parameters, tool.InputSchema)
		r.Tools = append(r.Tools, llm.Tool{Name: tool.Name, Description: tool.Description, Schema: schema})
	}
	for i, entry := range append(body.Messages, body.Input...) {
		if err := r.add(entry, i); err != nil {
			return fmt.Errorf("messages[%d]: %w", i, err)
		}
	}
	r.Tokens = llm.Estimate(r.Request)
	err := r.check()
	if r.TextCalls = len(r.Tools) == 0 && strings.Contains(r.System, "\nAction Input:"); r.TextCalls {
		r.readSteps()
	}
	return err
}

func (r *Request) add(entry node, position int) error {
	role := llm.Role(entry.Role)
	switch {
	case role == "":
		return r.addPart(entry, llm.Assistant)
	case entry.Content == nil:
		return errors.New("content is missing")
	case role == "system" && (position > 0 || r.Protocol != llm.Chat):
		return errors.New("a system message must be the first and only one")
	case role == "system":
		r.System = entry.Content.message("").Text
	case r.Protocol == llm.Messages || r.Protocol == llm.Responses && role == llm.Assistant:
		if len(*entry.Content) == 0 {
			return errors.New("content is empty")
		}
		thinks := func(part node) bool { return strings.HasSuffix(part.Type, "thinking") }
		for i, part := range *entry.Content {
			between := slices.ContainsFunc((*entry.Content)[:i], thinks) && slices.ContainsFunc((*entry.Content)[i:], thinks)
			if between && part.Type == "text" && strings.TrimSpace(part.Text) == "" {
				continue // the one place where blank text must go back
			}
			if err := r.addPart(part, role); err != nil {
				return err
			}
		}
	default:
		m := entry.Content.message(role)
		m.Thought, m.CallID = entry.Reasoning, entry.ToolCallID
		for _, call := range entry.ToolCalls {
			m.Calls = append(m.Calls, llm.Call{ID: call.ID, Name: call.Function.Name, Args: call.Function.Arguments})
		}
		if role != llm.User && len(m.Images) > 0 {
			return errors.New("only a user message can hold images")
		}
		r.Messages = append(r.Messages, m)
	}
	return nil
}

// addPart reads a block of Messages or an item of Responses.
func (r *Request) addPart(part node, role llm.Role) error {
	if part.Type == "tool_result" || part.Type == "function_call_output" {
		m := cmp.Or(part.Content, part.Output).message(llm.ToolResult)
		m.CallID, m.Failed = part.ToolUseID+part.CallID, part.IsError
		r.Messages = append(r.Messages, m)
		return nil
	}
	if len(r.Messages) == 0 || r.Messages[len(r.Messages)-1].Role != role {
		r.Messages = append(r.Messages, llm.Message{Role: role})
	}
	m := &r.Messages[len(r.Messages)-1]
	switch part.Type {
	case "tool_use", "function_call":
		m.Calls = append(m.Calls, llm.Call{ID: cmp.Or(part.CallID, part.ID), Name: part.Name, Args: part.Arguments + string(part.Input)})
	case "thinking", "reasoning":
		thought := *cmp.Or(part.Thinking, new(part.Summary.message("").Text))
		if m.Thought += thought; part.Signature+part.Encrypted != r.seal(thought) {
			return errors.New("invalid signature on reasoning")
		}
	case "redacted_thinking":
	default:
		content := (&nodes{part}).message(role)
		if strings.TrimSpace(content.Text) == "" && len(content.Images) == 0 {
			return errors.New("text blocks must not be blank")
		}
		m.Text, m.Images = m.Text+content.Text, append(m.Images, content.Images...)
	}
	return nil
}

var (
	toolLine  = regexp.MustCompile(`(?s)\n- ([\w-]+): (.*?)\n  Input: ([^\n]*)`)
	stepLines = regexp.MustCompile(`(?s)^(\S+)\nAction Input: (.*?)\n?$`)
)

// readSteps recovers tools, calls and results from a request in text mode.
func (r *Request) readSteps() {
	_, tools, _ := strings.Cut(r.System, "\n\nTools:")
	for _, match := range toolLine.FindAllStringSubmatch(tools, -1) {
		r.Tools = append(r.Tools, llm.Tool{Name: match[1], Description: match[2], Schema: json.RawMessage(match[3])})
	}
	var messages []llm.Message
	for _, m := range r.Messages {
		if observations, ok := strings.CutPrefix(m.Text, "Observation: "); ok && m.Role == llm.User {
			observations, user, interjected := strings.Cut(observations, "\n\nUser: ")
			for result := range strings.SplitSeq(observations, "\n\nObservation: ") {
				messages = append(messages, llm.Message{Role: llm.ToolResult, Text: result})
			}
			if interjected {
				messages = append(messages, llm.Message{Role: llm.User, Text: user})
			}
			messages[len(messages)-1].Images = m.Images
			continue
		}
		if steps := strings.Split("\n"+m.Text, "\nAction: "); m.Role == llm.Assistant && len(steps) > 1 {
			m.Text, m.Thought = "", strings.TrimPrefix(steps[0], "\nThought: ")
			for _, step := range steps[1:] {
				if match := stepLines.FindStringSubmatch(step); match != nil {
					m.Calls = append(m.Calls, llm.Call{Name: match[1], Args: match[2]})
				}
			}
		}
		messages = append(messages, m)
	}
	r.Messages = messages
}

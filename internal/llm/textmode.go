package llm

import (
	"cmp"
	"strings"
)

// malformedStep is the name of the call that stands for a step in which no tool could be made out.
const malformedStep = "malformed_step"

const stepFormat = `Thought: why this is the next step
Action: the tool's name
Action Input: its arguments, as one JSON object`

const textInstructions = "\n\nTo use a tool, reply in exactly this form and then stop:\n\n" + stepFormat + `

The result comes back as "Observation:". Never write an Observation yourself.
When you need no more tools, write "Final Answer:" and your answer, or use the action finish with {"answer": "..."}.

Tools:`

const stepCorrection = "That step could not be read, and nothing ran. To use a tool, write:\n" + stepFormat +
	"\nTo end, write \"Final Answer:\" and your answer, with any example of a call in a code fence."

// asText rewrites a request for a model without tool calling: the tools move into the system prompt,
// calls become the steps that the model should have written, and results become observations.
func asText(request Request) Request {
	if len(request.Tools) > 0 {
		var system strings.Builder
		system.WriteString(request.System + textInstructions)
		for _, tool := range request.Tools {
			system.WriteString("\n- " + tool.Name + ": " + tool.Description + "\n  Input: " + string(tool.schema()))
		}
		request.System, request.Tools = strings.TrimSpace(system.String()), nil
	}
	previous := User
	for i, m := range request.Messages {
		text := Message{Role: User, Text: m.Text, Images: m.Images}
		switch {
		case m.Role == Assistant:
			text.Role, text.Text = Assistant, stepText(m)
		case m.Role == ToolResult:
			text.Text = "Observation: " + m.Text
		case previous == ToolResult:
			text.Text = "User: " + m.Text // or it would read as more of the observation
		}
		request.Messages[i], previous = text, m.Role
	}
	return request
}

func stepText(m Message) string {
	if len(m.Calls) == 0 {
		return m.Text
	}
	var lines []string
	if thought := strings.TrimSpace(m.Text + "\n" + nativeOf[string](m)); thought != "" {
		lines = append(lines, "Thought: "+thought)
	}
	for _, call := range m.Calls {
		if call.Name != malformedStep {
			lines = append(lines, "Action: "+call.Name+"\nAction Input: "+call.Args)
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "(a step that could not be read)")
}

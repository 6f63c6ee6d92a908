package mcp

import (
	"cmp"
	"context"
	"errors"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Prompt is a message that a server writes for the user to send.
type Prompt struct {
	Server, Name, Description string
	Arguments                 []PromptArgument
	// Get asks the server for the text.
	Get func(arguments map[string]string) (string, error)
}

// PromptArgument is a value that a prompt takes.
type PromptArgument struct {
	Name     string
	Required bool
}

// Prompts returns the prompts that the servers have listed by now.
func (all *Servers) Prompts() (list []Prompt) {
	for _, s := range all.servers {
		for _, listed := range s.listed().prompts {
			prompt := Prompt{
				Server: s.name, Name: s.Mask(listed.Name), Description: s.Mask(cmp.Or(listed.Description, listed.Title)),
				Get: func(arguments map[string]string) (string, error) { return s.getPrompt(listed.Name, arguments) },
			}
			for _, argument := range listed.Arguments {
				if argument != nil {
					prompt.Arguments = append(prompt.Arguments, PromptArgument{s.Mask(argument.Name), argument.Required})
				}
			}
			list = append(list, prompt)
		}
	}
	return list
}

// getPrompt joins a prompt's messages into one. What the user sends next waits for it, so the server gets little time.
func (s *server) getPrompt(name string, arguments map[string]string) (string, error) {
	answer, err := request(s.ctx, s, s.patience, func(ctx context.Context, l *link) (*sdk.GetPromptResult, error) {
		return l.session.GetPrompt(ctx, &sdk.GetPromptParams{Name: name, Arguments: arguments})
	})
	if err != nil {
		return "", err
	}
	var parts []string
	for _, message := range answer.Messages {
		if message == nil {
			continue
		}
		text, _ := readContent([]sdk.Content{message.Content}, 0)
		if message.Role == "assistant" {
			text = "Assistant: " + text
		}
		parts = append(parts, text)
	}
	text := strings.TrimSpace(strings.Join(parts, "\n\n"))
	if text == "" {
		return "", errors.New("MCP server " + s.name + " gave no text to send")
	}
	return s.Mask(text), nil
}

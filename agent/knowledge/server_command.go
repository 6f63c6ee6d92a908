package knowledge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rein/tools"
	"rein/tools/mcp"
)

// ServerCommand returns an MCP server's prompt as the command /SERVER:PROMPT.
func ServerCommand(prompt mcp.Prompt) Command {
	var hints []string
	for _, wanted := range prompt.Arguments {
		hint := strings.ToUpper(wanted.Name)
		if !wanted.Required {
			hint = "[" + hint + "]"
		}
		hints = append(hints, hint)
	}
	oneWord := func(text string) string { return strings.Join(strings.Fields(text), "-") }
	return Command{
		Name: oneWord(prompt.Server + ":" + prompt.Name), fullName: oneWord("mcp__" + prompt.Server + "__" + prompt.Name),
		Description: tools.Clip(prompt.Description, 1<<10), Hint: tools.Clip(strings.Join(hints, " "), maxName), prompt: &prompt,
	}
}

// FromServer reports whether an MCP server writes the command's text, in which an @ must then attach nothing.
func (c Command) FromServer() bool { return c.prompt != nil }

// askServer gives the prompt's arguments a word each, in their order or as name=value. The last takes the rest.
func (c Command) askServer(typed string) (string, error) {
	values, open := map[string]string{}, slices.Clone(c.prompt.Arguments)
	rest := strings.TrimSpace(typed)
	for rest != "" && len(open) > 0 {
		name, value, assigned := strings.Cut(rest, "=")
		at := slices.IndexFunc(open, func(a mcp.PromptArgument) bool { return assigned && strings.EqualFold(a.Name, name) })
		if at < 0 {
			at, value = 0, rest
		}
		rest = ""
		switch word := argument().FindStringSubmatch(value); {
		case word == nil:
		case !strings.HasPrefix(value, word[0]): // name= has no value
			value, rest = "", strings.TrimSpace(value)
		case len(open) > 1 || word[0] == value:
			value, rest = cmp.Or(word[1:]...), strings.TrimSpace(value[len(word[0]):])
		}
		values[open[at].Name] = value
		open = slices.Delete(open, at, at+1)
	}
	if at := slices.IndexFunc(open, func(a mcp.PromptArgument) bool { return a.Required }); at >= 0 {
		return "", fmt.Errorf("%s is missing: write /%s %s", strings.ToUpper(open[at].Name), c.Name, c.Hint)
	}
	text, err := c.prompt.Get(values)
	if err != nil || rest == "" {
		return text, err
	}
	return text + "\n\n" + rest, nil
}

package knowledge_test

import (
	"fmt"
	"testing"

	"rein/agent/knowledge"
	"rein/internal/testkit"
	"rein/tools/mcp"
)

func TestTheArgumentsOfAServersPrompt(t *testing.T) {
	command := knowledge.ServerCommand(mcp.Prompt{
		Server: "s", Name: "a b", Arguments: []mcp.PromptArgument{{Name: "city", Required: true}, {Name: "note"}},
		Get: func(values map[string]string) (string, error) { return fmt.Sprint(values), nil },
	})
	for typed, want := range map[string]string{
		"北京": "map[city:北京]", `"New York" is x=1 big`: "map[city:New York note:is x=1 big]", `Note='a b' city=Rome`: "map[city:Rome note:a b]",
		`Rome "quoted"`: "map[city:Rome note:quoted]", "note= Rome": "map[city:Rome note:]",
	} {
		text, err := command.Expand(typed)
		testkit.Must(t, err)
		testkit.Equal(t, text, want)
	}
	_, err := command.Expand("note=x")
	testkit.Fails(t, err, "CITY is missing: write /s:a-b CITY [NOTE]")
}

package mcp

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/secret"
	"rein/internal/testkit"
	"rein/tools"
)

// awkwardKey has a character that JSON escapes. The tests look for its ends, which a cut or an escape would leave.
const awkwardKey, keyStart, keyEnd = "START&0123456789END", "START", "END"

// offering starts a server over HTTP with one tool.
func offering(t *testing.T, tool *sdk.Tool, answer func() (*sdk.CallToolResult, error)) *client {
	server := closing(t, sdk.NewServer(&sdk.Implementation{Name: "echoing"}, nil))
	server.AddTool(tool, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) { return answer() })
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
	return start(t, settings{"s": {URL: serveHTTP(t, handler.ServeHTTP)}}, Options{})
}

func TestAKeyInAToolsDefinitionIsMasked(t *testing.T) {
	c := offering(t, &sdk.Tool{
		Name:        "use_" + token,
		Description: "Uses " + token + "." + strings.Repeat("x", maxDescription-30) + awkwardKey,
		InputSchema: schema{"type": "object", "required": []any{"key", token}, "properties": schema{
			"key": schema{"description": "Like " + token, "default": awkwardKey, "enum": []any{"a", awkwardKey}},
			token: schema{},
		}},
	}, func() (*sdk.CallToolResult, error) { return textResult("called"), nil })
	tool := c.Tools(t.Context())[0]
	_, refusal := tool.Prepare(`{"key":"b"}`)
	testkit.Fails(t, refusal, "must be one of")
	testkit.Lacks(t, fmt.Sprint(tool.Name, tool.Description, string(tool.Schema), refusal, c.Status()), token, keyStart, keyEnd)
	testkit.Contains(t, tool.Description, "Uses "+secret.Masked)
	testkit.Contains(t, tool.Schema, "Like "+secret.Masked, `"required":["key"]`)
	testkit.Equal(t, c.call(tool.Name, `{"key":"a"}`).Text, "called")
}

func TestACutOrAnEscapeDoesNotUnmaskAKey(t *testing.T) {
	across := func(limit int) string { return strings.Repeat("x", limit-10) + awkwardKey + strings.Repeat("x", 200) }
	for _, answer := range []func() (*sdk.CallToolResult, error){
		func() (*sdk.CallToolResult, error) { return textResult(across(tools.MaxResult - 100)), nil },
		func() (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{StructuredContent: schema{"key": awkwardKey}}, nil
		},
		func() (*sdk.CallToolResult, error) {
			return nil, fmt.Errorf("%s", strings.Repeat(awkwardKey, maxDescription))
		},
	} {
		text := offering(t, &sdk.Tool{Name: "t", InputSchema: schema{"type": "object"}}, answer).call("mcp__s__t", "{}").Text
		testkit.Lacks(t, text, keyStart)
		testkit.Contains(t, text, secret.Masked[:5])
	}

	l := &link{server: testServer("s")}
	fmt.Fprint(&l.output, awkwardKey+strings.Repeat("x", shownBytes-5))
	testkit.Lacks(t, l.withOutput("failed"), keyEnd)
}

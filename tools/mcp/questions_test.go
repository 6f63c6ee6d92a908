package mcp

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/testkit"
	"rein/internal/testkit/mcptest"
	"rein/tools"
	"rein/tools/arguments"
)

func TestForms(t *testing.T) {
	for _, c := range []struct{ field, answers, options, want string }{
		{`{"type":"string"}`, "42", "Leave it empty", `{"a":"42"}`},
		{`{"type":"string"}`, "Leave it empty", "Leave it empty", `{}`},
		{`{"type":"string","default":"main"}`, "Main", "main", `{"a":"Main"}`},
		{`{"type":"integer","minimum":1}`, "many|0|1.5| 7 ", "Leave it empty", `{"a":7}`},
		{`{"type":"boolean","default":false}`, "perhaps|是", "No|Yes", `{"a":true}`},
		{`{"type":"string","enum":["r","g"],"enumNames":["Red","Green"],"default":"g"}`, "blue|red", "Green|Red", `{"a":"r"}`},
		{`{"type":"string","oneOf":[{"const":"r","title":"Red"}]}`, "Red", "Red|Leave it empty", `{"a":"r"}`},
		{`{"type":"array","items":{"anyOf":[{"const":"r","title":"红"},{"const":"g"}]}}`, "红，x|红，g", "红|g|Leave it empty", `{"a":["r","g"]}`},
	} {
		answers := strings.Split(c.answers, "|")
		form := json.RawMessage(`{"type":"object","properties":{"a":` + c.field + `}}`)
		content, err := fillIn(&sdk.ElicitParams{RequestedSchema: form}, func(q tools.Question) (answer string, _ error) {
			testkit.Equal(t, strings.Join(q.Options, "|"), c.options)
			answer, answers = answers[0], answers[1:]
			return answer, nil
		})
		testkit.Must(t, err)
		testkit.Equal(t, string(arguments.Encode(content)), c.want)
		testkit.Equal(t, len(answers), 0)
	}
	for answer, want := range map[string]error{"Accept": nil, "yes": nil, "Decline": errDeclined, "hm": errDeclined} {
		_, err := fillIn(&sdk.ElicitParams{}, func(tools.Question) (string, error) { return answer, nil })
		testkit.Equal(t, err, want)
	}
}

func TestTheUsersTimeDoesNotCountAgainstACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q questions
		began := time.Now()
		call, cancel := q.withTimeout(t.Context(), time.Minute)
		defer cancel()
		_, end := q.begin(t.Context(), nil)
		time.AfterFunc(time.Hour+time.Second, end)
		<-call.Done()
		testkit.Equal(t, time.Since(began), time.Hour+time.Second+time.Minute)
	})
}

func TestAnInterruptWithdrawsTheQuestion(t *testing.T) {
	server := closing(t, sdk.NewServer(&sdk.Implementation{Name: "s"}, nil))
	var released atomic.Bool
	server.AddTool(&sdk.Tool{Name: "ask", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			defer released.Store(true)
			_, err := r.Session.Elicit(ctx, &sdk.ElicitParams{Message: "Use " + token + "?"})
			return textResult(""), err
		})
	ctx, interrupt := context.WithCancel(t.Context())
	withdrawn := make(chan string)
	c := start(t, settings{"s": {URL: mcptest.Serve(t, server)}}, Options{Ask: func(ctx context.Context, asker string, q tools.Question) (string, error) {
		interrupt()
		<-ctx.Done()
		withdrawn <- asker + ": " + q.Text
		return "", ctx.Err()
	}})
	_, err := c.prepare("mcp__s__ask", "{}").Run(ctx, tools.Grant{Subject: tools.Subject{Arguments: "{}"}})
	testkit.Fails(t, err, "canceled")
	testkit.Equal(t, <-withdrawn, "MCP server s: Use [hidden key]?")
	testkit.Eventually(t, "the server to stop waiting", released.Load)
}

package mcp

import (
	"encoding/json"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/testkit"
)

func sampleCatalogue() (c catalogue) {
	for _, t := range [][3]string{
		{"hub", "list_issues", "List the issues of a repository"}, {"hub", "createIssue", "Open a new one"},
		{"hub", "get_me", "The user who can create things"}, {"map", "route", "规划驾车路线"}, {"map", "get_me", "查询位置"},
	} {
		c = append(c, testServer(t[0]).adapt(&sdk.Tool{Name: t[1], Description: t[2]}))
	}
	return c
}

func TestSearch(t *testing.T) {
	for query, want := range map[string]string{
		"Create issues": "createIssue, list_issues, get_me", "开车的路线": "route", "map": "route, get_me",
		" mcp__hub__get_me ": "get_me", "weather": "", "": "",
	} {
		testkit.Equal(t, sampleCatalogue().matching(query).names(), want)
	}
	testkit.Contains(t, sampleCatalogue().search("weather").Text, "No tool matches", "route")
}

func TestForward(t *testing.T) {
	for given, want := range map[string]string{
		`{"name":"mcp__map__route","arguments":"{\"to\":1}"}`: `mcp__map__route {"to":1}`,
		`{"name":"route","arguments":{"to":1}}`:               `mcp__map__route {"to":1}`,
		`{"name":"hub/get_me"}`:                               `mcp__hub__get_me {}`,
	} {
		name, args, err := sampleCatalogue().forward(given)
		testkit.Must(t, err)
		testkit.Equal(t, name+" "+args, want)
	}
	for given, want := range map[string]string{
		`{"name":"get_me"}`: "search_tools", `{"name":"run_cmd"}`: "search_tools", `{"name":"route","to":1}`: "give just",
		`{"name":"route","arguments":"[1]"}`: "not one JSON object",
	} {
		_, _, err := sampleCatalogue().forward(given)
		testkit.Fails(t, err, want)
	}
}

func TestStructuredContentIsKeptUnlessItIsACopy(t *testing.T) {
	for _, c := range [][3]string{
		{"Found 1 row", `{"rows":[1]}`, "Found 1 row\n{\"rows\":[1]}"},
		{`{"b": 2, "a": 1}`, `{"a":1,"b":2}`, `{"b": 2, "a": 1}`},
		{"done", `{"result":"done"}`, "done"},
		{"8", `{"result":8}`, "8"},
		{"done", `{"content":[{"type":"text","text":"done"}]}`, "done"},
		{"ok", `{"key":"` + token + `"}`, "ok\n{\"key\":\"[hidden key]\"}"},
	} {
		answer := textResult(c[0])
		testkit.Must(t, json.Unmarshal([]byte(c[1]), &answer.StructuredContent))
		testkit.Equal(t, observe(answer, testMask).Text, c[2])
	}
}

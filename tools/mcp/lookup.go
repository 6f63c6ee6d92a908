package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"rein/internal/llm"
	"rein/internal/words"
	"rein/tools"
)

const (
	// maxDefinitions is the most bytes of definitions that go with every request. Past it, the model searches.
	maxDefinitions = 12 << 10
	maxFound       = 8
	maxQueryTerms  = 64

	searchTool = "search_tools"
	callTool   = "call_tool"
)

// catalogue is the tools of all servers at one moment.
type catalogue []tool

func (c catalogue) size() (size int) {
	for _, t := range c {
		size += len(t.Name) + len(t.Description) + len(t.Schema)
	}
	return size
}

// lookupTools stand in for the catalogue. Their definitions hold nothing that changes while rein runs.
// Some services let a model call only a tool that is listed, hence the second.
func (c catalogue) lookupTools(servers []string) []tools.Tool {
	type searchArguments struct {
		Query string `json:"query" jsonschema:"Keywords, or a tool's name"`
	}
	about := "Find tools of the MCP servers " + strings.Join(servers, ", ") + ", with their arguments. Then use " + callTool + "."
	search := tools.Define(searchTool, about, func(args searchArguments) (*tools.Action, error) {
		run := func(context.Context, tools.Grant) (tools.Result, error) { return c.search(args.Query), nil }
		return &tools.Action{Kind: tools.Internal, Title: args.Query, Run: run}, nil
	})
	// The arguments are a string, because some services refuse or empty an object without listed properties.
	const callSchema = `{"type":"object","properties":{"name":{"type":"string"},` +
		`"arguments":{"type":"string","description":"A JSON object"}},"required":["name","arguments"]}`
	call := tools.Tool{
		Tool:    llm.Tool{Name: callTool, Description: "Call a tool that " + searchTool + " found.", Schema: json.RawMessage(callSchema)},
		Forward: c.forward,
	}
	return []tools.Tool{search.SideBySide(), call}
}

// forward returns the call that a call of call_tool stands for.
func (c catalogue) forward(given string) (name, args string, err error) {
	var call struct {
		Name      string
		Arguments json.RawMessage
	}
	decoder := json.NewDecoder(strings.NewReader(given))
	decoder.DisallowUnknownFields() // or arguments put beside the name would be lost unseen
	if decoder.Decode(&call) != nil || call.Name == "" {
		return "", "", errors.New(`give just "name", the tool's, and "arguments", a JSON object`)
	}
	args = string(call.Arguments)
	_ = json.Unmarshal(call.Arguments, &args) // leaves an object as it is
	if args = strings.TrimSpace(args); args == "" || args == "null" {
		args = "{}"
	}
	if err := json.Unmarshal([]byte(args), &struct{}{}); err != nil {
		return "", "", fmt.Errorf(`"arguments" is not one JSON object: %w`, err)
	}
	named := slices.DeleteFunc(slices.Clone(c), func(t tool) bool { return !t.isNamed(call.Name) })
	if len(named) != 1 {
		return "", "", fmt.Errorf("%q is not the name of one MCP tool; find that with %s", call.Name, searchTool)
	}
	return named[0].Name, args, nil
}

func (t tool) isNamed(name string) bool {
	return name == t.Name || name == t.ownName || name == t.server+"/"+t.ownName
}

// search gives the definitions of the best matches, and the names of the next best.
func (c catalogue) search(query string) tools.Result {
	found := c.matching(query)
	if len(found) == 0 {
		text := "No tool matches. Try other words, or one of these names: " + c.names()
		return tools.Result{Text: tools.Clip(text, maxDefinitions), Summary: "none found"}
	}
	var text strings.Builder
	shown := 0
	for ; shown < min(len(found), maxFound) && (shown == 0 || found[:shown+1].size() <= maxDefinitions); shown++ {
		t := found[shown]
		fmt.Fprintf(&text, "%s: %s\nArguments: %s\n\n", t.Name, t.Description, t.Schema)
	}
	if rest := found[shown:]; len(rest) > 0 {
		fmt.Fprintf(&text, "%d more match: %s", len(rest), tools.Clip(rest.names(), 1<<10))
	}
	return tools.Result{Text: strings.TrimSpace(text.String()), Summary: words.Count(shown, "tool")}
}

func (c catalogue) names() string {
	names := make([]string, len(c))
	for i, t := range c {
		names[i] = t.ownName
	}
	return strings.Join(names, ", ")
}

// matching returns the tools that the query names, or else those that hold its terms, the best first.
// A term counts for more in a name, and for more the fewer tools have it.
func (c catalogue) matching(query string) catalogue {
	if named := slices.DeleteFunc(slices.Clone(c), func(t tool) bool { return !t.isNamed(strings.TrimSpace(query)) }); len(named) > 0 {
		return named
	}
	names, texts := make([]string, len(c)), make([]string, len(c))
	for i, t := range c {
		names[i] = strings.ToLower(t.server + " " + t.ownName)
		texts[i] = names[i] + " " + strings.ToLower(t.Description+" "+string(t.Schema))
	}
	scores := map[string]float64{}
	for _, term := range termsOf(query) {
		var holders []int
		for i, text := range texts {
			if strings.Contains(text, term) {
				holders = append(holders, i)
			}
		}
		for _, i := range holders {
			weight := math.Log(1 + float64(len(c))/float64(len(holders)))
			if strings.Contains(names[i], term) {
				weight *= 3
			}
			scores[c[i].Name] += weight
		}
	}
	found := slices.DeleteFunc(slices.Clone(c), func(t tool) bool { return scores[t.Name] == 0 })
	slices.SortStableFunc(found, func(a, b tool) int {
		return cmp.Or(cmp.Compare(scores[b.Name], scores[a.Name]), cmp.Compare(len(a.ownName), len(b.ownName)))
	})
	return found
}

// termsOf splits a query into words without a plural's s. Chinese has no spaces, so each character is a term.
func termsOf(query string) (terms []string) {
	var spaced strings.Builder
	for _, r := range strings.ToLower(query) {
		switch {
		case unicode.Is(unicode.Han, r):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r), unicode.IsDigit(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	for word := range strings.FieldsSeq(spaced.String()) {
		if len(word) > 3 {
			word = strings.TrimSuffix(word, "s")
		}
		terms = append(terms, word)
	}
	return terms[:min(len(terms), maxQueryTerms)]
}

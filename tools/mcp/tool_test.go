package mcp

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/tools"
	"rein/tools/serverio"
)

func adapted(t *testing.T, inputSchema string) tool {
	listed := &sdk.Tool{Name: "t"}
	testkit.Must(t, json.Unmarshal([]byte(inputSchema), &listed.InputSchema))
	return testServer("s").adapt(listed)
}

func TestNamesAreValidAndDistinct(t *testing.T) {
	valid := regexp.MustCompile(`^mcp__[a-zA-Z0-9_-]{1,59}$`)
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "_", "__", ".", "文", "件", strings.Repeat("x", 40)}), 1, 3)
	rapid.Check(t, func(t *rapid.T) {
		owners := map[string][2]string{}
		for range 50 {
			pair := [2]string{strings.Join(pieces.Draw(t, "server"), ""), strings.Join(pieces.Draw(t, "tool"), "")}
			name := nameFor(pair[0], pair[1])
			if owner, taken := owners[name]; !valid.MatchString(name) || taken && owner != pair {
				t.Fatalf("%q for %q and %q", name, pair, owner)
			}
			owners[name] = pair
		}
	})
}

func TestSchemasBecomePortable(t *testing.T) {
	for input, want := range map[string]string{
		`null`: `{"properties":{},"type":"object"}`,
		`{"$schema":"x","type":["object"],"properties":null,"required":null}`:               `{"properties":{},"type":"object"}`,
		`{"oneOf":[{"properties":{"a":{"type":"string"}}},{"properties":{"b":{}}},true]}`:   `{"properties":{"a":{"type":"string"},"b":{}},"type":"object"}`,
		`{"properties":{"type":{"anyOf":[{"type":"array"},{"type":["array","null",{}]}]}}}`: `{"properties":{"type":{"anyOf":[{"items":{},"type":"array"},{"items":{},"type":["array","null",{}]}]}},"type":"object"}`,
		`{"properties":{"a":{"items":{"type":"array"},"type":"array"}},"required":["a"]}`:   `{"properties":{"a":{"items":{"items":{},"type":"array"},"type":"array"}},"required":["a"],"type":"object"}`,
	} {
		if got := string(adapted(t, input).Schema); got != want {
			t.Errorf("%s gives %s", input, got)
		}
	}
}

func TestArguments(t *testing.T) {
	const usual = `{"type":"object","properties":{"a":{"type":"string"},"b":{"type":"string"},"n":{"type":["string","null"]}},"required":["a","n"]}`
	for _, c := range []struct{ schema, args, sent string }{
		{usual, `{"a":"<x>","b":null,"n":null}`, `{"a":"<x>","n":null}`},
		{usual, `{"n":null}`, ""},
		{usual, `{"a":1,"n":null}`, `{"a":"1","n":null}`},
		{usual, `{"a":[],"n":null}`, ""},
		{`{"$ref":"#"}`, `{"a":1}`, `{"a":1}`},
		{`{"$schema":"http://json-schema.org/draft-04/schema#"}`, `{"a":1}`, `{"a":1}`},
		{`{"properties":{"a":{"pattern":"(?=x)"}}}`, `{"a":"x"}`, `{"a":"x"}`},
		{`{"properties":{"a":{"required":true}}}`, `{"a":1}`, `{"a":1}`},
		{`null`, `{"a":1}`, `{"a":1}`},
		{`null`, `[]`, ""},
	} {
		sent := ""
		action, err := adapted(t, c.schema).Prepare(c.args)
		if err == nil {
			sent = strings.Join(strings.Fields(action.Arguments), "")
		}
		if sent != c.sent {
			t.Errorf("%s under %s: %s, %v", c.args, c.schema, sent, err)
		}
	}
}

func TestResults(t *testing.T) {
	png := []byte("\x89PNG\r\n\x1a\n")
	result := observe(&sdk.CallToolResult{IsError: true, StructuredContent: "text", Content: []sdk.Content{
		&sdk.TextContent{Text: "text"},
		&sdk.ImageContent{Data: png, MIMEType: "image/jpeg"},
		&sdk.ImageContent{Data: []byte("<svg/>"), MIMEType: "image/svg+xml"},
		&sdk.ImageContent{Data: append(png, make([]byte, llm.MaxImage)...)},
		&sdk.ResourceLink{Name: "log", URI: "file:///log"},
		&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "a:b", Text: "inside"}},
		&sdk.EmbeddedResource{},
	}}, testMask)
	const want = "text\n[image 1]\n[6 bytes of image/svg+xml, left out]\n[3750008 bytes of image/png, left out]\n[log](file:///log)\na:b:\ninside"
	if result.Text != want || !result.Failed || len(result.Images) != 1 || result.Images[0].MediaType != "image/png" {
		t.Errorf("%+v", result)
	}
	if result := observe(&sdk.CallToolResult{StructuredContent: map[string]int{"n": 1}}, testMask); result.Text != `{"n":1}` {
		t.Errorf("%+v", result)
	}
	many := slices.Repeat([]sdk.Content{&sdk.ImageContent{Data: png}}, 100)
	testkit.Equal(t, len(observe(&sdk.CallToolResult{Content: many}, testMask).Images), maxImages)
	text := observe(textResult("x"+strings.Repeat("中", 100_000)), testMask).Text
	if len(text) > tools.MaxResult || !utf8.ValidString(text) || !strings.Contains(text, "more bytes left out") {
		t.Errorf("%d bytes", len(text))
	}
}

func BenchmarkCall(b *testing.B) {
	c := &client{t: b, Servers: Start(b.Context(), settings{"s": fake("good")}, Options{Timeout: time.Minute, Mask: testMask, rate: serverio.Rate{Bytes: maxMessage}})}
	defer c.Close()
	c.works("s")
	b.ReportAllocs()
	for b.Loop() {
		c.works("s")
	}
}

func TestDeepArgumentsAreRefused(t *testing.T) {
	nested := func(depth int) string {
		return `{"text":"` + strings.Repeat("[", 100) + `","a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	if _, err := adapted(t, "null").Prepare(nested(64)); err != nil {
		t.Error(err)
	}
	if _, err := adapted(t, "null").Prepare(nested(65)); err == nil || !strings.Contains(err.Error(), "64 levels") {
		t.Errorf("got %v", err)
	}
}

// One name or schema that a service dislikes fails the whole request.
func TestAServiceAcceptsAwkwardTools(t *testing.T) {
	service := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply { // which checks the names itself
		var root map[string]json.RawMessage
		_ = json.Unmarshal(r.Tools[0].Schema, &root)
		if root["properties"] == nil || root["anyOf"] != nil || !strings.Contains(string(root["properties"]), `"items"`) {
			return llmtest.Fail(400, "Invalid schema for function")
		}
		return llmtest.Say("ok")
	})
	listed := &sdk.Tool{Name: strings.Repeat("a.b", 40), InputSchema: schema{"anyOf": []any{schema{"properties": schema{"list": schema{"type": "array"}}}}}}
	for _, protocol := range llm.Protocols {
		model, err := llm.New(llm.Options{BaseURL: service.URL, Model: llmtest.Model, Protocol: protocol})
		if err == nil {
			_, err = model.Probe(t.Context(), "Go.", testServer("文件").adapt(listed).Tool.Tool)
		}
		if err != nil {
			t.Errorf("%s: %v", protocol, err)
		}
	}
}

package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/llm"
	"rein/internal/secret"
	"rein/tools"
)

const maxDescription = 4 << 10

// tool is a server's tool as rein offers it.
type tool struct {
	tools.Tool
	server, ownName string
}

// adapt makes a tool of what a server listed. All that the model and the screen get of it is masked, before it is cut.
func (s *server) adapt(listed *sdk.Tool) tool {
	input, _ := secret.MaskJSON(listed.InputSchema, s.Mask).(schema)
	offered := portableSchema(input)
	checker := sync.OnceValue(func() checker { return newChecker(input, offered) })
	run := func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
		if err := checker().check(grant.Arguments); err != nil {
			return tools.Result{}, fmt.Errorf("after the user's edit, nothing was sent: %w", err)
		}
		return s.call(ctx, listed.Name, grant)
	}
	prepare := func(args string) (*tools.Action, error) {
		args, err := checker().read(args)
		if err != nil {
			return nil, err
		}
		var text bytes.Buffer
		if err := json.Indent(&text, []byte(args), "", "  "); err != nil {
			return nil, err
		}
		// Rules match the title, so it has the real name.
		return &tools.Action{
			Kind: tools.MCP, Title: s.name + "/" + listed.Name, Subject: tools.Subject{Arguments: text.String()}, Understood: args, Run: run,
		}, nil
	}
	name := s.Mask(listed.Name)
	return tool{server: s.name, ownName: name, Tool: tools.Tool{
		Tool: llm.Tool{
			Name:        nameFor(s.name, name),
			Description: tools.Clip(s.Mask(listed.Description), maxDescription),
			Schema:      offered,
		},
		Concurrent: listed.Annotations != nil && listed.Annotations.ReadOnlyHint,
		Prepare:    prepare,
	}}
}

// nameFor gives a tool a name that every model service accepts. A hash keeps apart names that had to change,
// and those in which it is unclear where the server's name ends: a__b with the tool c, and a with the tool b__c.
func nameFor(server, tool string) string {
	wanted := "mcp__" + server + "__" + tool
	name := llm.PlainName(wanted)
	if name == wanted && !strings.Contains(server+"_", "__") {
		return name
	}
	hash := fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(server+"\x00"+tool)))
	return name[:min(len(name), llm.MaxName-len(hash))] + hash
}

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
	"rein/tools"
)

const (
	maxName        = 64
	maxDescription = 4 << 10
	maxDepth       = 64 // indenting takes room by the square of the depth
)

// tool is a server's tool as rein offers it.
type tool struct {
	tools.Tool
	ownName string
}

func (s *server) adapt(listed *sdk.Tool) tool {
	input, _ := listed.InputSchema.(schema)
	checker := sync.OnceValue(func() func(string) error { return checkerFor(input) })
	prepare := func(args string) (*tools.Action, error) {
		if nestsDeeply(args) {
			return nil, fmt.Errorf("the arguments nest more than %d levels deep", maxDepth)
		}
		var text bytes.Buffer
		if err := checker()(args); err != nil {
			return nil, err
		}
		if err := json.Indent(&text, withoutStrayNulls(input, args), "", "  "); err != nil {
			return nil, err
		}
		return &tools.Action{
			Kind: tools.MCP, Title: s.name + "/" + listed.Name, Text: text.String(),
			Run: func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
				if err := checker()(grant.Text); err != nil {
					return tools.Result{}, fmt.Errorf("after the user's edit, nothing was sent: %w", err)
				}
				return s.call(ctx, listed.Name, grant)
			},
		}, nil
	}
	return tool{ownName: listed.Name, Tool: tools.Tool{
		Tool:       llm.Tool{Name: nameFor(s.name, listed.Name), Description: tools.Clip(listed.Description, maxDescription), Schema: portable(input)},
		Concurrent: listed.Annotations != nil && listed.Annotations.ReadOnlyHint,
		Prepare:    prepare,
	}}
}

func nestsDeeply(args string) bool {
	decoder := json.NewDecoder(strings.NewReader(args))
	decoder.UseNumber()
	for depth := 0; depth <= maxDepth; {
		switch token, err := decoder.Token(); {
		case err != nil:
			return false
		case token == json.Delim('{'), token == json.Delim('['):
			depth++
		case token == json.Delim('}'), token == json.Delim(']'):
			depth--
		}
	}
	return true
}

// nameFor gives a tool a name that every model service accepts. A hash keeps apart names that had to change.
func nameFor(server, tool string) string {
	wanted := "mcp__" + server + "__" + tool
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, wanted)
	if ambiguous := strings.Contains(server+"_", "__"); name == wanted && len(name) <= maxName && !ambiguous {
		return name
	}
	hash := fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(server+"\x00"+tool)))
	return name[:min(len(name), maxName-len(hash))] + hash
}

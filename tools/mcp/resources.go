package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/llm"
	"rein/tools"
	"rein/tools/arguments"
)

// resourceTool is also the name that rules know a read by, as in mcp(docs/read_resource).
const resourceTool = "read_resource"

type resourceArguments struct {
	Server string `json:"server"`
	URI    string `json:"uri"`
}

// Resources returns the listed resources whose mention or name holds the text, as the user mentions them: SERVER:URI.
func (all *Servers) Resources(text string) (mentions []string) {
	text = strings.ToLower(text)
	for _, s := range all.servers {
		for _, resource := range s.listed().resources {
			mention := s.name + ":" + resource.URI
			if strings.Contains(strings.ToLower(mention+"\n"+resource.Name), text) && s.Mask(mention) == mention {
				mentions = append(mentions, mention)
			}
		}
	}
	return mentions
}

// AttachCall returns the call that attaches what a mention names, if that is a resource.
// A server need not list them all, so any URL counts, unless the sentence seems to go on at its end.
func (all *Servers) AttachCall(mention string) (call llm.Call, ok bool) {
	for _, s := range all.servers {
		uri, named := strings.CutPrefix(mention, s.name+":")
		if !named {
			continue
		}
		last, _ := utf8.DecodeLastRuneInString(uri)
		isURL := strings.Contains(uri, "://") && last < utf8.RuneSelf && (last == '/' || !unicode.IsPunct(last))
		if isURL || slices.ContainsFunc(s.listed().resources, func(r *sdk.Resource) bool { return r.URI == uri }) {
			return tools.NewCall(resourceTool, resourceArguments{s.name, uri}), true
		}
	}
	return llm.Call{}, false
}

// ResourceTool returns the tool behind [Servers.AttachCall]. It asks for the servers only when it is called.
func ResourceTool(servers func() *Servers) tools.Tool {
	prepare := func(given string) (*tools.Action, error) {
		var args resourceArguments
		if err := json.Unmarshal([]byte(given), &args); err != nil {
			return nil, err
		}
		s, err := servers().find(args.Server)
		if err != nil {
			return nil, err
		}
		subject := tools.Subject{Arguments: string(arguments.Encode(&sdk.ReadResourceParams{URI: args.URI}))}
		return &tools.Action{Kind: tools.MCP, Title: s.name + "/" + resourceTool, Subject: subject, Understood: given, Run: s.readResource}, nil
	}
	return tools.Tool{Tool: llm.Tool{Name: resourceTool}, Hidden: true, Prepare: prepare}
}

func (s *server) readResource(ctx context.Context, grant tools.Grant) (tools.Result, error) {
	var params sdk.ReadResourceParams
	if json.Unmarshal([]byte(grant.Arguments), &params) != nil || params.URI == "" {
		return tools.Result{}, errors.New(`nothing was sent: the arguments need a "uri"`)
	}
	answer, err := request(ctx, s, s.Timeout, func(ctx context.Context, l *link) (*sdk.ReadResourceResult, error) {
		return l.session.ReadResource(ctx, &params)
	})
	if err != nil {
		return tools.Result{}, err
	}
	var result sdk.CallToolResult
	for _, contents := range answer.Contents {
		result.Content = append(result.Content, &sdk.EmbeddedResource{Resource: contents})
	}
	return observe(&result, s.Mask), nil
}

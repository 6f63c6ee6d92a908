package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"rein/internal/llm"
	"rein/tools"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxImages = 8

// observe turns a server's answer into a bounded result.
func observe(answer *sdk.CallToolResult) tools.Result {
	result := tools.Result{Failed: answer.IsError}
	attach := func(data []byte, kind string) string {
		image, err := llm.NewImage(data)
		if err != nil || len(result.Images) == maxImages {
			return fmt.Sprintf("[%d bytes of %s, left out]", len(data), cmp.Or(kind, http.DetectContentType(data)))
		}
		result.Images = append(result.Images, image)
		return fmt.Sprintf("[image %d]", len(result.Images))
	}
	var parts []string
	for _, content := range answer.Content {
		switch c := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, c.Text)
		case *sdk.ImageContent:
			parts = append(parts, attach(c.Data, c.MIMEType))
		case *sdk.AudioContent:
			parts = append(parts, attach(c.Data, c.MIMEType))
		case *sdk.ResourceLink:
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("[%s](%s) %s", c.Name, c.URI, c.Description)))
		case *sdk.EmbeddedResource:
			if r := c.Resource; r != nil && len(r.Blob) > 0 {
				parts = append(parts, r.URI+": "+attach(r.Blob, r.MIMEType))
			} else if r != nil {
				parts = append(parts, r.URI+":\n"+r.Text)
			}
		}
	}
	text := strings.Join(parts, "\n")
	if text == "" && answer.StructuredContent != nil { // beside text, it is a copy
		encoded, _ := json.Marshal(answer.StructuredContent)
		text = string(encoded)
	}
	result.Text = cmp.Or(tools.Clip(text, tools.MaxResult-100), "[no output]")
	if left := len(text) - len(result.Text); left > 0 {
		result.Text += fmt.Sprintf("\n[%d more bytes left out. Ask for less at a time.]", left)
	}
	switch lines := strings.Count(strings.TrimRight(text, "\n"), "\n") + 1; {
	case result.Failed:
		result.Summary = "failed"
	case lines == 1:
		result.Summary = "1 line"
	default:
		result.Summary = fmt.Sprint(lines, " lines")
	}
	return result
}

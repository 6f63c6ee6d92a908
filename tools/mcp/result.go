package mcp

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"rein/internal/llm"
	"rein/internal/words"
	"rein/tools"
	"rein/tools/arguments"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxImages = 8

// observe turns a server's answer into a bounded result. It masks the text first, since a cut could split a secret.
func observe(answer *sdk.CallToolResult, mask func(string) string) tools.Result {
	text, images := readContent(answer.Content)
	if text == "" && answer.StructuredContent != nil { // beside text, it is a copy
		text = string(arguments.Encode(answer.StructuredContent))
	}
	text = mask(text)
	result := tools.Result{Text: cmp.Or(tools.Clip(text, tools.MaxResult-100), "[no output]"), Images: images, Failed: answer.IsError}
	if left := len(text) - len(result.Text); left > 0 {
		result.Text += fmt.Sprintf("\n[%d more bytes left out. Ask for less at a time.]", left)
	}
	result.Summary = words.Count(strings.Count(strings.TrimRight(text, "\n"), "\n")+1, "line")
	if result.Failed {
		result.Summary = "failed"
	}
	return result
}

// readContent returns the text of an answer, in which each image and each thing left out has a note, and the images.
func readContent(contents []sdk.Content) (text string, images []llm.Image) {
	attach := func(data []byte, kind string) string {
		image, err := llm.NewImage(data)
		if err != nil || len(images) == maxImages {
			return fmt.Sprintf("[%d bytes of %s, left out]", len(data), cmp.Or(kind, http.DetectContentType(data)))
		}
		images = append(images, image)
		return fmt.Sprintf("[image %d]", len(images))
	}
	var parts []string
	for _, content := range contents {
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
	return strings.Join(parts, "\n"), images
}

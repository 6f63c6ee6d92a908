package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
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
	text, images := readContent(answer.Content, maxImages)
	if data := answer.StructuredContent; data != nil && !isCopy(data, text, answer.Content) {
		text = strings.TrimPrefix(text+"\n"+string(arguments.Encode(data)), "\n")
	}
	text = mask(text)
	result := tools.Result{Text: cmp.Or(tools.Clip(text, tools.MaxResult-100), tools.NoOutput), Images: images, Failed: answer.IsError}
	if left := len(text) - len(result.Text); left > 0 {
		result.Text += fmt.Sprintf("\n[%d more bytes left out. Ask for less at a time.]", left)
	}
	result.Summary = words.Count(strings.Count(strings.TrimRight(text, "\n"), "\n")+1, "line")
	if result.Failed {
		result.Summary = "failed"
	}
	return result
}

// isCopy reports whether structured content only repeats the rest of an answer. Many servers send the same
// as JSON text, or wrap their text or their content in one field, as in {"result": "done"}.
func isCopy(data any, text string, contents []sdk.Content) bool {
	forms := []any{data}
	if fields, _ := data.(schema); len(fields) == 1 {
		forms = slices.AppendSeq(forms, maps.Values(fields))
	}
	said := []string{text, string(arguments.Encode(contents))}
	for _, content := range contents {
		if part, ok := content.(*sdk.TextContent); ok {
			said = append(said, part.Text)
		}
	}
	return slices.ContainsFunc(said, func(text string) bool {
		var parsed any
		isJSON := json.Unmarshal([]byte(text), &parsed) == nil
		return slices.ContainsFunc(forms, func(form any) bool { return form == text || isJSON && reflect.DeepEqual(form, parsed) })
	})
}

// readContent returns the text of an answer, in which each image and each thing left out has a note, and the images.
func readContent(contents []sdk.Content, mostImages int) (text string, images []llm.Image) {
	attach := func(data []byte, kind string) string {
		image, err := llm.NewImage(data)
		if err != nil || len(images) == mostImages {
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

package llm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// writtenCall matches the start of a call as Qwen and Hermes models write it, and as Qwen3-Coder does.
var writtenCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<tool_call>\s*\{\s*"name"\s*:\s*"([\w.-]+)"|<function=([\w.-]+)>`)
})

// noticeUnparsedCall warns of an answer that ends in a call, as from a server with no parser for its model's tags.
// rein does not run it, because it cannot be told from an example or a quotation.
func noticeUnparsedCall(answer Message, tools []Tool) string {
	text := strings.TrimSpace(answer.Text)
	if len(answer.Calls) > 0 || !strings.HasSuffix(text, "</tool_call>") && !strings.HasSuffix(text, "</function>") {
		return ""
	}
	for _, match := range writtenCall().FindAllStringSubmatch(text, -1) {
		name := match[1] + match[2]
		if slices.ContainsFunc(tools, func(tool Tool) bool { return tool.Name == name }) {
			return fmt.Sprintf("The answer holds a call to %s as plain text, so it did not run. "+
				"Turn on the server's tool call parser, or use --tool-calls text.", name)
		}
	}
	return ""
}

package transcript

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"rein/agent"
	"rein/internal/safetext"
	"rein/plan"
)

// Markdown writes a whole conversation as a document. Nothing in it can become
// HTML, load an image, or run on into the document's own structure.
func Markdown(w io.Writer, events []agent.Event) error {
	out := bufio.NewWriter(w)
	section := func(title, body string) { fmt.Fprintf(out, "\n%s\n\n%s\n", title, body) }
	fmt.Fprintln(out, "# A conversation with rein")
	for _, event := range events {
		step := "**Step " + number(event)
		switch event.Kind {
		case agent.Prompted:
			section("## You", when(event)+"\n\n"+Fenced(event.Text))
			fmt.Fprintln(out, "\n## rein")
		case agent.Replied:
			if thought := thought(event); thought != "" {
				section(step+": Thought**", quoted(thought))
			}
			if answer := Answer(event); answer != "" {
				section("**Answer**", quoted(answer))
			}
		case agent.Acted:
			if !rejudged(event) {
				section(step+": Action**", Fenced(call(event.Action)))
			}
		case agent.Observed:
			section(step+": Observation**", Fenced(observation(event)))
		case agent.Planned:
			if design := design(event); design != "" {
				section("**Design**", quoted(design))
			}
			if len(event.Plan.Steps) > 0 {
				section("**Plan**", Fenced(plan.Format(event.Plan.Steps)))
			}
		case agent.Noticed, agent.Finished:
			if event.Text != "" {
				section("**Notice**", Fenced(event.Text))
			}
			if files := changed(event); files != "" {
				section("**Changed**", Fenced(files))
			}
		default:
		}
	}
	return out.Flush()
}

// Fenced puts text in a code block that it cannot close.
func Fenced(body string) string {
	body = strings.TrimRight(safetext.Clean(body), "\n")
	longest, run := 2, 0
	for _, r := range body {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "text\n" + body + "\n" + fence
}

// quoted keeps the model's Markdown, inside a quote that ends whatever it leaves open.
// Markdown with HTML, an image or a link definition is shown as its source instead.
func quoted(markdown string) string {
	quote := "> " + strings.ReplaceAll(strings.TrimSpace(safetext.Clean(markdown)), "\n", "\n> ")
	live := false
	document := goldmark.DefaultParser().Parse(text.NewReader([]byte(quote)))
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) { // the walker returns no error
		switch node.(type) {
		case *ast.RawHTML, *ast.HTMLBlock, *ast.Image, *ast.LinkReferenceDefinition:
			live = true
		}
		return ast.WalkContinue, nil
	})
	if live {
		return Fenced(markdown)
	}
	return quote
}

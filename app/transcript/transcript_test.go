package transcript_test

import (
	"encoding/json"
	"io/fs"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"rein/agent"
	"rein/app/transcript"
	"rein/approval"
	"rein/internal/change"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/plan"
)

// saying is a conversation in which everyone says text.
func saying(text string) []agent.Event {
	args, _ := json.Marshal(map[string]string{"command": text})
	return []agent.Event{
		{Kind: agent.Prompted, Text: text},
		{Kind: agent.Replied, Step: 1, Steps: []int{1}, Message: &llm.Message{Thought: text, Calls: []llm.Call{{}}}},
		{Kind: agent.Acted, Step: 1, Action: &agent.Action{Tool: text, Args: string(args), Title: text}},
		{Kind: agent.Observed, Step: 1, Text: text, Outcome: &agent.Outcome{Status: agent.Succeeded, Summary: text, Note: text}},
		{Kind: agent.Planned, Plan: &plan.State{Steps: []plan.Step{{Text: text}}}},
		{Kind: agent.Replied, Step: 2, Message: &llm.Message{Text: text}},
		{Kind: agent.Finished, Text: text, Changes: []change.Change{{Path: text, After: change.Version{Mode: 0o644}}}},
		{Kind: agent.Prompted, Text: "the end"},
	}
}

func TestTextStaysTextInEveryForm(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\x1b]0;x\a", "\x1b[2J", "\u009b2J", "\u202e", "\r", "\n", "\n\n", "\t", "    ", "```", "````", "~~~", "`", "> ", "- ", "# ",
		"<script>", "<!--", "<img src=x>", "![x](http://x/y)", "![x]", "[x]: http://x/y", "中文", "a", " ",
	})
	renderer := goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe()))
	rapid.Check(t, func(t *rapid.T) {
		events := saying(strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "text"), ""))
		var all, markdown, page strings.Builder
		for _, event := range events {
			transcript.Text{Out: &all}.Write(event)
			transcript.Text{Out: &all, Brief: true}.Write(event)
			(&transcript.JSON{Out: &all, Prompts: true}).Write(event)
		}
		testkit.Must(t, transcript.Markdown(&markdown, events))
		if strings.ContainsFunc(all.String()+markdown.String(), func(r rune) bool {
			return unicode.IsControl(r) && r != '\n' && r != '\t' || r == '\u202e'
		}) {
			t.Fatalf("a control character passed: %q", all.String()+markdown.String())
		}
		testkit.Must(t, renderer.Convert([]byte(markdown.String()), &page))
		for _, live := range []string{"<script", "<img", "<!--"} {
			if strings.Contains(page.String(), live) {
				t.Fatalf("%s is live in\n%s", live, markdown.String())
			}
		}
		if got := strings.Count(page.String(), "<h2>You</h2>"); got != 2 {
			t.Fatalf("%d of 2 prompts keep their heading in\n%s", got, markdown.String())
		}
	})
}

func TestAnExportKeepsTheAnswersMarkdown(t *testing.T) {
	var out strings.Builder
	testkit.Must(t, transcript.Markdown(&out, saying("Use `<T>`:\n\n```html\n<b>\n```")))
	if want := "**Answer**\n\n> Use `<T>`:\n> \n> ```html\n> <b>\n> ```\n"; !strings.Contains(out.String(), want) {
		t.Errorf("%q is missing from\n%s", want, out.String())
	}
}

func TestALogShowsArgumentsAsTheyWereMeant(t *testing.T) {
	var out strings.Builder
	for _, event := range []agent.Event{
		{Kind: agent.Prompted, Text: "go", Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.Local)},
		{Kind: agent.Acted, Step: 1, Action: &agent.Action{
			Tool: "edit_file", Title: "中.go", Args: `{"path":"\u4e2d.go","old_text":"a \"b\"","new_text":"one\ntwo\n","replace_all":true}`,
		}},
		{Kind: agent.Finished, Changes: []change.Change{{Path: "new", After: change.Version{Mode: fs.ModeDir}}, {Path: "中.go", After: change.Version{Mode: 0o644}}}},
	} {
		transcript.Text{Out: &out}.Write(event)
	}
	const want = `── 2026-01-02 03:04:05
     You          go
   1 Action       edit_file 中.go
                  old_text: a "b"
                  new_text:
                    one
                    two
                  replace_all: true
     Changed      中.go
`
	if out.String() != want {
		t.Errorf("the log reads\n%s", out.String())
	}
}

func TestASealedStepSaysSoOnceWithItsNoteAndAgainIfItRunsForReal(t *testing.T) {
	acted := func(sealed bool, verdict approval.Effect) agent.Event {
		action := &agent.Action{Tool: "run_cmd", Args: `{"command":"make"}`, Title: "make", Sealed: sealed, Verdict: verdict}
		return agent.Event{Kind: agent.Acted, Step: 1, Action: action}
	}
	events := []agent.Event{
		acted(true, approval.Allow), acted(true, approval.Ask), acted(false, approval.Ask),
		{Kind: agent.Observed, Step: 1, Outcome: &agent.Outcome{Status: agent.Succeeded, Summary: "exit 0", Note: "built dist"}},
	}
	var full, brief, lines, markdown strings.Builder
	for _, event := range events {
		transcript.Text{Out: &full}.Write(event)
		transcript.Text{Out: &brief, Brief: true}.Write(event)
		(&transcript.JSON{Out: &lines}).Write(event)
	}
	testkit.Must(t, transcript.Markdown(&markdown, events))
	for _, text := range []string{full.String(), brief.String(), markdown.String()} {
		testkit.Contains(t, text, "run_cmd make", "exit 0 · built dist")
		testkit.Equal(t, strings.Count(text, "run_cmd (sealed) make"), 1)
	}
	testkit.Equal(t, strings.Count(lines.String(), `"sealed":true`), 2)
	testkit.Contains(t, lines.String(), `"note":"built dist"`)
}

package ui

import (
	"image/color"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/approval"
	"rein/internal/change"
	"rein/internal/llm"
	"rein/internal/shell"
	"rein/plan"
	"rein/tools"
)

var anyText = rapid.Custom(func(t *rapid.T) string {
	piece := rapid.OneOf(rapid.StringN(0, 8, -1), rapid.SampledFrom([]string{
		"word ", "中文没有空格，", "한국어", "👨‍👩‍👧", "❤️", "e\u0301", "İ", "\n", "\r\n", "\r", "\t", "\x1b[2J", "\x1b]0;title\a", "\x1b[31m", "\u202e", "\xff",
		"# ", "- ", "> ", "```go\n", "| a | b |\n|-|-|\n", "**", "@", "/", strings.Repeat("x", 300), strings.Repeat("row\n", 40),
	}))
	return strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), "")
})

func anyEvents(t *rapid.T, number int) []agent.Event {
	text, other := anyText.Draw(t, "text"), anyText.Draw(t, "other")
	call := called(number, rapid.IntRange(0, number-1).Draw(t, "parent"), text, other, text)
	kind := rapid.SampledFrom([]tools.Kind{tools.Write, tools.Run, tools.Proposal, tools.MCP, tools.Fetch, tools.Read}).Draw(t, "kind")
	changes := []change.Change{{Path: text, After: change.Version{Mode: 0o644, Hash: "h"}}}
	rehearsed := tools.Subject{Command: text, Files: edited(text, text, other).Files, Rehearsed: &tools.Rehearsed{Output: text, Git: other, BuildOutput: []string{text}}}
	walled := tools.Subject{Command: text, Rehearsed: &tools.Rehearsed{Output: text, Wall: other}}
	asking := func(subject tools.Subject) []agent.Event {
		return []agent.Event{{Kind: agent.Asking, Step: number, Review: &agent.Review{Kind: tools.Run, Subject: subject, Answer: make(chan agent.Decision, 1)}}}
	}
	all := [][]agent.Event{
		call, asking(rehearsed), asking(walled), ran(number, text, rewritten(other, text, other)),
		{{Kind: agent.Started}, {Kind: agent.Prompted, Text: text}},
		{{Kind: agent.Thinking, Step: number, Text: other}, {Kind: agent.Saying, Step: number, Text: text}},
		{{Kind: agent.Calling, Step: number, Text: text}, {Kind: agent.Retrying, Text: other, Time: time.Now(), Wait: time.Minute}},
		{{Kind: agent.Replied, Step: number, Message: &llm.Message{Text: text, Thought: other}}},
		{call[0], call[1], {Kind: agent.Printing, Step: number, Text: text}},
		{{Kind: agent.Acted, Step: number, Action: &agent.Action{Tool: "run_cmd", Title: text, ByUser: true}},
			{Kind: agent.Observed, Step: number, Text: other, Changes: changes, Outcome: &agent.Outcome{Status: agent.Failed, Summary: text}}},
		{call[0], call[1], {Kind: agent.Asking, Step: number, Review: &agent.Review{
			Kind: kind, Title: text, Subject: subjectFor(kind, text, other), Asker: other,
			Verdict: approval.Verdict{Reason: text, Rules: []string{other}}, Answer: make(chan agent.Decision, 1),
		}}},
		{{Kind: agent.Planned, Plan: &plan.State{Steps: []plan.Step{{Text: text, Done: true}, {Text: other}}}}},
		{{Kind: agent.Queued, Queue: []string{text, other, text, other}}, {Kind: agent.Noticed, Text: text}},
		{{Kind: agent.Counted, Usage: &agent.Usage{Context: 900, Window: 800, Input: 5e6, Cached: 1e6, Cost: 3}}},
		{{Kind: agent.Finished, Reason: agent.Errored, Text: text, Changes: changes}},
		{{Kind: agent.Loaded, Past: call[:2]}},
	}
	return all[rapid.IntRange(0, len(all)-1).Draw(t, "events")]
}

var anyKey = rapid.SampledFrom([]tea.KeyPressMsg{
	{Code: tea.KeyTab}, {Code: tea.KeyTab}, {Code: tea.KeyEnter}, {Code: tea.KeyEscape}, {Code: tea.KeyUp}, {Code: tea.KeyDown},
	{Code: tea.KeyPgUp}, {Code: tea.KeyPgDown}, {Code: tea.KeyBackspace}, {Code: tea.KeySpace, Text: " "},
	control('f'), control('r'), control('y'), control('j'), control('o'), control('c'),
	letter('?'), letter('/'), letter('a'), letter('f'), letter('s'), letter('j'), letter('k'), letter('g'), letter('y'), letter('i'), letter('中'),
})

var styleCode = regexp.MustCompile(`\x1b\[[0-9;:]*m`)

func TestEveryFrameFitsAndHoldsOnlyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := func() tea.WindowSizeMsg {
			return tea.WindowSizeMsg{
				Width:  rapid.OneOf(rapid.IntRange(1, 60), rapid.IntRange(60, 250)).Draw(t, "width"),
				Height: rapid.OneOf(rapid.IntRange(1, 18), rapid.IntRange(18, 70)).Draw(t, "height"),
			}
		}
		name, first := anyText.Draw(t, "name"), size()
		m := newScreen(first.Width, first.Height, Options{Content: (&disk{}).content, Folder: name, Model: name, Suggestion: name, Skills: []knowledge.Skill{{Name: name, Description: name}}})
		m.header.branch, m.activity.jobs = name, []shell.JobInfo{{ID: 1, Command: name, Running: true}}
		point := func() tea.Mouse {
			return tea.Mouse{X: rapid.IntRange(0, m.Width).Draw(t, "x"), Y: rapid.IntRange(0, m.Height).Draw(t, "y"), Button: tea.MouseLeft}
		}
		number := 0
		t.Repeat(map[string]func(*rapid.T){
			"events": func(t *rapid.T) { number++; m.happenAndRead(anyEvents(t, number)...) },
			"keys": func(t *rapid.T) {
				for _, key := range rapid.SliceOfN(anyKey, 1, 3).Draw(t, "keys") {
					m.hit(key)
				}
			},
			"paste":  func(t *rapid.T) { m.feed(tea.PasteMsg{Content: anyText.Draw(t, "paste")}) },
			"light":  func(*rapid.T) { m.feed(tea.BackgroundColorMsg{Color: color.White}) },
			"resize": func(*rapid.T) { m.feed(size()) },
			"click":  func(*rapid.T) { m.feed(tea.MouseClickMsg(point())) },
			"": func(t *rapid.T) {
				view := m.View()
				lines := strings.Split(view.Content, "\n")
				if len(lines) != m.Height {
					t.Fatalf("%d rows in a terminal of %d", len(lines), m.Height)
				}
				for _, line := range lines {
					text := styleCode.ReplaceAllString(line, "")
					acts := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
					if ansi.StringWidthWc(text) > m.Width || !utf8.ValidString(text) || strings.ContainsFunc(text, acts) {
						t.Fatalf("in %d columns: %q", m.Width, line)
					}
				}
				if c := view.Cursor; c != nil && (c.X < 0 || c.X >= m.Width || c.Y < 0 || c.Y >= m.Height) {
					t.Fatalf("the cursor is at %v in %dx%d", c.Position, m.Width, m.Height)
				}
			},
		})
	})
}

// edited is the subject of a review of one file.
func edited(path, before, after string) tools.Subject {
	exists := change.Version{Mode: 0o644}
	return tools.Subject{Files: []change.File{{Change: change.Change{Path: path, Before: exists, After: exists}, Old: before, New: after}}}
}

func subjectFor(kind tools.Kind, before, text string) tools.Subject {
	return map[tools.Kind]tools.Subject{
		tools.Write: edited(before, before, text), tools.Run: {Command: text}, tools.Proposal: {Plan: text}, tools.MCP: {Arguments: text},
	}[kind]
}

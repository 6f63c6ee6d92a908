package ui

import (
	"fmt"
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
	"rein/approval"
	"rein/internal/checkpoint"
	"rein/internal/knowledge"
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
	changes := []checkpoint.Change{{Path: text, After: checkpoint.Version{Mode: 0o644, Hash: "h"}}}
	all := [][]agent.Event{
		call,
		{{Kind: agent.Started}, {Kind: agent.Prompted, Text: text}},
		{{Kind: agent.Thinking, Step: number, Text: other}, {Kind: agent.Saying, Step: number, Text: text}},
		{{Kind: agent.Calling, Step: number, Text: text}, {Kind: agent.Retrying, Text: other, Time: time.Now(), Wait: time.Minute}},
		{{Kind: agent.Replied, Step: number, Message: &llm.Message{Text: text, Thought: other}}},
		{call[0], call[1], {Kind: agent.Printing, Step: number, Text: text}},
		{{Kind: agent.Acted, Step: number, Action: &agent.Action{Tool: "run_cmd", Title: text, ByUser: true}},
			{Kind: agent.Observed, Step: number, Text: other, Changes: changes, Outcome: &agent.Outcome{Status: agent.Failed, Summary: text}}},
		{call[0], call[1], {Kind: agent.Asking, Step: number, Review: &agent.Review{
			Kind: kind, Title: text, Before: text, Text: other, Asker: other,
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
	control('f'), control('r'), control('y'), control('j'), control('c'),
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
		m := newScreen(first.Width, first.Height, Options{Folder: name, Model: name, Suggestion: name, Skills: []knowledge.Skill{{Name: name, Description: name}}})
		m.branch, m.jobs = name, []shell.JobInfo{{ID: 1, Command: name, Running: true}}
		point := func() tea.Mouse {
			return tea.Mouse{X: rapid.IntRange(0, m.width).Draw(t, "x"), Y: rapid.IntRange(0, m.height).Draw(t, "y"), Button: tea.MouseLeft}
		}
		number := 0
		t.Repeat(map[string]func(*rapid.T){
			"events": func(t *rapid.T) { number++; m.happen(anyEvents(t, number)...) },
			"keys": func(t *rapid.T) {
				for _, key := range rapid.SliceOfN(anyKey, 1, 3).Draw(t, "keys") {
					m.hit(key)
				}
			},
			"paste":  func(t *rapid.T) { m.feed(tea.PasteMsg{Content: anyText.Draw(t, "paste")}) },
			"resize": func(*rapid.T) { m.feed(size()) },
			"click":  func(*rapid.T) { m.feed(tea.MouseClickMsg(point())) },
			"": func(t *rapid.T) {
				view := m.View()
				lines := strings.Split(view.Content, "\n")
				if len(lines) != m.height {
					t.Fatalf("%d rows in a terminal of %d", len(lines), m.height)
				}
				for _, line := range lines {
					text := styleCode.ReplaceAllString(line, "")
					acts := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
					if ansi.StringWidthWc(text) > m.width || !utf8.ValidString(text) || strings.ContainsFunc(text, acts) {
						t.Fatalf("in %d columns: %q", m.width, line)
					}
				}
				if c := view.Cursor; c != nil && (c.X < 0 || c.X >= m.width || c.Y < 0 || c.Y >= m.height) {
					t.Fatalf("the cursor is at %v in %dx%d", c.Position, m.width, m.height)
				}
			},
		})
	})
}

func TestScrolledChatHoldsStillWhileOutputArrives(t *testing.T) {
	m := newScreen(80, 24, Options{})
	m.happen(agent.Event{Kind: agent.Prompted, Text: "count"})
	count := func(from, to int) {
		for n := from; n < to; n++ {
			m.happen(agent.Event{Kind: agent.Saying, Step: 1, Text: fmt.Sprintf("- item %d\n", n)})
		}
	}
	count(0, 60)
	m.hit(tea.KeyPressMsg{Code: tea.KeyPgUp})
	before := m.screen()
	count(60, 90)
	if after := m.screen(); after != before || !strings.Contains(after, "more below") {
		t.Fatalf("the chat moved from\n%s\nto\n%s", before, after)
	}
	for range 4 {
		m.hit(tea.KeyPressMsg{Code: tea.KeyPgDown})
	}
	count(90, 95)
	wantOnScreen(t, m, "item 94")
}

func TestSubagentStepsNestUnderTheirParent(t *testing.T) {
	m := newScreen(140, 40, Options{})
	m.happen(append(called(1, 0, "", "first-parent", "")[:2], called(2, 0, "", "second-parent", "")[:2]...)...)
	m.happen(append(called(3, 2, "", "second-child", ""), called(4, 1, "", "first-child", "")...)...)
	order := regexp.MustCompile(`(?s)first-parent.* 4 │ Action +read_file first-child.*second-parent.* 3 │ Action +read_file second-child`)
	if !order.MatchString(m.screen()) {
		t.Fatal(m.screen())
	}
}

func TestLoadedStepWithNoObservationWasInterrupted(t *testing.T) {
	m := newScreen(140, 40, Options{})
	m.happen(agent.Event{Kind: agent.Loaded, Past: append(called(1, 0, "", "a.go", "")[:2], agent.Event{Kind: agent.Noted, Text: "for the model"})})
	wantOnScreen(t, m, "■ interrupted")
	if strings.Contains(m.screen(), "for the model") {
		t.Error("a note for the model is shown")
	}
}

func TestRetryDropsWhatStreamedAndCountsDown(t *testing.T) {
	m := newScreen(80, 24, Options{})
	m.happen(agent.Event{Kind: agent.Started}, agent.Event{Kind: agent.Saying, Step: 1, Text: "half an ans"})
	m.happen(agent.Event{Kind: agent.Retrying, Step: 1, Text: "overloaded", Time: time.Now(), Wait: time.Hour})
	wantOnScreen(t, m, "Retrying in ", "overloaded")
	if strings.Contains(m.screen(), "half an ans") {
		t.Error("the failed attempt is still shown")
	}
}

func TestNarrowScreenShowsTheNewestReasoning(t *testing.T) {
	m := newScreen(80, 24, Options{})
	m.happen(agent.Event{Kind: agent.Started, Time: time.Now()}, agent.Event{Kind: agent.Thinking, Step: 1, Text: strings.Repeat("earlier ", 500) + "just now"})
	wantOnScreen(t, m, "Thinking …", "just now")
}

func TestCounterAndTurnSummary(t *testing.T) {
	m := newScreen(140, 40, Options{})
	turn := func(usage agent.Usage) {
		m.happen(agent.Event{Kind: agent.Started}, agent.Event{Kind: agent.Counted, Usage: &usage}, agent.Event{Kind: agent.Finished, Reason: agent.Completed})
	}
	turn(agent.Usage{Context: 12_400, Window: 128_000, Input: 31_200, Cached: 24_400, Output: 1900, Cost: 0.004})
	wantOnScreen(t, m, "context 12.4k / 128k ▱▱▱▱▱ · in 31.2k (78% cached) · out 1.9k · $0.004")
	turn(agent.Usage{Context: 900, Input: 33_200, Output: 2000, Cost: 0.014, Estimated: true, Unpriced: true})
	wantOnScreen(t, m, "✓ in ~2k · out ~100 · $0.010+", "context ~900 · in ~33.2k · out ~2k · $0.014+")
}

// Keys that come without a pause are how a terminal without bracketed paste delivers a paste.
func TestNoPasteAnswersAReview(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		answers := make(chan agent.Decision, 1)
		m := newScreen(80, 24, Options{})
		m.happen(agent.Event{Kind: agent.Asking, Step: 1, Review: &agent.Review{
			Kind: tools.Run, Text: "make", Verdict: approval.Verdict{Rules: []string{"run(make)"}}, Answer: answers,
		}})
		m.guard.armed = true
		if rapid.Bool().Draw(t, "waits for Tab") {
			m.paste("draft")
		}
		key := rapid.SampledFrom([]tea.KeyPressMsg{letter('y'), letter('a'), letter('j'), letter('x'), {Code: tea.KeyEnter}, {Code: tea.KeyTab}, {Code: tea.KeyDown}})
		for _, key := range rapid.SliceOfN(key, 2, 8).Draw(t, "burst") {
			m.guard.last = time.Now() // however slow this machine is
			m.feed(key)
		}
		m.release()
		if len(answers) > 0 {
			t.Fatalf("answered with %+v", <-answers)
		}
	})
}

func TestKeysOfANewReviewAreIgnoredButTypingIsKept(t *testing.T) {
	answers := make(chan agent.Decision, 1)
	m := newScreen(80, 24, Options{})
	m.happen(agent.Event{Kind: agent.Asking, Step: 1, Review: &agent.Review{Kind: tools.Run, Text: "make", Answer: answers}})
	for _, r := range "yes, any" {
		m.feed(letter(r))
		m.release()
	}
	if len(answers) > 0 || m.input.Text() != "yes, any" {
		t.Fatalf("%d answers, and the composer holds %q", len(answers), m.input.Text())
	}
	wantOnScreen(t, m, "tab to review")
}

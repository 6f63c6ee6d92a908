package ui

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/approval"
	"rein/internal/llm"
	"rein/plan"
	"rein/tools"
)

func TestEveryCallNamesItsTarget(t *testing.T) {
	write := llm.Call{Name: "mcp__files__write", Args: `{"content":"` + strings.Repeat("x", 500) + `","path":"说明.md","mode":6}`}
	edit := llm.Call{Name: "edit_file", Args: `{"new_text":"b","old_text":"a","path":"later.go"}`}
	m := newScreen(140, 40, Options{})
	m.happen(proposed("", write, edit), acted(1, write, tools.MCP, "files/write"))
	wantOnScreen(t, m, "Action      files/write path: 说明.md, mode: 6, content:", "Action      edit_file later.go")
	wantOffScreen(t, m, "mcp__")
}

func TestMarkdownIsDrawnWhereverTheModelIsQuoted(t *testing.T) {
	call := llm.Call{Name: "run_cmd", Args: `{"command":"make"}`}
	m := newScreen(140, 40, Options{})
	m.happen(proposed("The `Set` is **wrong**.", call), acted(1, call, tools.Run, "make"),
		agent.Event{Kind: agent.Planned, Plan: &plan.State{Steps: []plan.Step{{Text: "Fix `Set`"}, {Text: "#12 needs **kwargs in src/*"}}}},
		agent.Event{Kind: agent.Asking, Step: 1, Review: &agent.Review{Kind: tools.Run, Subject: tools.Subject{Command: "make"}}})
	wantOnScreen(t, m, "Thought     The Set is wrong.", "Thought   The Set is wrong.", "▸ Fix Set", "○ #12 needs **kwargs in src/*")
	m.happen(agent.Event{Kind: agent.Replied, Step: 2, Message: &llm.Message{Text: "## **All** done\n- one"}})
	wantOnScreen(t, m, " All done", "Answer      ← in the chat")
	openStep(m.env, m.timeline.Steps[1], "")
	wantOnScreen(t, m, "│ All done", "│ • one")
}

func TestAStepsPageKeepsOutputThatLooksLikeItsSummary(t *testing.T) {
	call := llm.Call{Name: "run_cmd", Args: `{"command":"cat log"}`}
	m := newScreen(100, 40, Options{})
	m.happen(proposed("", call), acted(1, call, tools.Run, "cat log"), agent.Event{Kind: agent.Printing, Step: 1, Text: "found\n[] of them\n"})
	openStep(m.env, m.timeline.Steps[0], "")
	wantOnScreen(t, m, "│ [] of them")
	m.happen(agent.Event{Kind: agent.Observed, Step: 1, Text: "found\n[exit 0] at noon\n[exit 0]\n[A note.]", Outcome: &agent.Outcome{Status: agent.Succeeded, Summary: "exit 0"}})
	wantOnScreen(t, m, "│ [exit 0] at noon", "│ [A note.]")
}

func TestOutputShowsWhileRunningAndAfterwards(t *testing.T) {
	call := llm.Call{Name: "run_cmd", Args: `{"command":"make"}`}
	for _, width := range []int{80, 140} {
		for _, status := range []agent.Status{agent.Failed, agent.Succeeded} {
			m := newScreen(width, 24, Options{})
			m.happen(proposed("", call), acted(1, call, tools.Run, "make"), agent.Event{Kind: agent.Printing, Step: 1, Text: "a.c:3: oops\n"})
			wantOnScreen(t, m, "a.c:3: oops")
			m.happen(agent.Event{Kind: agent.Observed, Step: 1, Text: "a.c:3: oops\n\n[exit N]\n[Files changed: a.o]", Outcome: &agent.Outcome{Status: status, Summary: "exit N"}})
			if screen := m.screen(); !strings.Contains(screen, "oops") || strings.Contains(screen, "[") {
				t.Errorf("after the status %s:\n%s", status, screen)
			}
		}
	}
}

func TestAFailureIsShownOnceAfterTheScreenWidens(t *testing.T) {
	call := llm.Call{Name: "run_cmd", Args: `{"command":"make"}`}
	m := newScreen(76, 24, Options{}) // the chat is 74 cells wide at both sizes
	m.happen(proposed("", call), acted(1, call, tools.Run, "make"),
		agent.Event{Kind: agent.Observed, Step: 1, Text: "oops", Outcome: &agent.Outcome{Status: agent.Failed, Summary: "exit 2"}})
	if m.feed(tea.WindowSizeMsg{Width: 140, Height: 24}); strings.Count(m.screen(), "oops") != 1 {
		t.Fatal(m.screen())
	}
}

func TestNarrowChatKeepsCallsInOrderAndFollowsSubagents(t *testing.T) {
	call := llm.Call{Name: "delegate"}
	m := newScreen(80, 24, Options{})
	m.happen(proposed("", call, call), acted(2, call, tools.Internal, "second"), acted(1, call, tools.Internal, "first"))
	m.happen(append(called(3, 1, "", "old.go", ""), called(4, 1, "", "new.go", "")...)...)
	if !regexp.MustCompile(`delegate first.*\n   │ ✓ read_file new.go\n.*delegate second`).MatchString(m.screen()) {
		t.Fatal(m.screen())
	}
}

func TestStepsTitleUsesTheNumbersBesideTheSteps(t *testing.T) {
	m := newScreen(80, 24, Options{})
	m.happen(append(called(7, 0, "", "a", ""), called(9, 0, "", "b", "")...)...)
	m.hit(tea.KeyPressMsg{Code: tea.KeyTab})
	m.hit(letter('k'))
	wantOnScreen(t, m, "Steps 7 of 9")
}

func TestReviewShowsEveryKeyThatApplies(t *testing.T) {
	middle := strings.Repeat("same\n", 20)
	review := func(before, after string) *model {
		m := newScreen(80, 24, Options{})
		m.happen(agent.Event{Kind: agent.Asking, Step: 1, Review: &agent.Review{
			Kind: tools.Write, Title: "a", Subject: edited("a", before, after), Verdict: approval.Verdict{Rules: []string{"write(a)"}},
		}})
		m.focus.guard.armed = true
		return m
	}
	wantOnScreen(t, review("a\n"+middle+"b\n", "c\n"+middle+"d\n"), "j next", "space drop", "e edit", "a always", "f say why", "s side by side")
	wantOffScreen(t, review("a\n", "b\n"), "j next", "space drop")
}

func TestCtrlCClosesAReviewsFieldAndKeepsTheTurn(t *testing.T) {
	m := newScreen(80, 24, Options{})
	m.happen(agent.Event{Kind: agent.Asking, Step: 1, Review: &agent.Review{Kind: tools.Run, Subject: tools.Subject{Command: "make"}}})
	m.hit(letter('f'))
	wantOnScreen(t, m, "Why not?")
	m.hit(control('c'))
	wantOffScreen(t, m, "Why not?", "again to quit")
}

func TestCtrlCAfterAPasteClearsItAndDoesNotQuit(t *testing.T) {
	m := newScreen(80, 24, Options{})
	m.hit(control('c'))
	m.paste("pasted words")
	wantOffScreen(t, m, "again to quit")
	m.hit(control('c'))
	wantOffScreen(t, m, "pasted words")
	wantOnScreen(t, m, "again to quit")
}

func TestALongRetryReasonIsReadableOnANarrowScreen(t *testing.T) {
	m := newScreen(60, 18, Options{})
	why := "the server is limiting requests (HTTP 429): 当前分组上游负载已饱和"
	m.happen(agent.Event{Kind: agent.Started}, agent.Event{Kind: agent.Retrying, Text: why, Time: time.Now(), Wait: time.Hour})
	wantOnScreen(t, m, "Retrying in ", "HTTP 429", "饱和")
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
	wantOffScreen(t, m, "for the model")
}

func TestRetryDropsWhatStreamedAndCountsDown(t *testing.T) {
	m := newScreen(80, 24, Options{})
	m.happen(agent.Event{Kind: agent.Started}, agent.Event{Kind: agent.Saying, Step: 1, Text: "half an ans"})
	m.happen(agent.Event{Kind: agent.Retrying, Step: 1, Text: "overloaded", Time: time.Now(), Wait: time.Hour})
	wantOnScreen(t, m, "Retrying in ", "overloaded")
	wantOffScreen(t, m, "half an ans")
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

func TestTheEditorForRulesShowsThemAllOrSaysHowManyThereAre(t *testing.T) {
	rules := strings.Fields("run(a) run(b) run(c) run(d) run(e) run(f)")
	for height, shown := range map[int][]string{45: rules, 18: {"these 6 rules", "run(f)"}} {
		m := newScreen(100, height, Options{})
		m.happen(agent.Event{Kind: agent.Asking, Step: 1, Review: &agent.Review{Kind: tools.Run, Subject: tools.Subject{Command: "a"}, Verdict: approval.Verdict{Rules: rules}}})
		m.hit(letter('a'))
		wantOnScreen(t, m, shown...)
	}
}

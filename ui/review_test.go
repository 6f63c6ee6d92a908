package ui

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"rein/agent"
	"rein/approval"
	"rein/internal/change"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/tools"
	"rein/ui/timeline"
)

// threeEdits is a screen on which steps 1 to 3 wait for one review.
func threeEdits(answers chan agent.Decision) *model {
	m, call := newScreen(100, 40, Options{}), llm.Call{Name: "edit_file"}
	files := slices.Concat(edited("a.txt", "a\n", "A\n").Files, edited("b.txt", "b\n", "B\n").Files, edited("c.txt", "c\n", "C\n").Files)
	m.happen(proposed("", call, call, call), agent.Event{Kind: agent.Asking, Step: 1, Steps: []int{1, 2, 3}, Review: &agent.Review{
		Kind: tools.Write, Title: "3 files", Subject: tools.Subject{Files: files}, Answer: answers,
	}})
	return m
}

func TestOneReviewAnswersForSeveralFiles(t *testing.T) {
	answers := make(chan agent.Decision, 1)
	m := threeEdits(answers)
	testkit.Equal(t, strings.Count(m.screen(), "waits for you"), 3)
	for _, key := range "]][x" {
		m.hit(letter(key))
	}
	wantOnScreen(t, m, "Change 3 files", "+2 −2 · file 2 of 3 · 1 file dropped", "▸✗ b.txt", "+ A", "+ C", "] next file", "x drop file")
	m.hit(letter('y'))
	decision := <-answers
	testkit.Equal(t, decision.Accept, true)
	testkit.Equal(t, decision.Files, slices.Concat(edited("a.txt", "a\n", "A\n").Files, edited("c.txt", "c\n", "C\n").Files))
	m.happen(agent.Event{Kind: agent.Answered, Step: 1, Choice: agent.Approved, Time: time.Now()})
	testkit.Equal(t, len(regexp.MustCompile(`running \d+ s · approved`).FindAllString(m.screen(), -1)), 3)
}

func TestAStepSaysApprovedOnlyIfTheUserDidApproveIt(t *testing.T) {
	for choice, approved := range map[agent.Choice]bool{agent.Approved: true, agent.NotAsked: false} {
		m, events := newScreen(140, 40, Options{}), called(1, 0, "", "a.go", "")
		events[1].Action.Verdict, events[2].Outcome.Choice = approval.Ask, choice
		m.happen(agent.Event{Kind: agent.Loaded, Past: events})
		testkit.Equal(t, strings.Contains(m.screen(), "approved"), approved)
	}
}

func TestACommandsFolderIsShown(t *testing.T) {
	m := newScreen(80, 24, Options{})
	m.happen(agent.Event{Kind: agent.Asking, Step: 1, Review: &agent.Review{Kind: tools.Run, Subject: tools.Subject{Command: "make", Folder: "web\napp"}}})
	wantOnScreen(t, m, "Folder    web␊app", "$ make")
}

func TestClosingADialogShowsTheOneBelow(t *testing.T) {
	m, escape := newScreen(80, 24, Options{}), tea.KeyPressMsg{Code: tea.KeyEscape}
	for _, key := range []tea.KeyPressMsg{letter('?'), control('f'), control('f'), escape} {
		m.hit(key)
	}
	wantOnScreen(t, m, "─ Help ")
	m.hit(escape)
	wantOnScreen(t, m, "Ask for a change")
}

func TestAcceptingWithEveryFileDroppedRejects(t *testing.T) {
	answers := make(chan agent.Decision, 1)
	m := threeEdits(answers)
	for _, key := range "x]x]xy" {
		m.hit(letter(key))
	}
	testkit.Equal(t, (<-answers).Accept, false)
}

func TestAReviewIsWithdrawnWhenAnyOfItsStepsEnds(t *testing.T) {
	m := threeEdits(nil)
	m.happen(agent.Event{Kind: agent.Observed, Step: 3, Outcome: &agent.Outcome{Status: agent.Cancelled}})
	wantOffScreen(t, m, "3 files")
}

func TestNothingIsAcceptedUnseen(t *testing.T) {
	same := strings.Repeat("an unchanged line that wraps in a narrow window\n", 5)
	subjects := map[tools.Kind]tools.Subject{
		tools.Write: edited("a.txt", same+"old\n", same+"MARK\n"), tools.Run: {Command: "MARK"},
		tools.Proposal: {Plan: "MARK\ntwo\nthree\nfour"}, tools.MCP: {Arguments: "{\n\"MARK\": 1\n}"}, tools.Fetch: {},
	}
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom([]tools.Kind{tools.Write, tools.Run, tools.Proposal, tools.MCP, tools.Fetch}).Draw(t, "kind")
		title := map[tools.Kind]string{tools.Write: "a.txt", tools.Fetch: "MARK"}[kind]
		answers := make(chan agent.Decision, 1)
		m := newScreen(rapid.IntRange(1, 60).Draw(t, "width"), rapid.IntRange(1, 16).Draw(t, "height"), Options{})
		m.happen(agent.Event{Kind: agent.Queued, Queue: make([]string, rapid.IntRange(0, 5).Draw(t, "queued"))},
			agent.Event{Kind: agent.Asking, Step: 1, Review: &agent.Review{Kind: kind, Title: title, Subject: subjects[kind], Asker: "a task", Answer: answers}})
		screen := m.screen()
		m.hit(letter('y'))
		if len(answers) > 0 != (strings.Contains(screen, "MARK") && strings.Contains(screen, title)) {
			t.Fatalf("%d answers to:\n%s", len(answers), screen)
		}
		if len(answers) == 0 {
			if m.hit(letter('n')); len(answers) == 0 || (<-answers).Accept {
				t.Fatal("it could not be rejected")
			}
		}
	})
}

func TestARewindIsNotAcceptedUnseen(t *testing.T) {
	m := newScreen(20, 6, Options{Content: func(string, change.Version) (string, error) { return "var a = 1\n", nil }})
	m.Agent = changer{}
	m.feed(rewind(m.env, &timeline.Step{Number: 1})())
	m.hit(letter('y'))
	wantOnScreen(t, m, "Window too small", "esc cancel")
	m.feed(tea.WindowSizeMsg{Width: 80, Height: 8})
	m.hit(letter('y'))
	wantOnScreen(t, m, "Window too small", "esc cancel")
	m.feed(tea.WindowSizeMsg{Width: 80, Height: 24})
	wantOnScreen(t, m, "Rewind to before step 1?", "var a = 1")
	m.hit(letter('y'))
	wantOffScreen(t, m, "Rewind to before")
}

func TestARestoreOfTimesAloneSaysSo(t *testing.T) {
	m := newScreen(80, 24, Options{})
	m.feed(confirmRestore(m.env, "Rewind?", "", agent.Preview{Retimed: []string{"main.c"}}, nil))
	wantOnScreen(t, m, "Only the time of main.c will change.")
}

// BenchmarkOpenReview times a review of 500 files from its event to its first frame.
func BenchmarkOpenReview(b *testing.B) {
	var code strings.Builder
	for i := range 300 {
		fmt.Fprintf(&code, "\tif err := run(ctx, %d); err != nil {\n", i)
	}
	asked := &agent.Review{Kind: tools.Write, Title: "500 files"}
	for i := range 500 {
		asked.Files = append(asked.Files, edited(fmt.Sprintf("src/file%d.go", i), code.String(), strings.ReplaceAll(code.String(), "00)", "00, true)")).Files...)
	}
	m := newScreen(140, 40, Options{})
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			m.happen(agent.Event{Kind: agent.Asking, Step: 1, Review: asked})
		}
	})
	b.Run("key", func(b *testing.B) {
		m.happen(agent.Event{Kind: agent.Asking, Step: 1, Review: asked})
		for round := 0; b.Loop(); round++ {
			m.hit(letter([]rune("][")[round/499%2]))
		}
	})
}

func TestAHalfWrittenReasonOutlivesItsReviewWhereverTheKeyboardIs(t *testing.T) {
	m := threeEdits(make(chan agent.Decision, 1))
	for _, key := range []tea.KeyPressMsg{letter('f'), letter('z'), {Code: tea.KeyTab}} {
		m.hit(key)
	}
	m.happen(agent.Event{Kind: agent.Finished, Reason: agent.Interrupted})
	wantOffScreen(t, m, "Change 3 files")
	wantOnScreen(t, m, "› z")
}

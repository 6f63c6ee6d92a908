package ui

import (
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"rein/agent"
	"rein/approval"
	"rein/tools"
)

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

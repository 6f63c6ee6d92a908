package ui

import (
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"rein/agent"
	"rein/approval"
	"rein/internal/testkit"
	"rein/tools"
)

// Keys that come without a pause are how a terminal without bracketed paste delivers a paste.
func TestNoPasteAnswersAReview(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		answers := make(chan agent.Decision, 1)
		m := newScreen(80, 24, Options{})
		m.happen(agent.Event{Kind: agent.Asking, Step: 1, Review: &agent.Review{
			Kind: tools.Run, Subject: tools.Subject{Command: "make"}, Verdict: approval.Verdict{Rules: []string{"run(make)"}}, Answer: answers,
		}})
		m.focus.guard.armed = true
		if rapid.Bool().Draw(t, "waits for Tab") {
			m.paste("draft")
		}
		key := rapid.SampledFrom([]tea.KeyPressMsg{letter('y'), letter('a'), letter('j'), letter('x'), {Code: tea.KeyEnter}, {Code: tea.KeyTab}, {Code: tea.KeyDown}})
		for _, key := range rapid.SliceOfN(key, 2, 8).Draw(t, "burst") {
			m.focus.guard.last = time.Now() // however slow this machine is
			m.feed(key)
		}
		m.focus.guard.release(m)
		if len(answers) > 0 {
			t.Fatalf("answered with %+v", <-answers)
		}
	})
}

func TestKeysOfANewReviewAreIgnoredButTypingIsKept(t *testing.T) {
	answers := make(chan agent.Decision, 1)
	m := newScreen(80, 24, Options{})
	m.happen(agent.Event{Kind: agent.Asking, Step: 1, Review: &agent.Review{Kind: tools.Run, Subject: tools.Subject{Command: "make"}, Answer: answers}})
	for _, r := range "yes, any" {
		m.feed(letter(r))
		m.focus.guard.release(m)
	}
	if len(answers) > 0 || m.composer.input.Text() != "yes, any" {
		t.Fatalf("%d answers, and the composer holds %q", len(answers), m.composer.input.Text())
	}
	wantOnScreen(t, m, "tab to review")
}

// A keyboard waits before it repeats a key, which is time enough for the next review to be ready.
func TestAKeyThatIsHeldDownAcceptsOnlyOneReview(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answers := make(chan agent.Decision, 2)
		m, messages := newScreen(80, 24, Options{}), make(chan tea.Msg, 100)
		run := func(cmd tea.Cmd) {
			if cmd != nil {
				go func() { messages <- cmd() }()
			}
		}
		pass := func(d time.Duration) {
			for end := time.After(d); ; {
				select {
				case msg := <-messages:
					if batch, ok := msg.(tea.BatchMsg); ok {
						for _, cmd := range batch {
							run(cmd)
						}
					} else {
						_, cmd := m.Update(msg)
						run(cmd)
					}
				case <-end:
					return
				}
			}
		}
		ask := func(step int) {
			run(m.apply([]agent.Event{{Kind: agent.Asking, Step: step, Review: &agent.Review{Kind: tools.Run, Subject: tools.Subject{Command: "make"}, Answer: answers}}}))
		}
		ask(1)
		pass(time.Second)
		run(m.focus.guard.press(m, letter('y')))
		pass(50 * time.Millisecond)
		testkit.Equal(t, len(answers), 1)
		ask(2)
		pass(450 * time.Millisecond)
		for range 10 {
			run(m.focus.guard.press(m, letter('y')))
			pass(33 * time.Millisecond)
		}
		pass(time.Minute)
		testkit.Equal(t, len(answers), 1)
	})
}

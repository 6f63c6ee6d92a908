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
		key := rapid.SampledFrom([]tea.KeyPressMsg{letter('y'), letter('A'), letter('a'), letter('j'), letter('x'), {Code: tea.KeyEnter}, {Code: tea.KeyTab}, {Code: tea.KeyDown}})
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
		r := newRig()
		r.ask(1)
		r.pass(time.Second)
		r.press('y')
		r.pass(50 * time.Millisecond)
		testkit.Equal(t, len(r.answers), 1)
		r.ask(2)
		r.pass(450 * time.Millisecond)
		for range 10 {
			r.press('y')
			r.pass(33 * time.Millisecond)
		}
		r.pass(time.Minute)
		testkit.Equal(t, len(r.answers), 1)
	})
}

func TestAMessageThatStartsWithAAcceptsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.ask(1)
		r.pass(time.Second)
		for _, key := range "Also" {
			r.press(key)
			r.pass(300 * time.Millisecond)
		}
		r.pass(time.Minute)
		testkit.Equal(t, len(r.answers), 0)
		testkit.Equal(t, r.composer.input.Text(), "Also")
	})
}

func TestAAcceptsOnlyAReviewThatHasBeenInSight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.ask(1)
		r.press('A')
		r.pass(time.Second)
		r.feed(tea.WindowSizeMsg{Width: 20, Height: 24})
		r.press('A')
		r.pass(time.Second)
		testkit.Equal(t, len(r.answers), 0)
		r.feed(tea.WindowSizeMsg{Width: 80, Height: 24})
		r.press('A')
		r.pass(time.Minute)
		testkit.Equal(t, len(r.answers), 1)
		testkit.Equal(t, (<-r.answers).AcceptEdits, true)
	})
}

// rig runs a screen's commands as Bubble Tea would, on the clock of synctest.
type rig struct {
	*model
	answers  chan agent.Decision
	messages chan tea.Msg
}

func newRig() rig {
	return rig{newScreen(80, 24, Options{}), make(chan agent.Decision, 2), make(chan tea.Msg, 100)}
}

func (r rig) run(cmd tea.Cmd) {
	if cmd != nil {
		go func() { r.messages <- cmd() }()
	}
}

func (r rig) pass(d time.Duration) {
	for end := time.After(d); ; {
		select {
		case msg := <-r.messages:
			if batch, ok := msg.(tea.BatchMsg); ok {
				for _, cmd := range batch {
					r.run(cmd)
				}
			} else {
				_, cmd := r.Update(msg)
				r.run(cmd)
			}
		case <-end:
			return
		}
	}
}

// ask opens a review with no syntax colour: the lexers share one clock, which must not be started on a test's own time.
func (r rig) ask(step int) {
	review := &agent.Review{Kind: tools.Read, Title: "../notes.txt", Answer: r.answers}
	r.run(r.apply([]agent.Event{{Kind: agent.Asking, Step: step, Review: review}}))
}

func (r rig) press(key rune) { r.run(r.focus.guard.press(r.model, letter(key))) }

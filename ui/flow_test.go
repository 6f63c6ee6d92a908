package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/tools"
)

// recorder notes what the screen asks of the agent.
type recorder struct {
	idle
	calls []string
}

func (r *recorder) Send(agent.Prompt) { r.calls = append(r.calls, "send") }

func (r *recorder) Interrupt() []agent.Prompt {
	r.calls = append(r.calls, "interrupt")
	return nil
}

func TestEscStopsAMessageThatIsStillOnItsWay(t *testing.T) {
	m, seen := newScreen(80, 24, Options{}), &recorder{}
	m.Agent = seen
	send := send(m.env, agent.Prompt{Text: "go"}, "")
	_, stop := m.Update(tea.KeyPressMsg{Code: tea.KeyEscape})
	if send(); stop != nil {
		stop()
	}
	if want := []string{"interrupt", "send", "interrupt"}; !slices.Equal(seen.calls, want) {
		t.Errorf("the agent got %v, want %v", seen.calls, want)
	}
}

// feeder is an agent whose events the test sends.
type feeder struct {
	idle
	events chan []agent.Event
}

func (f feeder) Events() <-chan []agent.Event { return f.events }

func TestOnlyAReviewOrTheEndOfATurnCutsThePauseShort(t *testing.T) {
	for kind, urgent := range map[agent.Kind]bool{agent.Saying: false, agent.Asking: true, agent.Finished: true} {
		synctest.Test(t, func(t *testing.T) { // on a clock of its own
			m, events := newScreen(80, 24, Options{}), make(chan []agent.Event, 2)
			m.Agent = feeder{events: events}
			m.happen(agent.Event{Kind: agent.Started})
			events <- []agent.Event{{Kind: agent.Saying}}
			events <- []agent.Event{{Kind: kind}}
			start := time.Now()
			batch := listen(m.env, flood)().([]agent.Event)
			if waited := time.Since(start); len(batch) != 2 || urgent != (waited < streamPace) {
				t.Errorf("%v: %d events after %v", kind, len(batch), waited)
			}
		})
	}
}

// tree is a host with many files, which counts those that were asked for.
type tree struct {
	idle
	walked int
}

const treeSize = 5000

func (h *tree) Files(_ context.Context, visit func(string) bool) error {
	for h.walked < treeSize && visit(fmt.Sprintf("file%04d.go", h.walked)) {
		h.walked++
	}
	return nil
}

func TestFilesAreOfferedAsTheWalkProceeds(t *testing.T) {
	mention := func(text string) (m *model, host *tree, finish func()) {
		m, host = newScreen(80, 24, Options{}), &tree{}
		m.Host = host
		m.composer.input.Insert(text)
		_, walk := m.Update(m.composer.completion.update()())
		return m, host, func() {
			for walk != nil {
				_, walk = m.Update(walk())
			}
		}
	}
	m, host, finish := mention("@")
	if wantOnScreen(t, m, "file0000.go"); host.walked > treeSize/2 {
		t.Errorf("nothing was shown until %d files were read", host.walked)
	}
	m.hit(tea.KeyPressMsg{Code: tea.KeyEscape})
	finish()
	wantOffScreen(t, m, "file0000.go")

	m, _, finish = mention("@4999")
	finish()
	wantOnScreen(t, m, "file4999.go")
}

func TestARejectionShowsOnlyTheUsersReason(t *testing.T) {
	call := llm.Call{Name: "run_cmd", Args: `{"command":"make"}`}
	m := newScreen(80, 24, Options{})
	m.happen(proposed("", call), acted(1, call, tools.Run, "make"),
		agent.Event{Kind: agent.Observed, Step: 1, Text: "words for the model", Outcome: &agent.Outcome{Status: agent.Rejected, Summary: "not now"}})
	wantOnScreen(t, m, "rejected: not now")
}

func TestACompactionIsLeftToTheAgentToAnnounce(t *testing.T) {
	m := newScreen(80, 24, Options{})
	before := m.screen()
	if m.happen(agent.Event{Kind: agent.Compacted}); m.screen() != before {
		t.Fatal(m.screen())
	}
}

func TestAHugeMessageIsRefusedAndKept(t *testing.T) {
	m := newScreen(100, 24, Options{})
	m.feed(tea.PasteMsg{Content: strings.Repeat("x", agent.MaxPrompt+1)})
	m.composer.enter()
	wantOnScreen(t, m, "over 8 MiB", "[paste 1")
}

func TestThePalettePutsAnExactNameFirst(t *testing.T) {
	m := newScreen(80, 24, Options{Skills: []knowledge.Skill{{Name: "Mo"}, {Name: "demo"}}})
	var names []string
	for _, found := range m.composer.completion.palette("mo") {
		names = append(names, found.text)
	}
	testkit.Equal(t, names, []string{"/Mo", "/model", "/mouse", "/demo"})
}

func TestKeysBehindAQuitAreReadAndDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newScreen(80, 24, Options{})
		m.hit(control('c'))
		_, quit := m.Update(control('c'))
		m.hit(letter('x'))
		testkit.Equal(t, m.composer.input.Text(), "")
		start := time.Now()
		testkit.Equal(t, quit(), tea.Quit())
		testkit.Equal(t, time.Since(start), quitDelay)
	})
}

func TestAListWithANoteSaysWhenTheFilterMatchesNothing(t *testing.T) {
	m := newScreen(80, 24, Options{})
	list := newPicker(m.env, "Rules", []choice{{label: "run(make)"}})
	list.note = "Choose a rule to remove it."
	list.open()
	wantOffScreen(t, m, "Nothing found")
	m.hit(letter('z'))
	wantOnScreen(t, m, "Nothing found")
}

func TestInANarrowListTheAsideGivesWayToTheLabel(t *testing.T) {
	m := newScreen(50, 14, Options{})
	newPicker(m.env, "Rules", []choice{{tag: "deny   ", label: "run(git push *)", aside: "~/.config/rein/config.toml"}}).open()
	wantOnScreen(t, m, "run(git push *)", "~/.config/rein")
}

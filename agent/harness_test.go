package agent_test

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"rein/agent"
	"rein/approval"
	"rein/internal/checkpoint"
	"rein/internal/shell"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/tools"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// harness is an agent with the real tools, gate and stores, and a scripted model.
type harness struct {
	*agent.Agent
	close   func() error // a test may call it early
	t       testing.TB
	dir     string
	model   *llmtest.Server
	options agent.Options
	events  []agent.Event
	cursor  int      // how many events await has passed
	rules   []string // that were saved
}

func start(t testing.TB, mode approval.Mode, model *llmtest.Server, adjust ...func(*agent.Options)) *harness {
	t.Helper()
	workspace, err := tools.OpenWorkspace(t.TempDir())
	testkit.Must(t, err)
	state := t.TempDir()
	gate := approval.New(approval.Options{Workspace: workspace, Mode: mode, Sandbox: shell.Sandbox})
	sh := shell.New(shell.Options{Dir: workspace.Root, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}})
	store := checkpoint.Open(state, workspace.Root)
	h := &harness{t: t, dir: workspace.Root, model: model}
	h.options = agent.Options{
		Model: model.Client(), System: "Be brief.", Folder: workspace.Root, Gate: gate, Checkpoints: store, Conversations: filepath.Join(state, "conversations"),
		Tools: func() []tools.Tool {
			files := tools.Files(tools.FileOptions{Workspace: workspace, Hidden: gate.Hidden})
			return append(files, tools.Commands(sh, workspace, time.Minute)...)
		},
		SaveRules: func(rules []string) error { h.rules = append(h.rules, rules...); return nil },
		MaxSteps:  100, Subagent: agent.Subagent{MaxSteps: 20, MaxParallel: 3, Timeout: time.Minute},
	}
	for _, change := range adjust {
		change(&h.options)
	}
	h.Agent = agent.New(h.options)
	h.close = sync.OnceValue(h.Close)
	t.Cleanup(func() {
		testkit.Must(t, h.close())
		sh.Close()
		store.Close()
	})
	testkit.Must(t, h.Open(""))
	h.await(agent.Loaded)
	return h
}

// await returns the next event of a kind.
func (h *harness) await(kinds ...agent.Kind) agent.Event {
	h.t.Helper()
	for ; ; h.cursor++ {
		if h.cursor == len(h.events) {
			select {
			case batch := <-h.Events():
				h.events = append(h.events, batch...)
			case <-time.After(time.Minute):
				h.t.Fatalf("no %v event came", kinds)
			}
		}
		switch event := h.events[h.cursor]; {
		case slices.Contains(kinds, event.Kind):
			h.cursor++
			return event
		case event.Kind == agent.Asking, event.Kind == agent.Finished:
			h.t.Fatalf("waited for %v, got %s %s %s %+v", kinds, event.Kind, event.Reason, event.Text, event.Review)
		}
	}
}

func (h *harness) say(text string) { h.Send(agent.Prompt{Text: text}) }

// ends waits for the end of the turn, which must come for this reason.
func (h *harness) ends(reason agent.Reason) agent.Event {
	h.t.Helper()
	end := h.await(agent.Finished)
	if end.Reason != reason {
		h.t.Fatalf("the turn ended with %s (%s), want %s", end.Reason, end.Text, reason)
	}
	return end
}

// turn runs a whole turn that asks nothing.
func (h *harness) turn(text string) {
	h.t.Helper()
	h.say(text)
	h.ends(agent.Completed)
}

func (h *harness) review() *agent.Review {
	h.t.Helper()
	return h.await(agent.Asking).Review
}

func accept(review *agent.Review) {
	review.Answer <- agent.Decision{Accept: true, Subject: review.Subject}
}

// reopen goes on from the saved file alone.
func (h *harness) reopen() agent.Event {
	h.t.Helper()
	id, _ := h.Conversation()
	testkit.Must(h.t, h.Open(""))
	h.await(agent.Loaded)
	testkit.Must(h.t, h.Open(id))
	return h.await(agent.Loaded)
}

func ofKind(events []agent.Event, kind agent.Kind) []agent.Event {
	return slices.DeleteFunc(slices.Clone(events), func(event agent.Event) bool { return event.Kind != kind })
}

// statuses checks how each step so far ended.
func (h *harness) statuses(want ...agent.Status) {
	h.t.Helper()
	observed := ofKind(h.events, agent.Observed)
	slices.SortFunc(observed, func(a, b agent.Event) int { return a.Step - b.Step })
	if !slices.EqualFunc(observed, want, func(event agent.Event, status agent.Status) bool { return event.Outcome.Status == status }) {
		for _, event := range observed {
			h.t.Logf("step %d: %s: %s", event.Step, event.Outcome.Status, event.Text)
		}
		h.t.Fatalf("want %v", want)
	}
}

func (h *harness) write(name, text string) {
	h.t.Helper()
	testkit.Write(h.t, filepath.Join(h.dir, name), text)
}

const absent = "(absent)"

func (h *harness) expect(name, want string) {
	h.t.Helper()
	data, err := os.ReadFile(filepath.Join(h.dir, name))
	if os.IsNotExist(err) {
		data = []byte(absent)
	}
	if string(data) != want {
		h.t.Fatalf("%s holds %q, want %q", name, data, want)
	}
}

var done = llmtest.Say("Done.")

package agent_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/agent"
	"rein/approval"
	"rein/internal/llm/llmtest"
)

func TestTheModelIsToldOfAnUndoOnce(t *testing.T) {
	h := start(t, approval.ModeAll, llmtest.Start(t, calls(run("echo new > a; echo made > b")), done, done, done))
	h.write("a", "old\n")
	h.say("go")
	if end := h.ends(agent.Completed); len(end.Changes) != 2 || len(ofKind(h.events, agent.Observed)[0].Changes) != 2 {
		t.Errorf("the turn changed %v", end.Changes)
	}
	undo, err := h.Undo()
	must(t, err)
	must(t, undo.Apply(false))
	h.expect("a", "old\n")
	h.expect("b", absent)

	h.reopen()
	h.turn("second")
	contains(t, h.model.Last().LastUser(), "undo", "a, b")
	h.turn("third")
	if got := h.model.Last().LastUser(); got != "third" {
		t.Errorf("then it heard %q", got)
	}
}

func TestRewind(t *testing.T) {
	for name, c := range map[string]struct {
		step, results int
		a, b          string
	}{
		"to a reply's first call": {1, 0, absent, absent},
		"into a reply":            {2, 1, "1", absent},
		"to a later reply":        {3, 2, "1", "2"},
		"to a sub-agent's step":   {4, 2, "1", "2"},
	} {
		t.Run(name, func(t *testing.T) {
			h := start(t, approval.ModeAll, llmtest.Start(t,
				calls(write("a", "1"), write("b", "2")), calls(delegate("work")), calls(write("c", "3")), done, llmtest.Say("Forgotten."),
				calls(read("a")), done,
			))
			h.turn("the request")
			rewind, err := h.Rewind(c.step)
			must(t, err)
			h.expect("c", "3")
			must(t, rewind.Apply(false))
			h.await(agent.Loaded)
			h.expect("a", c.a)
			h.expect("b", c.b)
			h.expect("c", absent)

			h.reopen()
			h.turn("another way")
			last := h.model.Last()
			if len(last.Results()) != c.results+1 || last.Contains("Forgotten.") || !last.Contains("the request") {
				t.Errorf("the model was sent %s", last.Body)
			}
			if acted := ofKind(h.events, agent.Acted); acted[len(acted)-1].Step != 7 {
				t.Errorf("the next step is number %d", acted[len(acted)-1].Step)
			}
		})
	}
}

func TestNothingIsRestoredOrOpenedDuringATurn(t *testing.T) {
	h := start(t, approval.ModeAll, llmtest.Start(t, calls(write("a", "1")), done, llmtest.Hang()))
	h.turn("first")
	undo, err := h.Undo()
	must(t, err)
	h.say("second")
	if !errors.Is(undo.Apply(false), agent.ErrBusy) || !errors.Is(h.Open(""), agent.ErrBusy) {
		t.Error("it was not refused")
	}
	h.expect("a", "1")
}

// The fixture is what users have on disk. It must open unchanged in every later release.
func TestAConversationOfFormat1OpensWhole(t *testing.T) {
	saved, err := os.ReadFile("testdata/format1.jsonl")
	must(t, err)
	h := start(t, approval.ModeAll, llmtest.Start(t, done))
	must(t, os.MkdirAll(h.options.Conversations, 0o700))
	must(t, os.WriteFile(filepath.Join(h.options.Conversations, "old.jsonl"), saved, 0o600))
	must(t, h.Open("old"))
	var kinds []string
	past := h.await(agent.Loaded).Past
	for _, event := range past {
		kinds = append(kinds, string(event.Kind))
	}
	const want = "plan note prompt reply usage action plan observation reply action observation done trim compact notice " +
		"prompt done prompt reply action observation done"
	if got := strings.Join(kinds, " "); got != want {
		t.Errorf("opened as %s", got)
	}
	if crashed := past[len(past)-2]; crashed.Step != 4 || crashed.Outcome.Status != agent.Cancelled {
		t.Errorf("the running call became %+v", crashed)
	}
	h.say("go on")
	reply := h.await(agent.Replied)
	h.ends(agent.Completed)
	last := h.model.Last()
	contains(t, string(last.Body), "The summary.", "写入 a", "Created a", "Interrupted", "go on")
	counts := ofKind(h.events, agent.Counted)
	if last.Contains("Rewound away.") || last.Contains("the first request") || reply.Step != 5 || counts[len(counts)-1].Usage.Input <= 9000 {
		t.Errorf("step %d was sent %s", reply.Step, last.Body)
	}
	h.expect("never", absent)
}

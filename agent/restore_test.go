package agent_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"rein/agent"
	"rein/approval"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func TestTheModelIsToldOfAnUndoOnce(t *testing.T) {
	h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("", llmtest.Run("echo new > a; echo made > b")), done, done, done))
	h.write("a", "old\n")
	h.say("go")
	if end := h.ends(agent.Completed); len(end.Changes) != 2 || len(ofKind(h.events, agent.Observed)[0].Changes) != 2 {
		t.Errorf("the turn changed %v", end.Changes)
	}
	undo, err := h.Undo()
	testkit.Must(t, err)
	testkit.Must(t, undo.Apply())
	h.expect("a", "old\n")
	h.expect("b", absent)

	h.reopen()
	h.turn("second")
	testkit.Contains(t, h.model.Last().LastUser(), "undo reverted the edits, so they are gone: a\n", "no longer exists: b\n")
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
				llmtest.Calling("", llmtest.Write("a", "1"), llmtest.Write("b", "2")), llmtest.Calling("", llmtest.Delegate("work")), llmtest.Calling("", llmtest.Write("c", "3")), done, llmtest.Say("Forgotten."),
				llmtest.Calling("", llmtest.Read("a")), done,
			))
			h.turn("the request")
			rewind, err := h.Rewind(c.step)
			testkit.Must(t, err)
			h.expect("c", "3")
			testkit.Must(t, rewind.Apply())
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
	h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("", llmtest.Write("a", "1")), done, llmtest.Hang()))
	h.turn("first")
	undo, err := h.Undo()
	testkit.Must(t, err)
	h.say("second")
	if !errors.Is(undo.Apply(), agent.ErrBusy) || !errors.Is(h.Open(""), agent.ErrBusy) {
		t.Error("it was not refused")
	}
	h.expect("a", "1")
}

func TestTheModelIsToldOfAnUndoOfAnotherConversation(t *testing.T) {
	h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("", llmtest.Write("made", "1")), done, llmtest.Calling("", llmtest.Read("made")), done, done))
	h.turn("first")
	testkit.Must(t, h.Open(""))
	h.turn("look")
	undo, err := h.Undo()
	testkit.Must(t, err)
	testkit.Must(t, undo.Apply())
	h.turn("next")
	testkit.Contains(t, h.model.Last().LastUser(), "undo", "made")
}

func TestARewindIsRefusedOnceTheConversationHasMovedOn(t *testing.T) {
	for name, moveOn := range map[string]func(*harness){
		"by a turn":    func(h *harness) { h.turn("second") },
		"by a new one": func(h *harness) { testkit.Must(t, h.Open("")) },
	} {
		h := start(t, approval.ModeAll, llmtest.Start(t, done, llmtest.Calling("", llmtest.Write("a", "1")), done))
		h.turn("first")
		rewind, err := h.Rewind(1)
		testkit.Must(t, err)
		moveOn(h)
		if err := rewind.Apply(); err == nil || !strings.Contains(err.Error(), "moved on") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWhatTheScreenDoesAtOnceLeavesAWholeConversation(t *testing.T) {
	for range 10 {
		h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("", llmtest.Write("a", "1")), done, done))
		h.turn("first")
		_, path := h.Conversation()
		rewind, err := h.Rewind(1)
		testkit.Must(t, err)
		var all sync.WaitGroup
		all.Go(func() { err = rewind.Apply() })
		all.Go(func() { h.say("second") })
		all.Go(func() { h.SetPlanning(true) })
		all.Go(func() { testkit.Must(t, h.close()) })
		all.Wait()
		past, failure := agent.ReadConversation(path, nil)
		testkit.Must(t, failure)
		if rewound := len(ofKind(past, agent.Acted)) == 0; rewound != (err == nil) {
			t.Fatalf("rewound: %v, after %v", rewound, err)
		}
		h.expect("a", map[bool]string{true: absent, false: "1"}[err == nil])
	}
}

func TestALineOfNoKnownKindIsNamedAsDamage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.jsonl")
	testkit.Must(t, os.WriteFile(path, []byte(`{"format":"rein-conversation","version":1}`+"\n"+`{"kind":"Prompt","text":"lost"}`+"\n"), 0o600))
	past, err := agent.ReadConversation(path, nil)
	testkit.Must(t, err)
	testkit.Contains(t, past[0].Text, "damaged at line 2")
}

// This fixture has the fields that were added to format 1 later, such as what a command did in git.
func TestAConversationOfFormat1KeepsItsLaterFields(t *testing.T) {
	const path = "testdata/format1-git.jsonl"
	past, err := agent.ReadConversation(path, nil)
	testkit.Must(t, err)
	lines := strings.Split(strings.TrimSpace(testkit.Read(t, path)), "\n")[1:]
	testkit.Equal(t, len(past), len(lines))
	for i, event := range past {
		line, err := json.Marshal(event)
		testkit.Must(t, err)
		testkit.Equal(t, string(line), strings.TrimSpace(lines[i]))
	}
	testkit.Equal(t, past[6].Changes[1].Before.Moved, "build/1-1/0/\xff")
}

// The fixture is what users have on disk. It must open unchanged in every later release.
func TestAConversationOfFormat1OpensWhole(t *testing.T) {
	saved, err := os.ReadFile("testdata/format1.jsonl")
	testkit.Must(t, err)
	h := start(t, approval.ModeAll, llmtest.Start(t, done))
	testkit.Must(t, os.MkdirAll(h.options.Conversations, 0o700))
	testkit.Must(t, os.WriteFile(filepath.Join(h.options.Conversations, "old.jsonl"), saved, 0o600))
	testkit.Must(t, h.Open("old"))
	var kinds []string
	past := h.await(agent.Loaded).Past
	for _, event := range past {
		kinds = append(kinds, string(event.Kind))
	}
	const want = "plan note prompt reply usage action plan observation reply action observation done trim compact notice " +
		"prompt usage done prompt reply action observation done"
	if got := strings.Join(kinds, " "); got != want {
		t.Errorf("opened as %s", got)
	}
	observed := ofKind(past, agent.Observed) // none of them records the user's choice, and only the first had asked
	testkit.Equal(t, []agent.Choice{observed[0].Outcome.Choice, observed[1].Outcome.Choice}, []agent.Choice{agent.Approved, ""})
	if crashed := past[len(past)-2]; crashed.Step != 4 || crashed.Outcome.Status != agent.Cancelled {
		t.Errorf("the running call became %+v", crashed)
	}
	h.say("go on")
	reply := h.await(agent.Replied)
	h.ends(agent.Completed)
	last := h.model.Last()
	testkit.Contains(t, string(last.Body), "The summary.", "写入 a", "Created a", "Interrupted", "go on")
	counts := ofKind(h.events, agent.Counted)
	if last.Contains("Rewound away.") || last.Contains("the first request") || reply.Step != 5 || counts[len(counts)-1].Usage.Input <= 9000 {
		t.Errorf("step %d was sent %s", reply.Step, last.Body)
	}
	h.expect("never", absent)
}

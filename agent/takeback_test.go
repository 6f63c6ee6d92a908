package agent_test

import (
	"errors"
	"strings"
	"testing"

	"rein/agent"
	"rein/approval"
	"rein/internal/checkpoint"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func (h *harness) takeBack(observed agent.Event, paths ...string) *agent.TakeBack {
	h.t.Helper()
	planned, err := h.TakeBack([]int{observed.Step}, observed.Changes, paths...)
	testkit.Must(h.t, err)
	return planned
}

func TestAFileIsTakenBackWhileTheModelThinksAndItIsToldOnce(t *testing.T) {
	hold := make(chan struct{})
	h := start(t, approval.ModeAll, llmtest.Start(t,
		llmtest.Calling("", llmtest.Run("echo 1 >a; echo 1 >b")), llmtest.Reply{Calls: []llmtest.Call{llmtest.Read("b")}, Hold: hold}, done, done))
	h.say("go")
	testkit.Must(t, h.takeBack(h.await(agent.Observed), "a").Apply())
	h.expect("a", absent)
	close(hold)
	if changes := h.ends(agent.Completed).Changes; len(changes) != 1 || changes[0].Path != "b" {
		t.Errorf("the turn changed %v", changes)
	}
	testkit.Equal(t, strings.Count(string(h.model.Last().Body), "no longer exists: a"), 1)
	h.turn("again")
	testkit.Equal(t, strings.Count(string(h.model.Last().Body), "no longer exists: a"), 1)
	h.expect("b", "1\n")
}

func TestATakeBackWaitsForTheRunningCommandAndComesBeforeTheNext(t *testing.T) {
	const waits = "echo waiting; until [ -e go ]; do sleep 0.01; done; touch later"
	h := start(t, approval.ModeAll, llmtest.Start(t,
		llmtest.Calling("", llmtest.Run("echo new >a"), llmtest.Run(waits), llmtest.Run("cp a seen")), done))
	h.write("a", "old")
	h.say("go")
	first := h.await(agent.Observed)
	h.await(agent.Printing)
	planned := h.takeBack(first)
	if !planned.Waits || len(planned.Changes) != 1 {
		t.Fatalf("the plan is %+v", planned)
	}
	testkit.Must(t, planned.Apply())
	h.expect("a", "new\n")
	h.write("go", "")
	h.ends(agent.Completed)
	h.expect("seen", "old")
	h.expect("later", "")
	testkit.Contains(t, string(h.model.Last().Body), "they are gone: a")
}

func TestATakeBackLeavesOutOnlyTheConflictsThatItShowed(t *testing.T) {
	h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("", llmtest.Run("echo 1 >a; echo 1 >b")), done))
	h.say("go")
	observed := h.await(agent.Observed)
	h.ends(agent.Completed)
	planned := h.takeBack(observed)
	h.write("a", "mine")
	if err := planned.Apply(); !errors.Is(err, checkpoint.ErrConflict) {
		t.Fatalf("it gave %v", err)
	}
	h.expect("b", "1\n")
	testkit.Must(t, h.takeBack(observed).Apply())
	h.expect("a", "mine")
	h.expect("b", absent)
}

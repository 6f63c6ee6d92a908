package agent_test

import (
	"strings"
	"testing"

	"rein/agent"
	"rein/approval"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/tools"
)

func (h *harness) restore(plan func() (*agent.Restore, error)) *agent.Restore {
	restore, err := plan()
	testkit.Must(h.t, err)
	testkit.Must(h.t, restore.Apply())
	return restore
}

func TestTheModelIsToldWhatBecameOfEachFile(t *testing.T) {
	const command = "rm gone; echo 2 >edited; for i in $(seq 300); do echo 1 >new$i; done"
	h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("", llmtest.Run(command)), done, done, done, done))
	h.write("gone", "1")
	h.write("edited", "1")
	h.turn("go")
	h.restore(h.Undo)
	h.turn("after an undo")
	note := h.model.Last().LastUser()
	testkit.Contains(t, note, "brought back what was deleted: gone\n", "they are gone: edited\n", "no longer exists: new1, ", "and 280 more")
	if len(note) > 600 {
		t.Errorf("the note has %d bytes", len(note))
	}
	h.restore(h.Redo)
	h.turn("after a redo")
	testkit.Contains(t, h.model.Last().LastUser(), "deleted again: gone\n", "put the edits back: edited\n", "created again: new1, ")
	h.restore(h.Undo)
	h.restore(h.Redo)
	h.turn("after both")
	testkit.Equal(t, h.model.Last().LastUser(), "after both")
}

func TestWhatAJobWritesBetweenStepsIsUndone(t *testing.T) {
	const script = "echo started; until [ -e go ]; do sleep 0.02; done; echo 1 >late; echo written; sleep 60"
	h := start(t, approval.ModeAll, llmtest.Start(t,
		llmtest.Use("run_cmd", llmtest.Args{"command": script, "background": true}),
		llmtest.Calling("", llmtest.Write("go", "")),
		llmtest.Use("job", llmtest.Args{"id": 1}),
		done,
	))
	h.say("go")
	testkit.Equal(t, len(h.ends(agent.Completed).Changes), 2)
	notices := ofKind(h.events, agent.Noticed)
	testkit.Contains(t, notices[len(notices)-1].Text, "The job from step 1 is still running")
	testkit.Contains(t, strings.Join(h.restore(h.Undo).Notes, " "), "an edit of yours: late", "Undo does not cover what it wrote after that")
	h.expect("late", absent)
}

func TestUndoPassesOverATurnThatOnlyReadButNotOneThatMayHaveWritten(t *testing.T) {
	for command, left := range map[string]string{"ls": absent, "rm -f missing": "1"} {
		h := start(t, approval.ModeAll, llmtest.Start(t,
			llmtest.Calling("", llmtest.Write("a", "1")), done, llmtest.Calling("", llmtest.Run(command)), done))
		h.turn("write")
		h.turn("run")
		h.restore(h.Undo)
		h.expect("a", left)
	}
}

func TestUndoPassesOverAReadingCommandOutsideTheSandbox(t *testing.T) {
	h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("", llmtest.Write("a", "1")), done))
	h.turn("write")
	h.Send(agent.Prompt{Calls: []llm.Call{tools.CommandCall("ls")}})
	h.ends(agent.Completed)
	h.restore(h.Undo)
	h.expect("a", absent)
}

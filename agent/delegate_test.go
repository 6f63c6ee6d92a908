package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rein/agent"
	"rein/approval"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// byTask serves each loop the script named by its first message; past the end, the last reply.
func byTask(t *testing.T, scripts map[string][]llmtest.Reply) *llmtest.Server {
	return llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
		var script []llmtest.Reply
		for line := range strings.Lines(r.Messages[0].Text) {
			script = append(script, scripts[strings.TrimSpace(line)]...)
		}
		replies := slices.DeleteFunc(slices.Clone(r.Messages), func(m llm.Message) bool { return m.Role != llm.Assistant })
		return script[min(len(replies), len(script)-1)]
	})
}

func TestOnlyASubagentsReportGoesBack(t *testing.T) {
	usage := llm.Usage{Input: 100, Output: 1}
	small := llmtest.Start(t, llmtest.Reply{Calls: []llmtest.Call{llmtest.Read("a")}, Usage: usage}, llmtest.Reply{Text: "The report.", Usage: usage})
	main := llmtest.Start(t, llmtest.Reply{Calls: []llmtest.Call{llmtest.Delegate("look")}, Usage: usage}, llmtest.Reply{Text: "Done.", Usage: usage})
	h := start(t, approval.ModeAsk, main, func(o *agent.Options) { o.Subagent.Model = small.Client() })
	h.write("a", "a long file")
	h.turn("the parent's prompt")

	child := small.Last()
	if child.Contains("parent's prompt") || slices.Contains(child.ToolNames(), "delegate") || slices.Contains(child.ToolNames(), "plan") {
		t.Errorf("the sub-agent was sent %s", child.Body)
	}
	if main.Last().LastResult() != "The report." || main.Last().Contains("a long file") {
		t.Errorf("the parent was sent %s", main.Last().Body)
	}
	if nested := ofKind(h.events, agent.Acted)[1]; nested.Parent != 1 || nested.Action.Tool != "read_file" {
		t.Errorf("the sub-agent's step is %+v", nested)
	}
	if counts := ofKind(h.events, agent.Counted); counts[len(counts)-1].Usage.Input != 400 {
		t.Errorf("the counter reads %+v", counts[len(counts)-1].Usage)
	}
}

func TestThreeSubagentsWorkAtOnceAndAFourthWaits(t *testing.T) {
	var working, reported atomic.Int32
	three := make(chan struct{})
	meet := withTool("meet", false, func(int) string {
		switch working.Add(1) {
		case 3:
			close(three)
		case 4:
			if reported.Load() == 0 {
				t.Error("a fourth sub-agent ran beside three")
			}
		}
		<-three
		reported.Add(1)
		return "met"
	})
	h := start(t, approval.ModeAsk, byTask(t, map[string][]llmtest.Reply{
		"go":   {llmtest.Calling("", slices.Repeat([]llmtest.Call{llmtest.Delegate("meet")}, 4)...), done},
		"meet": {llmtest.Use("meet", `{"n":1}`), done},
	}), meet)
	h.turn("go")
	h.statuses(slices.Repeat([]agent.Status{agent.Succeeded}, 8)...)
}

func TestTwoSubagentsEditOneFileAndOneUndoTakesBothBack(t *testing.T) {
	h := start(t, approval.ModeAsk, byTask(t, map[string][]llmtest.Reply{
		"go":     {llmtest.Calling("", llmtest.Delegate("first"), llmtest.Delegate("second")), done},
		"first":  {llmtest.Calling("", llmtest.Edit("a", "one", "ONE")), done},
		"second": {llmtest.Calling("", llmtest.Edit("a", "two", "TWO")), done},
	}))
	h.write("a", "one\ntwo\n")
	h.say("go")
	var askers []string
	for range 2 {
		review := h.review()
		askers = append(askers, review.Asker)
		accept(review)
	}
	h.ends(agent.Completed)
	h.expect("a", "ONE\nTWO\n")
	if slices.Sort(askers); !slices.Equal(askers, []string{"first", "second"}) {
		t.Errorf("asked by %q", askers)
	}
	undo, err := h.Undo()
	testkit.Must(t, err)
	testkit.Must(t, undo.Apply())
	h.expect("a", "one\ntwo\n")
}

func TestASubagentCannotRewriteWhatOnlyItsParentRead(t *testing.T) {
	h := start(t, approval.ModeAll, byTask(t, map[string][]llmtest.Reply{
		"go":      {llmtest.Calling("", llmtest.Read("a")), llmtest.Calling("", llmtest.Delegate("rewrite")), done},
		"rewrite": {llmtest.Calling("", llmtest.Write("a", "lost")), done},
	}))
	h.write("a", "kept")
	h.turn("go")
	h.expect("a", "kept")
}

func TestPlanModeAndEscCoverSubagents(t *testing.T) {
	h := start(t, approval.ModeAll, byTask(t, map[string][]llmtest.Reply{
		"go":   {llmtest.Calling("", llmtest.Delegate("work"))},
		"work": {llmtest.Calling("", llmtest.Write("a", "1")), llmtest.Hang()},
	}))
	h.SetPlanning(true)
	h.say("go")
	h.model.Wait(3)
	h.Interrupt()
	h.ends(agent.Interrupted)
	h.expect("a", absent)
	h.statuses(agent.Cancelled, agent.Denied)
}

func TestAFailedSubagentSaysWhatItHadAndWhy(t *testing.T) {
	found := llmtest.Reply{Text: "Found the cause.", Calls: []llmtest.Call{llmtest.Read("a")}}
	for why, c := range map[string]struct {
		script  []llmtest.Reply
		timeout time.Duration
		had     string
	}{
		"limit of 2 steps": {[]llmtest.Reply{found}, time.Minute, found.Text},
		"model is gone":    {[]llmtest.Reply{found, llmtest.Fail(400, "model is gone")}, time.Minute, found.Text},
		"ran out of":       {[]llmtest.Reply{llmtest.Hang()}, time.Millisecond, "nothing"},
	} {
		t.Run(why, func(t *testing.T) {
			h := start(t, approval.ModeAsk, byTask(t, map[string][]llmtest.Reply{"go": {llmtest.Calling("", llmtest.Delegate("work")), done}, "work": c.script}),
				func(o *agent.Options) { o.Subagent.MaxSteps, o.Subagent.Timeout = 2, c.timeout })
			h.turn("go")
			observed := ofKind(h.events, agent.Observed)
			last := observed[len(observed)-1]
			testkit.Contains(t, fmt.Sprint(last.Outcome.Status, last.Text), "failed", why, c.had)
		})
	}
}

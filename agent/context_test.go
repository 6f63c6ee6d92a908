package agent_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"rein/agent"
	"rein/approval"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/tools"
)

var summary = llmtest.Say("The summary.")

func TestAThousandStepsFitASmallWindow(t *testing.T) {
	for name, listed := range map[string]bool{"the server states it": true, "nobody states it": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const request, steps = "请把每个模块都检查一遍", 1000
			var taken atomic.Int32
			model := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
				if len(r.Tools) == 0 {
					return summary
				}
				n := int(taken.Add(1))
				if !r.Contains(request) || !r.Contains("Be brief.") || n > 1 && !r.Contains("check the modules") {
					t.Errorf("step %d lost the request, the instructions or the plan", n)
				}
				if n > 2 && !strings.Contains(r.LastResult(), fmt.Sprintf("<%d>", n-1)) {
					t.Errorf("step %d does not see the result before it: %q", n, r.LastResult())
				}
				switch {
				case n == 1:
					return llmtest.Calling("", llmtest.Plan(0, "check the modules"))
				case n <= steps:
					return llmtest.Use("produce", llmtest.Args{"n": n})
				}
				return done
			})
			model.SetWindow(16_000, listed)
			produce := withTool("produce", false, func(n int) string {
				return strings.Repeat([]string{"module is fine\n", "模块没有问题\n"}[n%2], n%7*n%97) + fmt.Sprintf("<%d>", n)
			})
			h := start(t, approval.ModeAsk, model, produce, func(o *agent.Options) { o.MaxSteps = steps + 1 })
			h.SetPlanning(true)
			h.say(request)
			accept(h.review())
			h.ends(agent.Completed)

			overflows := 0
			for _, r := range model.Requests() {
				if r.Rejected != "" {
					overflows++
				}
			}
			if listed && overflows > 0 || overflows > 2 {
				t.Errorf("the window overflowed %d times", overflows)
			}
			past := h.reopen().Past
			if saved := ofKind(past, agent.Observed); len(saved) != steps || strings.Count(saved[5].Text, "\n") != 36 {
				t.Errorf("%d steps were saved, the sixth as %q", len(saved), saved[5].Text)
			}
			if len(ofKind(past, agent.Trimmed)) == 0 || len(ofKind(past, agent.Compacted)) == 0 {
				t.Error("the history was not both trimmed and summarised")
			}
		})
	}
}

func TestTheServersCountWinsWhenItIsLarger(t *testing.T) {
	model := llmtest.Start(t, done, llmtest.Reply{Text: "Second.", Usage: llm.Usage{Input: 120_000, Output: 5}}, summary, done)
	h := start(t, approval.ModeAsk, model)
	h.turn("first")
	h.turn("second")
	h.turn("third")
	testkit.Contains(t, string(model.Last().Body), "The summary.", "first", "second", "third")
}

func TestCompactKeepsTheRequestAndPlanModeThroughAResume(t *testing.T) {
	h := start(t, approval.ModeAsk, llmtest.Start(t, llmtest.Calling("", llmtest.Read("a")), done, summary, done))
	h.write("a", "old output")
	h.SetPlanning(true)
	h.turn("the request")
	h.Compact()
	h.ends(agent.Completed)
	testkit.Contains(t, h.model.Last().LastUser(), "old output")
	h.reopen()
	h.turn("next")
	last := h.model.Last()
	testkit.Contains(t, last.LastUser(), "The summary.", "the request", "Plan mode is on", "next")
	if last.Contains("old output") {
		t.Errorf("the old output is still sent: %s", last.Body)
	}
}

func TestAFailedSummaryLosesNothing(t *testing.T) {
	h := start(t, approval.ModeAsk, llmtest.Start(t, llmtest.Say("The answer."), llmtest.Fail(400, "refused"), done))
	h.turn("first")
	h.Compact()
	h.ends(agent.Errored)
	h.turn("second")
	testkit.Contains(t, string(h.model.Last().Body), "first", "The answer.")
}

func TestAFullContextGoesOnWhenTheModelCannotSummarise(t *testing.T) {
	full := llmtest.Reply{Text: "Second answer.", Usage: llm.Usage{Input: 120_000, Output: 5}}
	for name, c := range map[string]struct {
		summary llmtest.Reply
		ends    agent.Reason
	}{
		"it refuses":         {llmtest.Fail(400, "content filtered"), agent.Completed},
		"it only thinks":     {llmtest.Reply{Thought: "Hmm", Cut: true}, agent.Completed},
		"its server is busy": {llmtest.Fail(503, "overloaded"), agent.Errored},
		"it times out":       {llmtest.Fail(408, "timeout"), agent.Errored},
		"its name is wrong":  {llmtest.Fail(404, "model_not_found"), agent.Errored},
		"its key has lapsed": {llmtest.Fail(401, "invalid api key"), agent.Errored},
	} {
		t.Run(name, func(t *testing.T) {
			model := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
				switch {
				case len(r.Tools) == 0:
					return c.summary
				case r.LastUser() == "second":
					return full
				}
				return llmtest.Say(fmt.Sprint("Answer ", r.N))
			})
			h := start(t, approval.ModeAsk, model)
			h.turn("first")
			h.turn("second")
			h.say("third")
			h.ends(c.ends)
			compacted := len(ofKind(h.events, agent.Compacted)) > 0
			testkit.Equal(t, compacted, c.ends == agent.Completed)
			if compacted {
				testkit.Contains(t, model.Last().Body, "was summarised", "first", "Answer 0", "third")
			}
		})
	}
}

func TestAPromptTooLongForTheWindowFailsAndDoesNotBlockTheNext(t *testing.T) {
	model := llmtest.Serve(t, func(llmtest.Request) llmtest.Reply { return done })
	model.SetWindow(8000, false)
	h := start(t, approval.ModeAsk, model)
	h.say(strings.Repeat("far too long ", 10_000))
	h.ends(agent.Errored)
	if sent := len(model.Requests()); sent > 2 {
		t.Errorf("it was sent %d times", sent)
	}
	h.turn("something short")
	testkit.Contains(t, model.Last().LastUser(), "something short")
}

func TestAResultLargerThanTheWindowIsCutToFitWithoutASummary(t *testing.T) {
	for _, line := range []string{"a line of text\n", "一行中文的内容\n"} {
		model := llmtest.Start(t, llmtest.Use("produce", llmtest.Args{"n": 1}), done, done)
		model.SetWindow(6000, true)
		h := start(t, approval.ModeAsk, model, withWindow(model, 6000),
			withTool("produce", false, func(int) string { return "START" + strings.Repeat(line, 29_000/len(line)) + "END" }))
		h.turn("go")
		seen := model.Last().LastResult()
		testkit.Contains(t, seen, "START", "END", "ask again for a smaller part")
		if len(seen) < 2500 || len(model.Requests()) != 2 {
			t.Errorf("the model saw %d bytes, in request %d", len(seen), len(model.Requests()))
		}
		h.reopen()
		h.turn("again")
		if got := model.Last().LastResult(); got != seen {
			t.Errorf("after a resume it saw %d bytes, not %d", len(got), len(seen))
		}
	}
}

func TestTheApprovedPlanAndARefusalNeverBecomeStubs(t *testing.T) {
	padding := strings.Repeat("and so on ", 40)
	script := []llmtest.Reply{llmtest.Calling("", llmtest.Plan(0, "first")), llmtest.Calling("", llmtest.Plan(0, "second"))}
	for n := range 8 {
		script = append(script, llmtest.Use("produce", llmtest.Args{"n": n}))
	}
	model := llmtest.Start(t, append(script, done)...)
	h := start(t, approval.ModeAsk, model, withWindow(model, 16_000), withTool("produce", false, func(int) string { return strings.Repeat("some output\n", 700) }))
	h.SetPlanning(true)
	h.say("go")
	h.review().Answer <- agent.Decision{Comment: padding + "KEEP THE API " + padding}
	h.review().Answer <- agent.Decision{Accept: true, Subject: tools.Subject{Plan: padding + "\nMY OWN STEP\n" + padding}}
	h.ends(agent.Completed)
	testkit.Contains(t, string(model.Last().Body), "Output removed", "KEEP THE API", "MY OWN STEP")
}

func TestRewindingAcrossACompactionBringsTheHistoryBack(t *testing.T) {
	h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("", llmtest.Read("a")), llmtest.Calling("", llmtest.Write("b", "1")), done, summary, done))
	h.write("a", "old output")
	h.turn("go")
	h.Compact()
	h.ends(agent.Completed)
	rewind, err := h.Rewind(2)
	testkit.Must(t, err)
	testkit.Must(t, rewind.Apply())
	h.turn("again")
	if last := h.model.Last(); !last.Contains("old output") || last.Contains("The summary.") {
		t.Errorf("the model was sent %s", last.Body)
	}
	h.expect("b", absent)
}

// withWindow states the window in the settings, so that it is known from the first step.
func withWindow(model *llmtest.Server, tokens int) func(*agent.Options) {
	return func(options *agent.Options) {
		stated := model.Client().Options()
		stated.ContextWindow = tokens
		options.Model, _ = llm.New(stated) // they made a client before
	}
}

package agent_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"rein/agent"
	"rein/approval"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/tools"
)

// withTool adds a tool that runs do, with its argument n.
func withTool(name string, concurrent bool, do func(n int) string) func(*agent.Options) {
	type arguments struct {
		N int `json:"n"`
	}
	tool := tools.Define(name, "A test's own tool.", func(args arguments) (*tools.Action, error) {
		return &tools.Action{Kind: tools.Internal, Run: func(context.Context, tools.Grant) (tools.Result, error) {
			return tools.Result{Text: do(args.N)}, nil
		}}, nil
	})
	tool.Concurrent = concurrent
	return func(options *agent.Options) {
		builtIn := options.Tools
		options.Tools = func() []tools.Tool { return append(builtIn(), tool) }
	}
}

func TestHistoryOnlyGrowsUnderAFixedPromptAndToolList(t *testing.T) {
	h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("", llmtest.Write("a", "1")), done, llmtest.Calling("", llmtest.Read("a")), done, done))
	h.turn("first")
	h.SetPlanning(true)
	h.turn("second")
	h.SetPlanning(false)
	h.reopen()
	h.turn("third")

	requests := h.model.Requests()
	for i, now := range requests[1:] {
		earlier := requests[i]
		same := slices.EqualFunc(earlier.Messages, now.Messages[:len(earlier.Messages)], func(a, b llm.Message) bool { return a.Text == b.Text })
		if !same || now.System != earlier.System || !slices.Equal(now.ToolNames(), earlier.ToolNames()) {
			t.Fatalf("request %d does not continue the one before:\n%s\n%s", i+1, earlier.Body, now.Body)
		}
	}
	testkit.Contains(t, requests[2].LastUser(), "Plan mode is on", "second")
	testkit.Contains(t, requests[4].LastUser(), "Plan mode is off", "third")
}

func TestReadsRunSideBySideChangesInOrderAndResultsKeepTheirOrder(t *testing.T) {
	second := make(chan struct{})
	meet := withTool("meet", true, func(n int) string {
		if n == 1 {
			<-second // would never return if the calls ran one after the other
		} else {
			close(second)
		}
		return fmt.Sprint("met ", n)
	})
	reply := llmtest.Calling("", llmtest.Tool("meet", `{"n":1}`), llmtest.Tool("meet", `{"n":2}`), llmtest.Write("a", "one\n"), llmtest.Read("a"), llmtest.Edit("a", "one", "two"), llmtest.Read("a"))
	h := start(t, approval.ModeAll, llmtest.Start(t, reply, done), meet)
	h.turn("go")
	results := h.model.Last().Results()
	for i, want := range map[int]string{0: "met 1", 1: "met 2", 3: "one", 5: "two"} {
		testkit.Contains(t, results[i], want)
	}
}

func TestABadCallBecomesAnObservation(t *testing.T) {
	reply := llmtest.Calling("",
		llmtest.Tool("read_file", `{"path": oops`), llmtest.Tool("look", `{}`), llmtest.Tool("read_file", `{"name":"a"}`),
		llmtest.Tool("read_file", `{"path":[7]}`), llmtest.Read("missing"), llmtest.Tool("faulty", `{"n":1}`),
		llmtest.Tool("read_file", "```json\n{\"path\":\"a\",\"limit\":null}\n```"),
	)
	h := start(t, approval.ModeAsk, llmtest.Start(t, reply, done), withTool("faulty", true, func(int) string { panic("boom") }))
	h.write("a", "content")
	h.turn("go")
	for i, want := range []string{"JSON", "the tools are list_dir", `"path"`, "string", "missing", "boom", "content"} {
		testkit.Contains(t, h.model.Last().Results()[i], want)
	}
	h.statuses(append(slices.Repeat([]agent.Status{agent.Failed}, 6), agent.Succeeded)...)
}

func TestTheLoopStopsWithAReason(t *testing.T) {
	for name, c := range map[string]struct {
		reply    func(n int) llmtest.Reply
		reason   agent.Reason
		requests int
	}{
		"step limit":     {func(n int) llmtest.Reply { return llmtest.Calling("", llmtest.Read(fmt.Sprint(n))) }, agent.StepLimit, 20},
		"same call":      {func(int) llmtest.Reply { return llmtest.Calling("", llmtest.Read("missing")) }, agent.Looping, 5},
		"short cycle":    {func(n int) llmtest.Reply { return llmtest.Calling("", llmtest.Read(fmt.Sprint(n%3))) }, agent.Looping, 15},
		"only the time":  {func(int) llmtest.Reply { return llmtest.Calling("", llmtest.Run("echo FAIL 0.${RANDOM}s")) }, agent.Looping, 5},
		"changing files": {func(int) llmtest.Reply { return llmtest.Calling("", llmtest.Run("echo line >> log")) }, agent.StepLimit, 20},
		"cut answer":     {func(int) llmtest.Reply { return llmtest.Reply{Text: "The cause", Cut: true} }, agent.OutputLimit, 1},
		"tests after each edit": {func(n int) llmtest.Reply {
			return llmtest.Calling("", []llmtest.Call{llmtest.Write("a", fmt.Sprint(n)), llmtest.Run("false")}[n%2])
		}, agent.StepLimit, 20},
	} {
		t.Run(name, func(t *testing.T) {
			model := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply { return c.reply(r.N) })
			h := start(t, approval.ModeAll, model, func(o *agent.Options) { o.MaxSteps = 20 })
			h.say("go")
			if end := h.ends(c.reason); end.Text == "" || len(model.Requests()) != c.requests {
				t.Errorf("stopped after %d requests, saying %q", len(model.Requests()), end.Text)
			}
			nudges := strings.Count(string(model.Last().Body), "keep repeating")
			if want := map[bool]int{true: 1}[c.reason == agent.Looping]; nudges != want {
				t.Errorf("the model was nudged %d times, want %d", nudges, want)
			}
		})
	}
}

func TestAnInterruptLeavesAValidHistory(t *testing.T) {
	for name, c := range map[string]struct {
		reply llmtest.Reply
		at    agent.Kind
		kept  string
	}{
		"the model": {llmtest.Reply{Text: "Half of it", Piece: 4, Hold: make(chan struct{}), HoldAfter: 1}, agent.Saying, "Half"},
		"a command": {llmtest.Calling("", llmtest.Run("echo started; sleep 600"), llmtest.Write("a", "1")), agent.Printing, "started"},
		"a review":  {llmtest.Calling("", llmtest.Write(".env", "1"), llmtest.Write("a", "1")), agent.Asking, "Not run: it was interrupted"},
	} {
		t.Run(name, func(t *testing.T) {
			h := start(t, approval.ModeAll, llmtest.Start(t, c.reply, done))
			h.say("the request")
			h.await(c.at)
			h.say("queued")
			if back := h.Interrupt(); len(back) != 1 || back[0].Text != "queued" {
				t.Errorf("got back %v", back)
			}
			h.say("go on")
			h.ends(agent.Interrupted)
			h.ends(agent.Completed)
			testkit.Contains(t, string(h.model.Last().Body), "the request", c.kept, "go on")
			h.expect("a", absent)
		})
	}
}

func TestAnErrorKeepsThePrompt(t *testing.T) {
	h := start(t, approval.ModeAsk, llmtest.Start(t, llmtest.Fail(400, "no such thing"), done))
	h.say("the request")
	testkit.Contains(t, h.ends(agent.Errored).Text, "no such thing")
	h.turn("again")
	testkit.Contains(t, h.model.Last().LastUser(), "the request", "again")
}

func TestQueuedMessagesReachTheModelAtTheNextStep(t *testing.T) {
	release := make(chan struct{})
	h := start(t, approval.ModeAsk, llmtest.Start(t, llmtest.Reply{Calls: []llmtest.Call{llmtest.Read("a")}, Hold: release}, done))
	h.say("go")
	h.model.Wait(1)
	h.say("kept")
	h.say("retracted")
	if back, ok := h.Retract(); !ok || back.Text != "retracted" {
		t.Errorf("retracted %v", back)
	}
	close(release)
	h.ends(agent.Completed)
	if got := h.model.Last().LastUser(); got != "kept" {
		t.Errorf("the model last heard %q", got)
	}
}

func TestTheUsersOwnCallsJoinTheConversation(t *testing.T) {
	h := start(t, approval.ModeAsk, llmtest.Start(t, done))
	h.write(".env", "TOKEN=hush")
	h.write("a", "attached text")
	h.SetPlanning(true)
	h.Send(agent.Prompt{Calls: []llm.Call{{Name: "run_cmd", Args: `{"command":"touch made; echo $((6*7))"}`}}})
	h.ends(agent.Completed)
	h.expect("made", "")

	h.Send(agent.Prompt{Text: "look", Calls: []llm.Call{{Name: "read_file", Args: `{"path":"a"}`}, {Name: "read_file", Args: `{"path":".env"}`}}})
	h.review().Answer <- agent.Decision{}
	h.ends(agent.Completed)
	testkit.Contains(t, h.model.Last().LastUser(), "42", "look", "attached text")
	if len(h.model.Requests()) != 1 || h.model.Last().Contains("hush") {
		t.Errorf("%d requests, the last with %s", len(h.model.Requests()), h.model.Last().Body)
	}
}

func TestTheCounter(t *testing.T) {
	first := llmtest.Reply{Calls: []llmtest.Call{llmtest.Read("a")}, Usage: llm.Usage{Input: 1000, Cached: 400, Output: 20}}
	second := llmtest.Reply{Text: "Done.", Usage: llm.Usage{Input: 1500, Output: 30}}
	h := start(t, approval.ModeAsk, llmtest.Start(t, first, second, llmtest.Reply{Text: "Again.", NoUsage: true}))
	counter := func() agent.Usage { counts := ofKind(h.events, agent.Counted); return *counts[len(counts)-1].Usage }
	h.turn("go")
	if got, want := counter(), (agent.Usage{Context: 1530, Input: 2500, Cached: 400, Output: 50, Unpriced: true}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	h.reopen()
	h.turn("more")
	if got := counter(); !got.Estimated || got.Input <= 2500 || got.Output <= 50 {
		t.Errorf("without a count from the server: %+v", got)
	}
}

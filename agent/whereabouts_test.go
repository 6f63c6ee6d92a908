package agent_test

import (
	"context"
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

func TestSpendingGoesToTheModelThatAnswered(t *testing.T) {
	t.Parallel()
	hold := make(chan struct{})
	model := llmtest.Start(t,
		llmtest.Reply{Text: "One.", Hold: hold, Usage: llm.Usage{Input: 100, Output: 1, Cost: 0.5, Priced: true}},
		llmtest.Reply{Text: "Two.", Usage: llm.Usage{Input: 200, Cached: 50, Output: 2}})
	h := start(t, approval.ModeAsk, model)
	options := model.Client().Options()
	options.Model = "other"
	other, err := llm.New(options)
	testkit.Must(t, err)

	h.say("first")
	model.Wait(1)
	h.SetModel(other)
	close(hold)
	h.ends(agent.Completed)
	h.turn("second")
	want := []agent.Spending{
		{Model: llmtest.Model, Usage: agent.Usage{Input: 100, Output: 1, Cost: 0.5}},
		{Model: "other", Usage: agent.Usage{Input: 200, Cached: 50, Output: 2, Unpriced: true}},
	}
	check := func(when string) {
		if got := h.Spending(); !slices.Equal(got, want) {
			t.Errorf("%s: %+v", when, got)
		}
	}
	check("at first")
	rewind, err := h.Rewind(1)
	testkit.Must(t, err)
	testkit.Must(t, rewind.Apply())
	h.await(agent.Loaded)
	check("after a rewind")
	h.reopen()
	check("after a resume")
}

func TestContextUseSplitsTheCounter(t *testing.T) {
	t.Parallel()
	model := llmtest.Start(t, llmtest.Calling("", llmtest.Read("a")), llmtest.Reply{Text: "Done.", NoUsage: true},
		llmtest.Reply{Text: "Again.", Usage: llm.Usage{Input: 50_000, Output: 1}})
	tokens := func(count int) string { return strings.Repeat("a word\n", count/2) }
	h := start(t, approval.ModeAsk, model, func(o *agent.Options) {
		o.Instructions = tokens(1000)
		o.System = tokens(500) + o.Instructions
		o.LateTools = func(context.Context) []tools.Tool {
			return []tools.Tool{{Tool: llm.Tool{Name: "mcp__a__b", Description: tokens(300), Schema: []byte(`{"type":"object"}`)}}}
		}
	})
	h.write("a", strings.Repeat(strings.Repeat("a word ", 100)+"\n", 20))
	h.turn(tokens(2000))
	f := h.ContextUse(t.Context())
	for want, got := range map[int]int{500: f.System, 1000: f.Instructions, 300: f.ServerTools, 2000: f.Messages, 4000: f.Output} {
		if got < want || got > want*11/10 {
			t.Errorf("%d tokens are counted as %d in %+v", want, got, f)
		}
	}
	h.reopen()
	testkit.Equal(t, h.ContextUse(t.Context()), f)
	h.turn("again")
	testkit.Equal(t, h.ContextUse(t.Context()).Total(), 50_001)
}

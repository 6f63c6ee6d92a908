package agent

import (
	"context"

	"rein/internal/llm"
)

// ContextUse is what the next request would hold, in tokens. The split is rein's estimate, scaled to the server's last count.
type ContextUse struct {
	System       int
	Instructions int // the instruction files and the skills
	Tools        int
	ServerTools  int // those of MCP servers
	Messages     int
	Output       int // of tools, and what the user attached

	Window int // zero when unknown
	Full   int // the total at which the history is shortened
}

// Total adds up the parts.
func (f ContextUse) Total() int {
	return f.System + f.Instructions + f.Tools + f.ServerTools + f.Messages + f.Output
}

// ContextUse measures the context, during a turn too. It waits for MCP servers that are still starting.
func (a *Agent) ContextUse(ctx context.Context) ContextUse {
	l := a.current().mainLoop()
	f := ContextUse{Tools: llm.Estimate(llm.Request{Tools: l.tools.Definitions()})}
	l.equip(ctx)
	system := llm.Estimate(llm.Request{System: l.system})
	f.Instructions = llm.Estimate(llm.Request{System: a.options.Instructions})
	f.System, f.ServerTools = system-f.Instructions, l.fixedTokens()-system-f.Tools
	f.Window, f.Full = int(l.model().window.Load()), l.fixedTokens()+l.share(fullShare)

	l.conversation.mu.Lock()
	defer l.conversation.mu.Unlock()
	for _, e := range l.thread.entries {
		switch {
		case e.topic == folderInstructions || e.topic == loadedSkill:
			f.Instructions += e.tokens
		case e.isOutput():
			f.Output += e.tokens
		default:
			f.Messages += e.tokens
		}
	}
	estimate := f.Total()
	counted := max(estimate+l.thread.drift, 0)
	for _, part := range []*int{&f.System, &f.Instructions, &f.Tools, &f.ServerTools, &f.Messages, &f.Output} {
		*part = *part * counted / max(estimate, 1)
	}
	f.Messages += counted - f.Total() // what rounding lost
	return f
}

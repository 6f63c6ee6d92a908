package ui

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/approval"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/tools"
	"rein/tools/mcp"
)

// idle is an agent and a host that do nothing, for tests that feed the model its events themselves.
// They run no commands, so only the methods that Update calls are needed.
type idle struct {
	Agent
	Host
}

func (idle) Events() <-chan []agent.Event  { return nil }
func (idle) Interrupt() []agent.Prompt     { return nil }
func (idle) Retract() (agent.Prompt, bool) { return agent.Prompt{}, false }
func (idle) Mode() approval.Mode           { return approval.ModeAsk }
func (idle) AcceptsEdits() bool            { return false }
func (idle) SetMode(approval.Mode)         {}
func (idle) Reasoning() string             { return "" }
func (idle) Providers() []string           { return []string{"local"} }

func newScreen(width, height int, options Options) *model {
	options.Agent, options.Host = idle{}, idle{}
	m := newModel(context.Background(), options)
	m.feed(tea.WindowSizeMsg{Width: width, Height: height})
	return m
}

func (m *model) feed(msg tea.Msg) { m.Update(msg) }

// screen returns the text of a new frame, so that it shows what a test has set by hand.
func (m *model) screen() string {
	m.layOut()
	return ansi.Strip(m.View().Content)
}

func (m *model) happen(events ...agent.Event) { m.feed(events) }

// hit presses a key as a person would: alone, and once a question is ready for it.
func (m *model) hit(key tea.KeyPressMsg) {
	m.focus.guard.armed, m.focus.guard.last = true, time.Time{}
	m.Update(key)
	m.focus.guard.release(m)
	m.layOut()
}

func letter(r rune) tea.KeyPressMsg  { return tea.KeyPressMsg{Code: r, Text: string(r)} }
func control(r rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: r, Mod: tea.ModCtrl} }

func called(number, parent int, thought, title, output string) []agent.Event {
	call := llm.Call{Name: "read_file", Args: fmt.Sprintf(`{"path":%q}`, title)}
	return []agent.Event{
		{Kind: agent.Replied, Step: number, Parent: parent, Steps: []int{number}, Message: &llm.Message{Text: thought, Calls: []llm.Call{call}}},
		{Kind: agent.Acted, Step: number, Parent: parent, Action: &agent.Action{Tool: call.Name, Args: call.Args, Kind: tools.Read, Title: title, Verdict: approval.Allow}},
		{Kind: agent.Observed, Step: number, Parent: parent, Text: output, Outcome: &agent.Outcome{Status: agent.Succeeded, Summary: "30 lines", Elapsed: time.Millisecond}},
	}
}

// longPast is a conversation of many steps, each with about 1.5 KB of output.
func longPast(steps int) (past []agent.Event) {
	for n := 1; n <= steps; n++ {
		if n%20 == 1 {
			past = append(past, agent.Event{Kind: agent.Prompted, Text: fmt.Sprintf("Task %d", n)})
		}
		output := strings.Repeat(fmt.Sprintf("\tif err := Step%d(ctx); err != nil { return err }\n", n), 30)
		past = append(past, called(n, 0, fmt.Sprintf("Now **file %d** needs a look, since `Step%d` lives there.", n, n), fmt.Sprintf("src/file%d.go", n), output)...)
	}
	return past
}

func wantOnScreen(t *testing.T, m *model, texts ...string) {
	t.Helper()
	testkit.Contains(t, m.screen(), texts...)
}

func wantOffScreen(t *testing.T, m *model, texts ...string) {
	t.Helper()
	testkit.Lacks(t, m.screen(), texts...)
}

// proposed is a reply whose calls are numbered from 1.
func proposed(text string, calls ...llm.Call) agent.Event {
	event := agent.Event{Kind: agent.Replied, Step: 1, Message: &llm.Message{Text: text, Calls: calls}}
	for i := range calls {
		event.Steps = append(event.Steps, i+1)
	}
	return event
}

func acted(step int, call llm.Call, kind tools.Kind, title string) agent.Event {
	return agent.Event{Kind: agent.Acted, Step: step, Time: time.Now(), Action: &agent.Action{Tool: call.Name, Args: call.Args, Kind: kind, Title: title}}
}

func (idle) MCP() *mcp.Servers                  { return &mcp.Servers{} }
func (idle) ServerCommands() knowledge.Commands { return nil }

func (idle) Compose(_ context.Context, prompt agent.Prompt, _ string) (agent.Prompt, error) {
	return prompt, nil
}

package ui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/approval"
)

// command is a slash command. One with no argument takes none.
type command struct {
	name, argument, does string
	run                  func(m *model, argument string) tea.Cmd
}

func commands() []command {
	return []command{
		{"help", "", "Show the keys and commands", (*model).showHelp},
		{"plan", "[TASK]", "Turn plan mode on or off, or plan a task", (*model).planTask},
		{"model", "[NAME]", "Switch the model or the provider", (*model).pickModel},
		{"approve", "[MODE]", "Choose what runs without asking: ask, edits or all", (*model).pickMode},
		{"diff", "", "Show all that this conversation changed", (*model).showChanges},
		{"undo", "", "Take back the file changes of the last turn", (*model).undo},
		{"redo", "", "Apply again what was undone", (*model).redo},
		{"compact", "", "Summarise the conversation to free the context", (*model).compact},
		{"new", "", "Start a new conversation", (*model).open},
		{"resume", "[ID]", "Find an earlier conversation and go on with it", (*model).resume},
		{"copy", "", "Copy an answer or one of its code blocks", (*model).pickCopy},
		{"export", "[FILE]", "Write the conversation as Markdown", (*model).export},
		{"mcp", "", "Show the MCP servers and their tools, or reconnect one", (*model).pickServer},
		{"jobs", "", "List the background jobs", (*model).listJobs},
		{"init", "", "Draft an AGENTS.md for this project", func(m *model, _ string) tea.Cmd {
			return m.send(agent.Prompt{Text: knowledge.InitPrompt, Label: "/init"}, "")
		}},
		{"mouse", "", "Turn the mouse off, to select text, or on again", (*model).toggleMouse},
		{"quit", "", "Leave rein; so do exit and quit", func(m *model, _ string) tea.Cmd {
			return m.inOrder(func() then { return m.quit })
		}},
	}
}

func findCommand(name string) (command, bool) {
	for _, command := range commands() {
		if strings.EqualFold(command.name, name) {
			return command, true
		}
	}
	return command{}, false
}

func (m *model) planTask(task string) tea.Cmd {
	var toggle tea.Cmd
	if task == "" || !m.timeline.Plan.Planning {
		toggle = m.togglePlan()
	}
	if task == "" {
		return toggle
	}
	return tea.Batch(toggle, m.send(agent.Prompt{Text: task, Label: task}, task))
}

func (m *model) compact(string) tea.Cmd {
	return m.inOrder(func() then { m.Agent.Compact(); return nil })
}

func (m *model) toggleMouse(string) tea.Cmd {
	if m.mouseOff = !m.mouseOff; m.mouseOff {
		return m.flash("The mouse is off: the terminal selects text")
	}
	return m.flash("The mouse is on")
}

func (m *model) pickMode(name string) tea.Cmd {
	if name != "" {
		mode, err := approval.ParseMode(name)
		if err != nil {
			m.cannot("change the mode", err)
		} else {
			m.Host.SetMode(mode)
		}
		return nil
	}
	var choices []choice
	current := 0
	for i, c := range []struct {
		mode  approval.Mode
		about string
	}{
		{approval.ModeAsk, "asks before every change"},
		{approval.ModeEdits, "edits files unasked, asks for commands"},
		{approval.ModeAll, "asks only for sensitive things"},
	} {
		pick := func() tea.Cmd { m.Host.SetMode(c.mode); return nil }
		choices = append(choices, choice{label: string(c.mode), aside: c.about, pick: pick})
		if c.mode == m.Host.Mode() {
			current = i
		}
	}
	m.pick("What may run without asking?", choices).move(current)
	return nil
}

func (m *model) listJobs(string) tea.Cmd {
	lines := []string{"Background jobs:"}
	for _, job := range m.jobs {
		state := "ended"
		if job.Running {
			state = "running"
		}
		lines = append(lines, fmt.Sprintf("%d  %-7s  %s", job.ID, state, oneLine(job.Command)))
	}
	if len(m.jobs) == 0 {
		lines[0] = "There are no background jobs."
	}
	m.tell(strings.Join(lines, "\n"), false)
	return nil
}

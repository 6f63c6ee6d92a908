package ui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/approval"
	"rein/internal/knowledge"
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
			return m.inOrder(func() then { return func() tea.Cmd { return tea.Quit } })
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
	modes := []approval.Mode{approval.ModeAsk, approval.ModeEdits, approval.ModeAll}
	for i, about := range []string{"asks before every change", "edits files unasked, asks for commands", "asks only for sensitive things"} {
		choices = append(choices, choice{label: string(modes[i]), aside: about, pick: func() tea.Cmd { return m.pickMode(string(modes[i])) }})
	}
	m.pick("What may run without asking?", choices).selected = max(slices.Index(modes, m.Host.Mode()), 0)
	return nil
}

func (m *model) open(id string) tea.Cmd {
	return m.inOrder(func() then { return m.failed("open the conversation", m.Agent.Open(id)) })
}

func (m *model) resume(id string) tea.Cmd {
	if id != "" {
		return m.open(id)
	}
	current := m.timeline.ID
	return m.inOrder(func() then {
		saved, err := m.Host.Conversations()
		if err != nil {
			return m.failed("list the conversations", err)
		}
		var choices []choice
		for _, c := range saved {
			if c.ID != current {
				choices = append(choices, choice{
					label: c.Title, aside: c.Updated.Local().Format("2006-01-02 15:04"), more: []string{c.ID},
					pick: func() tea.Cmd { return m.open(c.ID) },
				})
			}
		}
		if len(choices) == 0 {
			return m.told("This folder has no other conversation.")
		}
		return func() tea.Cmd { m.pick("Resume a conversation", choices); return nil }
	})
}

func (m *model) export(path string) tea.Cmd {
	return m.inOrder(func() then {
		written, err := m.Host.Export(path)
		if err != nil {
			return m.failed("export", err)
		}
		return m.told("Exported to " + written)
	})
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

package ui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/approval"
	"rein/ui/keys"
)

// command is a slash command. One with no argument takes none.
type command struct {
	name, argument, does string
	run                  func(e *env, argument string) tea.Cmd
}

// commands is the one table of slash commands. The completion, the help and the manual read it.
func commands() []command {
	return []command{
		{"help", "", "Show the keys and commands", showHelp},
		{"plan", "[TASK]", "Turn plan mode on or off, or plan a task", planTask},
		{"checklist", "", "Show the plan's design and all its steps", showChecklist},
		{"review", "[BRANCH]", "Review the uncommitted changes or a branch, and change nothing", reviewChanges},
		{asideCommand, "QUESTION", "Ask a side question, which the conversation does not keep", askAside},
		{"model", "[NAME]", "Switch the model or the provider", pickModel},
		{"reasoning", "[EFFORT]", "Set how hard the model thinks", pickEffort},
		{"approve", "[MODE]", "Choose what runs without asking: ask, edits or all", pickMode},
		{"permissions", "", "List the rules with their sources, or remove one", pickRule},
		{"status", "", "Show the model, the guards, the instructions and the cost", showStatus},
		{"cost", "", "The same as /status", showStatus},
		{"context", "", "Show what fills the model's context window", showFilling},
		{"diff", "", "Show all that this conversation changed", showChanges},
		{"undo", "", "Take back the file changes of the last turn", undo},
		{"redo", "", "Apply again what was undone", redo},
		{"rewind", "", "Go back to before one of your messages; so does " + keys.Anywhere.Label(keys.Escape) + " twice", pickMessage},
		{"compact", "", "Summarise the conversation to free the context", compact},
		{"new", "", "Start a new conversation", openConversation},
		{"clear", "", "The same as /new", openConversation},
		{"rename", "TITLE", "Give the conversation a title", rename},
		{"resume", "[ID]", "Find an earlier conversation and go on with it", resume},
		{"copy", "", "Copy an answer or one of its code blocks", pickCopy},
		{"export", "[FILE]", "Write the conversation as Markdown", export},
		{"mcp", "", "Show the MCP servers and their tools, reconnect one, or sign in", pickServer},
		{"lsp", "[NAME]", "Turn a language server on or off, for compiler errors in reviews", pickLanguageServer},
		{"jobs", "", "List the background jobs", listJobs},
		{"init", "", "Draft an AGENTS.md for this project", func(e *env, _ string) tea.Cmd {
			return send(e, agent.Prompt{Text: knowledge.InitPrompt, Label: "/init"}, "")
		}},
		{"mouse", "", "Turn the mouse off, to select text, or on again", toggleMouse},
		{"quit", "", "Leave rein; so do exit and quit", func(e *env, _ string) tea.Cmd {
			return e.inOrder(func() then { return e.quit })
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

func togglePlan(e *env) tea.Cmd {
	if e.replay() {
		return nil
	}
	on := !e.timeline.Plan.Planning
	e.timeline.Plan.Planning = on // at once, so that a second press before the agent's event turns it back
	return e.inOrder(func() then { e.Agent.SetPlanning(on); return nil })
}

func planTask(e *env, task string) tea.Cmd {
	var toggle tea.Cmd
	if task == "" || !e.timeline.Plan.Planning {
		toggle = togglePlan(e)
	}
	if task == "" {
		return toggle
	}
	return tea.Batch(toggle, send(e, agent.Prompt{Text: task, Label: task}, task))
}

func reviewChanges(e *env, branch string) tea.Cmd {
	return e.inOrder(func() then {
		prompt, err := e.Host.Review(e.ctx, branch)
		if prompt.Label = strings.TrimSpace("/review " + branch); err == nil {
			e.Agent.Send(prompt)
		}
		return e.failed("review", err)
	})
}

func compact(e *env, _ string) tea.Cmd {
	return e.inOrder(func() then { e.Agent.Compact(); return nil })
}

func toggleMouse(e *env, _ string) tea.Cmd {
	if e.mouseOff = !e.mouseOff; e.mouseOff {
		return e.footer.flash("The mouse is off: the terminal selects text")
	}
	return e.footer.flash("The mouse is on")
}

func pickMode(e *env, name string) tea.Cmd {
	if name != "" {
		mode, err := approval.ParseMode(name)
		if err != nil {
			e.chat.cannot("change the mode", err)
		} else {
			e.Host.SetMode(mode)
		}
		return nil
	}
	var choices []choice
	for _, mode := range approval.Modes {
		choices = append(choices, choice{label: string(mode), aside: mode.About(), pick: func() tea.Cmd { e.Host.SetMode(mode); return nil }})
	}
	modes := newPicker(e, "What may run without asking?", choices)
	modes.move(slices.Index(approval.Modes, e.Host.Mode()))
	return modes.open()
}

func listJobs(e *env, _ string) tea.Cmd {
	return e.inOrder(func() then {
		jobs := e.Host.Jobs()
		if len(jobs) == 0 {
			return e.told("There are no background jobs.")
		}
		lines := []string{"Background jobs:"}
		for _, job := range jobs {
			state := "ended"
			if job.Running {
				state = "running"
			}
			lines = append(lines, fmt.Sprintf("%d  %-7s  %s", job.ID, state, oneLine(job.Command)))
		}
		return e.told(strings.Join(lines, "\n"))
	})
}

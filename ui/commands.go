package ui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/agent/slash"
	"rein/approval"
	"rein/ui/keys"
)

// commands is the screen's table of slash commands. The completion, the help and the manual read it.
func commands() slash.Table[func(e *env, argument string) tea.Cmd] {
	return slash.Table[func(*env, string) tea.Cmd]{
		slash.Own("help", "", "Show the keys and commands", showHelp),
		slash.Shared(slash.Plan, planTask),
		slash.Own("checklist", "", "Show the plan's design and all its steps", showChecklist),
		slash.Shared(slash.Review, reviewChanges),
		slash.Shared(slash.Aside, askAside),
		slash.Own("model", "[NAME]", "Switch the model or the provider", pickModel),
		slash.Shared(slash.Reasoning, pickEffort),
		slash.Own("approve", "[MODE]", "Choose what runs without asking: ask, edits or all", pickMode),
		slash.Own("permissions", "", "List the rules with their sources, or remove one", pickRule),
		slash.Own("status", "", "Show the model, the guards, the instructions and the cost", showStatus),
		slash.Own("cost", "", "The same as /status", showStatus),
		slash.Own("context", "", "Show what fills the model's context window", showContext),
		slash.Shared(slash.Diff, showChanges),
		slash.Shared(slash.Undo, undo),
		slash.Shared(slash.Redo, redo),
		slash.Own("rewind", "", "Go back to before one of your messages; so does "+keys.Anywhere.Label(keys.Escape)+" twice", pickMessage),
		slash.Shared(slash.Compact, compact),
		slash.Own("new", "", "Start a new conversation", openConversation),
		slash.Own("clear", "", "The same as /new", openConversation),
		slash.Own("rename", "TITLE", "Give the conversation a title", rename),
		slash.Own("resume", "[ID]", "Find an earlier conversation and go on with it", resume),
		slash.Own("copy", "", "Copy an answer or one of its code blocks", pickCopy),
		slash.Own("export", "[FILE]", "Write the conversation as Markdown", export),
		slash.Own("mcp", "", "Show the MCP servers and their tools, reconnect one, or sign in", pickServer),
		slash.Own("lsp", "[NAME]", "Turn a language server on or off, for compiler errors in reviews", pickLanguageServer),
		slash.Own("jobs", "", "List the background jobs", listJobs),
		slash.Shared(slash.Init, draftInstructions),
		slash.Own("mouse", "", "Turn the mouse off, to select text, or on again", toggleMouse),
		slash.Own("quit", "", "Leave rein; so do exit and quit", quit),
	}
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

func draftInstructions(e *env, _ string) tea.Cmd {
	return send(e, agent.Prompt{Text: knowledge.InitPrompt, Label: "/init"}, "")
}

func quit(e *env, _ string) tea.Cmd {
	return e.inOrder(func() then { return e.quit })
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

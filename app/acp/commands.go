package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/agent/slash"
	"rein/internal/checkpoint"
)

// turn starts a turn of the agent. It is nil after a command that has done all by itself.
type turn func()

// invocation is a built-in command as the user sent it.
type invocation struct {
	*session
	argument string
	prompt   agent.Prompt // the whole message, with its attachments
}

// builtIns is the table of rein's own commands in an editor.
func builtIns() slash.Table[func(invocation, context.Context) (turn, error)] {
	return slash.Table[func(invocation, context.Context) (turn, error)]{
		slash.Shared(slash.Undo, invocation.undo),
		slash.Shared(slash.Redo, invocation.redo),
		slash.Shared(slash.Diff, invocation.diff),
		slash.Shared(slash.Compact, invocation.compact),
		slash.Shared(slash.Plan, invocation.plan),
		slash.Shared(slash.Review, invocation.reviewChanges),
		slash.Shared(slash.Aside, invocation.aside),
		slash.Shared(slash.Init, invocation.draftInstructions),
		slash.Own("model", "[NAME]", "List the models, or switch to one", invocation.model),
		slash.Shared(slash.Reasoning, invocation.reasoning),
		slash.Own("mcp", "[SERVER]", "Show the MCP servers, or reconnect one", invocation.servers),
	}
}

// yieldCommands renames the user's commands that have the name of one of rein's.
func (s *session) yieldCommands() {
	var notices []string
	s.commands, notices = s.app.Knowledge.Commands.Yield(builtIns().Has)
	s.app.Warn(strings.Join(notices, "\n"))
}

// offerCommands lists the commands at once, and again when the MCP servers have added their prompts.
func (s *session) offerCommands() {
	s.listCommands(s.commands)
	s.app.MCP().AwaitPrompts(s.life)
	if prompts := s.app.ServerCommands(); len(prompts) > 0 {
		s.listCommands(slices.Concat(s.commands, prompts))
	}
}

func (s *session) listCommands(custom knowledge.Commands) {
	var listed []sdk.AvailableCommand
	add := func(name, hint, does string) {
		mask := s.app.Secrets().Mask
		entry := sdk.AvailableCommand{Name: name, Description: mask(does)}
		if hint != "" {
			entry.Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: mask(hint)}}
		}
		listed = append(listed, entry)
	}
	for _, each := range builtIns() {
		add(each.Name, strings.ToLower(strings.Trim(each.Argument, "[]")), each.Does)
	}
	for _, skill := range s.app.Knowledge.Skills {
		if !builtIns().Has(skill.Name) {
			add(skill.Name, "task", skill.Description)
		}
	}
	for _, each := range custom {
		add(each.Name, cmp.Or(each.Hint, "arguments"), each.Description)
	}
	s.send(sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: listed}})
}

// interpret decides what a message is: a command, a skill or words for the model.
func (s *session) interpret(ctx context.Context, prompt agent.Prompt) (turn, error) {
	text := strings.TrimSpace(prompt.Text)
	if call, slashed := slash.Read(text); slashed {
		if builtIn, err := builtIns().Find(call); err != nil {
			return nil, err
		} else if builtIn != nil {
			return builtIn.Run(invocation{s, call.Argument, prompt}, ctx)
		}
		if call.Mistyped() && knowledge.SkillCalls(s.app.Knowledge.Skills, text) == nil {
			if _, _, found := s.app.Command(ctx, text); !found {
				return nil, errors.New("there is no command /" + call.Name + "; type / to see them")
			}
		}
	}
	prompt, err := s.app.Compose(ctx, prompt, "") // the editor has attached what the user mentioned
	return s.sending(prompt), err
}

func (s *session) sending(prompt agent.Prompt) turn { return func() { s.app.Agent.Send(prompt) } }

func (c invocation) undo(ctx context.Context) (turn, error) {
	return nil, c.restore(ctx, "undo", c.app.Agent.Undo)
}

func (c invocation) redo(ctx context.Context) (turn, error) {
	return nil, c.restore(ctx, "redo", c.app.Agent.Redo)
}

// restore carries out an undo or a redo. It asks first if that would leave files out.
func (c invocation) restore(ctx context.Context, verb string, plan func() (*agent.Restore, error)) error {
	restore, err := plan()
	if errors.Is(err, checkpoint.ErrNothing) {
		c.tell("There is nothing to " + verb + ".")
		return nil
	} else if err != nil {
		return err
	}
	files := c.load(restore.Changes)
	if len(restore.Conflicts) > 0 {
		left := append([]string{"These stay as they are: " + strings.Join(restore.Conflicts, ", ")}, restore.Notes...)
		diffs, _ := c.diffs(files)
		content := slices.Concat(prose(c.app.Secrets().Mask(strings.Join(left, "\n"))), diffs)
		yes := sdk.PermissionOption{OptionId: allow, Kind: sdk.PermissionOptionKindAllowOnce, Name: "Go ahead"}
		if c.confirm(ctx, fmt.Sprintf("Some files stand in the way: %s the rest?", verb), content, yes) != allow {
			c.tell("Nothing was changed.")
			return nil
		}
	}
	if path := c.app.Agent.FirstUnsaved(ctx, files); path != "" {
		return fmt.Errorf("%s has unsaved changes in the editor: save or revert it, and /%s again", path, verb)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return restore.Apply()
}

func (c invocation) diff(context.Context) (turn, error) {
	changes, err := c.app.Agent.Changes()
	if diffs, _ := c.diffs(c.load(changes)); len(diffs) > 0 {
		c.showPage("All that this conversation changed", sdk.ToolCallStatusCompleted, diffs)
	} else if err == nil {
		c.tell("This conversation has changed no file.")
	}
	return nil, err
}

func (c invocation) compact(context.Context) (turn, error) { return c.app.Agent.Compact, nil }

func (c invocation) plan(context.Context) (turn, error) {
	if c.argument != "" {
		c.app.Agent.SetPlanning(true)
		c.prompt.Text = c.argument
		return c.sending(c.prompt), nil
	}
	c.app.Agent.SetPlanning(!c.app.Agent.Planning())
	c.tell(fmt.Sprintf("The mode is now %s.", c.mode()))
	return nil, nil
}

func (c invocation) reviewChanges(ctx context.Context) (turn, error) {
	prompt, err := c.app.Review(ctx, c.argument)
	prompt.Label = c.prompt.Label
	return c.sending(prompt), err
}

func (c invocation) aside(ctx context.Context) (turn, error) {
	if c.argument == "" {
		return nil, errors.New("/btw needs a question")
	}
	answer, err := c.app.Agent.Aside(ctx, c.argument, func(string) {})
	if err == nil {
		c.say(agent.Saying, answer)
	}
	return nil, err
}

func (c invocation) draftInstructions(context.Context) (turn, error) {
	c.prompt.Text = knowledge.InitPrompt
	return c.sending(c.prompt), nil
}

func (c invocation) model(ctx context.Context) (turn, error) {
	if c.argument != "" {
		err := c.app.UseModel("", c.argument)
		c.tell("The model is " + c.app.Model() + ".")
		return nil, err
	}
	c.tell("The model is " + c.app.Model() + ".")
	models, err := c.app.Models(ctx, "")
	if len(models) > 0 {
		c.tell("/model NAME switches to one of: " + strings.Join(models, ", "))
	}
	return nil, err
}

func (c invocation) reasoning(context.Context) (_ turn, err error) {
	if c.argument != "" {
		err = c.app.UseReasoning(c.argument)
	}
	c.tell("The effort is " + cmp.Or(c.app.Reasoning(), "left to the model") + ".")
	return nil, err
}

func (c invocation) servers(ctx context.Context) (_ turn, err error) {
	if c.argument != "" {
		err = c.app.MCP().Reconnect(ctx, c.argument)
	}
	var lines []string
	for _, server := range c.app.MCP().Status() {
		lines = append(lines, server.String())
	}
	c.tell(cmp.Or(strings.Join(lines, "\n"), "There are no MCP servers."))
	return nil, err
}

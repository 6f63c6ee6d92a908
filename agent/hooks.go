package agent

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"rein/agent/hooks"
	"rein/approval"
	"rein/internal/change"
	"rein/internal/config"
	"rein/internal/crash"
	"rein/internal/safetext"
	"rein/internal/shell"
	"rein/tools"
)

const (
	maxSentBack = 5 // times in one turn that Stop hooks can send the model back to work
	// notifyGrace is how long a Notification hook may go on once the user has answered.
	notifyGrace = 2 * time.Second
)

// hookSetting describes the conversation to hooks, with the names that Claude Code has for its modes.
func (l *loop) hookSetting() hooks.Setting {
	mode := map[approval.Mode]string{approval.ModeEdits: "acceptEdits", approval.ModeAll: "bypassPermissions"}[l.agent.options.Gate.Mode()]
	planning := l.readOnly()
	if planning {
		mode = "plan"
	}
	return hooks.Setting{
		Session:        hooks.Session{ID: l.conversation.file.ID, Transcript: l.conversation.file.Path, Mode: cmp.Or(mode, "default")},
		SpareWorkspace: planning,
		Waiting:        func(name string) { l.agent.Notify("Waiting for the "+name+".", false) },
	}
}

// runHooks runs what is due, and records what it changes in the workspace as the work of a step.
func (l *loop) runHooks(ctx context.Context, due []hooks.Due, step int) (outcome hooks.Outcome, changes []change.Change) {
	if len(due) == 0 {
		return outcome, nil
	}
	setting := l.hookSetting()
	if setting.SpareWorkspace && shell.Sandbox() != nil {
		// Without a sandbox nothing stops a hook's writes, so formatters and the like are left out.
		setting.SpareWorkspace = false
		if due[0].Event == config.PostToolUse || due[0].Event == config.Stop {
			return outcome, nil
		}
	}
	open, unrecorded := l.agent.options.Checkpoints.Begin(ctx, l.markOf(step))
	setting.SpareWorkspace = setting.SpareWorkspace || unrecorded != nil
	outcome = l.agent.options.Hooks.Run(ctx, due, setting)
	if unrecorded == nil {
		open.ExpectNoChange()
		changes, unrecorded = open.End()
	}
	if unrecorded != nil && ctx.Err() == nil {
		l.notice(fmt.Sprintf("A %s hook: %v", due[0].Event, unrecorded), true)
	}
	for _, text := range outcome.Notices {
		l.notice(text, false)
	}
	for _, text := range outcome.Failures {
		l.notice(text, true)
	}
	if outcome.Halt != "" && due[0].Event != config.Notification {
		l.turn.halted.Store(&ending{StoppedByHook, outcome.Halt})
	}
	return outcome, changes
}

// runOwnHooks runs hooks that belong to no call. What they change goes to the next step number, which [loop.tellHooks] takes.
func (l *loop) runOwnHooks(ctx context.Context, event config.HookEvent, input hooks.Input) (hooks.Outcome, []change.Change) {
	return l.runHooks(ctx, l.agent.options.Hooks.Due(event, input), int(l.conversation.lastStep.Load())+1)
}

// tellHooks gives the model what hooks outside a call have added. Their changes become a step, to be seen and undone like any.
func (l *loop) tellHooks(event config.HookEvent, told []string, changes []change.Change) {
	if len(changes) > 0 {
		s := &step{loop: l, number: l.conversation.nextStep(), action: &tools.Action{}}
		text := s.adoptHookChanges(event, changes)
		told = append(told, text)
		l.emit(Event{Kind: Acted, Step: s.number, Action: &Action{Tool: "hook", Args: "{}", Kind: tools.Run, Title: string(event), Verdict: approval.Allow}})
		l.emit(Event{Kind: Observed, Step: s.number, Text: text, Changes: changes, Outcome: &Outcome{Status: Succeeded, Choice: NotAsked, Note: s.note}})
	}
	if len(told) > 0 {
		l.emit(Event{Kind: Noted, Text: strings.Join(told, "\n")})
	}
}

// startSession runs the SessionStart hooks before a conversation's first message in this process, so that no launch waits for them.
func (l *loop) startSession(ctx context.Context) {
	if l.conversation.started {
		return
	}
	source := "startup"
	if len(l.thread.prompts) > 0 {
		source = "resume"
	}
	l.tellSessionStart(ctx, source)
	l.conversation.started = ctx.Err() == nil
}

func (l *loop) tellSessionStart(ctx context.Context, source string) {
	if l.sub == nil {
		outcome, changes := l.runOwnHooks(ctx, config.SessionStart, hooks.Input{Source: source})
		l.tellHooks(config.SessionStart, outcome.Context, changes)
	}
}

// submit gives the model the user's message, unless a hook blocks it. rein's notes and the hooks' context come before it.
// What a hook has changed comes after it, so that a rewind to the message takes that back too.
func (l *loop) submit(ctx context.Context, said Event) (sent bool) {
	l.startSession(ctx)
	outcome, changes := l.runOwnHooks(ctx, config.UserPromptSubmit, hooks.Input{Prompt: said.Text})
	defer l.tellHooks(config.UserPromptSubmit, nil, changes)
	switch {
	case len(outcome.Blocks) > 0:
		l.notice(outcome.Blocks[0], true)
		l.turn.blocked = true
		return false
	case ctx.Err() != nil && l.agent.options.Hooks.Has(config.UserPromptSubmit): // interrupted before the hook had let it pass
		return false
	}
	l.tellSituation(ctx)
	l.tellRestores()
	l.tellPlanMode()
	l.tellHooks(config.UserPromptSubmit, outcome.Context, nil)
	l.emit(said)
	return true
}

// stop asks the Stop hooks whether the model's answer ends the turn. If not, the model has been told why.
func (l *loop) stop(ctx context.Context, answer string) (end ending, done bool) {
	if l.sub != nil || l.turn.readOnly {
		return ending{reason: Completed}, true
	}
	outcome, changes := l.runOwnHooks(ctx, config.Stop, hooks.Input{SentBack: new(l.turn.sentBack > 0), Answer: answer})
	why := safetext.Ends(strings.Join(outcome.Blocks, "\n"), 600)
	switch {
	case outcome.Halt != "":
		l.notice(outcome.Halt, false)
		end = ending{reason: Completed}
	case ctx.Err() != nil || why == "":
		end = endedBy(ctx, ctx.Err())
	case l.turn.sentBack == maxSentBack:
		end = ending{StoppedByHook, fmt.Sprintf("Stopped after the model was sent back %d times. %s", maxSentBack, why)}
	default:
		l.turn.sentBack++
		l.notice(why, false)
		l.tellHooks(config.Stop, append(outcome.Context, outcome.Blocks...), changes)
		return end, false
	}
	l.tellHooks(config.Stop, outcome.Context, changes)
	return end, true
}

// notifyWaiting runs the Notification hooks while the user decides. Done waits for them, briefly.
func (s *step) notifyWaiting(ctx context.Context, kind, message string) (done func()) {
	due := s.agent.options.Hooks.Due(config.Notification, hooks.Input{Type: kind, Message: message})
	if len(due) == 0 || s.agent.options.Unattended {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() {
		defer crash.Guard()
		defer close(ended)
		s.runCallHooks(ctx, due, s)
	}()
	return func() {
		defer cancel()
		defer time.AfterFunc(notifyGrace, cancel).Stop()
		<-ended
	}
}

// notifyIdle runs the Notification hooks once a turn has ended. Nothing waits for them, and with no step to record it they may change nothing.
func (l *loop) notifyIdle(end ending) {
	a := l.agent
	due := a.options.Hooks.Due(config.Notification, hooks.Input{Type: "idle_prompt", Message: "rein is waiting for your input"})
	if len(due) == 0 || a.options.Unattended || end.reason == Interrupted {
		return
	}
	a.working.Go(func() {
		defer crash.Guard()
		setting := l.hookSetting()
		setting.SpareWorkspace, setting.Waiting = shell.Sandbox() == nil, func(string) {}
		for _, text := range a.options.Hooks.Run(a.life, due, setting).Failures {
			a.Notify(text, true)
		}
	})
}

package acp

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/app"
)

// session is one conversation in the editor. Its events are read only while a prompt is answered,
// so a notice from between two prompts waits until the editor is sure to show it.
type session struct {
	life     context.Context
	editor   *sdk.AgentSideConnection
	offers   sdk.ClientCapabilities
	id       sdk.SessionId
	folder   string // the workspace as the editor names it, perhaps through a link
	app      *app.App
	commands knowledge.Commands // the user's own
	buffers  buffers

	modeMu   sync.Mutex
	modeTold sdk.SessionModeId

	answering sync.Mutex    // guards the rest
	past      []agent.Event // until it is replayed
	unread    []agent.Event // the rest of a batch
	calls     map[int]*call // those that have not ended, by step
	streamed  map[agent.Kind]bool
	checklist string // as the editor has it
	withdraw  func() // takes back the open question, if there is one
	asked     []int  // the steps that wait for it
}

// start opens the conversation that s.id names. A new one gives the session its id.
func (s *session) start(project *app.Project) (err error) {
	start := app.Start{Resume: string(s.id)}
	if s.offers.Fs.ReadTextFile {
		start.Unsaved = s.unsaved
	}
	if s.app, err = project.Start(s.life, start); err != nil {
		defer project.Secrets().Close()
		why := err.Error() + "\n" + project.Untrusted() // the model may be among what was left out
		return errors.New(project.Secrets().Mask(strings.TrimSpace(why)))
	}
	for loaded := false; !loaded; {
		for _, event := range <-s.app.Agent.Events() {
			if event.Kind != agent.Loaded {
				s.unread = append(s.unread, event)
				continue
			}
			if loaded, s.past = true, event.Past; s.id == "" {
				s.id = sdk.SessionId(event.Text)
			}
		}
	}
	s.calls, s.streamed, s.withdraw, s.modeTold = map[int]*call{}, map[agent.Kind]bool{}, func() {}, s.mode()
	s.yieldCommands()
	return nil
}

// inEditor returns the name by which the editor knows a file, and holds its buffer.
func (s *session) inEditor(path string) string {
	if rel, inside := s.app.Workspace.Rel(path); inside {
		return filepath.Join(s.folder, rel)
	}
	return path
}

// send reports no failure: if the editor has gone, the connection ends by itself.
func (s *session) send(update sdk.SessionUpdate) {
	_ = s.editor.SessionUpdate(s.life, sdk.SessionNotification{SessionId: s.id, Update: update})
}

// replay shows the editor all that the conversation held when it was opened.
func (s *session) replay() {
	s.answering.Lock()
	defer s.answering.Unlock()
	for _, event := range s.past {
		s.showPast(event)
	}
	s.past = nil
}

// answer carries out a message or a command, and shows all that follows from it.
func (s *session) answer(ctx context.Context, blocks []sdk.ContentBlock) (sdk.StopReason, error) {
	s.answering.Lock()
	defer s.answering.Unlock()
	prompt, err := s.promptOf(blocks)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return "", err
	}
	start, err := s.interpret(ctx, prompt)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return "", err
	}
	if start == nil { // there is no turn, so an empty notice marks the end of the command's events
		s.app.Agent.Notify("", false)
		s.follow(ctx, func(event agent.Event) bool { return event.Kind == agent.Noticed && event.Text == "" })
		return sdk.StopReasonEndTurn, nil
	}
	start()
	end := s.follow(ctx, agent.Event.EndsTurn)
	switch end.Reason {
	case agent.Errored:
		return "", errors.New(end.Text)
	case agent.Interrupted:
		return sdk.StopReasonCancelled, nil
	}
	s.tell(end.Text)
	switch end.Reason {
	case agent.StepLimit, agent.Looping:
		return sdk.StopReasonMaxTurnRequests, nil
	case agent.OutputLimit:
		return sdk.StopReasonMaxTokens, nil
	default:
		return sdk.StopReasonEndTurn, nil
	}
}

// follow shows events up to the last one, which it returns. If ctx ends, it interrupts the turn and follows that to its end.
func (s *session) follow(ctx context.Context, isLast func(agent.Event) bool) agent.Event {
	for stop := ctx.Done(); ; {
		for len(s.unread) > 0 {
			event := s.unread[0]
			if s.unread = s.unread[1:]; isLast(event) {
				return event
			}
			s.show(ctx, event)
		}
		select {
		case <-stop:
			s.app.Agent.Interrupt()
			stop = nil
		case batch, open := <-s.app.Agent.Events():
			if s.unread = batch; !open {
				return agent.Event{Reason: agent.Interrupted}
			}
		}
	}
}

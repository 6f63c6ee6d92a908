package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"rein/approval"
	"rein/internal/change"
	"rein/internal/crash"
	"rein/internal/llm"
	"rein/internal/repo"
	"rein/internal/safetext"
	"rein/internal/shell"
	"rein/tools"
	"rein/tools/lsp"
)

// step is one call on the road that all take: prepare, judge, ask, checkpoint, run.
type step struct {
	*loop
	number   int
	call     llm.Call
	byUser   bool
	attached bool    // it reads what the user dropped, or what their editor sent
	earlier  []*step // the calls before it in its reply
	joined   []int   // the steps whose edits it puts to the user, its own first

	action     *tools.Action
	unprepared error      // why there is no action
	check      *lsp.Check // of the files that it puts to the user; may be nil
	written    *lsp.Check // of a change that has landed, whose errors end its result; may be nil

	decided chan struct{} // closed once it may run, or has ended
	decide  func()
	stops   atomic.Pointer[string] // why later calls of its reply must change nothing

	workedIn    []string // the paths that it was allowed to work on
	announced   bool
	choice      Choice
	rehearsed   bool // or tried to be, which happens once
	ran         bool
	note        string
	gitMoves    []string
	elapsed     time.Duration
	changes     []change.Change
	observation Event

	hookAsks     string   // why a hook wants the user asked
	fromHooks    []string // what hooks add to its result
	landedBefore []*step  // the later edits that were written together with it
}

func (l *loop) newStep(number int, call llm.Call) *step {
	decided := make(chan struct{})
	return &step{loop: l, number: number, call: l.tools.Meant(call), choice: NotAsked, decided: decided, decide: sync.OnceFunc(func() { close(decided) })}
}

func (s *step) concurrent() bool {
	tool, _ := s.tools.Find(s.call.Name)
	return tool.Concurrent
}

func (s *step) prepare() {
	s.unprepared = crash.AsError(func() (err error) {
		s.action, err = s.tools.Prepare(s.call)
		return err
	})
}

// perform gives a prepared call its one result, whatever happens. Edits go by [loop.edit] instead.
func (s *step) perform(ctx context.Context) {
	defer func() { s.check.Close() }()
	result, err := tools.Result{Next: s.action}, s.unprepared
	for err == nil && result.Next != nil {
		err = crash.AsError(func() (err error) {
			result, err = s.carryOut(ctx, result.Next)
			return err
		})
	}
	s.finish(ctx, result, err)
}

func (s *step) finish(ctx context.Context, result tools.Result, err error) {
	defer s.decide()
	if !s.announced {
		s.announce(&tools.Action{}, approval.Verdict{})
	}
	status, text := s.conclude(ctx, result, err)
	text += s.changesNote()
	if err == nil {
		s.afterCall(ctx, result)
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		result.Summary = refused.comment
	}
	s.stopLaterCalls(status)
	s.tellLanguageServers(status)
	text += s.addedErrors(ctx) // after the hooks, one of which may be a formatter
	s.observation = Event{
		Kind: Observed, Step: s.number, Changes: s.changes,
		Text: s.bound(text, tools.MaxResult+1000) + s.hooksNote(), // a tool that keeps its own limit is left whole
		Outcome: &Outcome{
			Status: status, Choice: s.choice, Summary: result.Summary, Note: s.note, Git: strings.Join(s.gitMoves, "\n"),
			Elapsed: s.elapsed, Images: result.Images,
		},
	}
	s.emit(s.observation)
}

// conclude says how the step ended, and what the model is told.
func (s *step) conclude(ctx context.Context, result tools.Result, err error) (Status, string) {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.status, refused.text
	}
	switch {
	case err == nil && !result.Failed:
		return Succeeded, result.Text
	case ctx.Err() != nil && !s.ran:
		return Cancelled, "Not run: it was interrupted first."
	case ctx.Err() != nil:
		return Cancelled, strings.TrimSpace(result.Text + "\n" + interruptedResult)
	case err != nil:
		return Failed, strings.TrimSpace(result.Text + "\nError: " + err.Error())
	default:
		return Failed, result.Text
	}
}

// bound cuts text to size bytes. It masks first, since a cut could split a key.
func (s *step) bound(text string, size int) string {
	return safetext.Ends(s.agent.options.Secrets.Mask(strings.ToValidUTF8(text, "\ufffd")), size)
}

// admit shows an action to the hooks, judges it and announces it. It fails unless the action is allowed, or the user can be asked.
func (s *step) admit(ctx context.Context, action *tools.Action) (approval.Verdict, error) {
	s.call.Args = cmp.Or(action.Understood, s.call.Args)
	held := s.heldBack(ctx, action)
	if held == nil {
		if err := s.beforeCall(ctx, action); err != nil {
			return approval.Verdict{}, err
		}
	}
	verdict := s.judge(ctx, action)
	if held != nil && s.passable(verdict) { // otherwise its own refusal tells the model more
		s.announce(action, approval.Verdict{})
		return verdict, held
	}
	s.announce(action, verdict)
	return verdict, s.refuse(ctx, action, verdict)
}

func (s *step) carryOut(ctx context.Context, action *tools.Action) (tools.Result, error) {
	verdict, err := s.admit(ctx, action)
	if err != nil {
		return tools.Result{}, err
	}
	if verdict.Rehearse {
		return s.rehearse(ctx, action)
	}
	return s.runForReal(ctx, action, verdict)
}

// watchGit notes how HEAD moves until stop is called. What the user commits during a review is not the step's.
func (s *step) watchGit() (stop func()) {
	log := repo.OpenReflog(cmp.Or(s.action.Dir, s.agent.options.Folder))
	return func() { s.gitMoves = append(s.gitMoves, log.Since()...) }
}

func (s *step) runForReal(ctx context.Context, action *tools.Action, verdict approval.Verdict) (tools.Result, error) {
	proposed := action.Subject
	grant, err := s.permit(ctx, action, verdict)
	if err != nil {
		return tools.Result{}, err
	}
	s.allowed(action)
	if err := s.learn(ctx, action); err != nil {
		return tools.Result{}, err
	}
	result, err := s.run(ctx, action, grant, verdict)
	if action.Kind.Changes() && !verdict.ReadOnly {
		_ = s.learn(ctx, action) // the step has run, so its result stands even if it is interrupted now
	}
	if edited := userEdit(proposed, grant.Subject); err == nil && edited != "" {
		result.Text = s.bound("The user edited this before it ran, to:\n"+edited+"\n\n", tools.MaxResult/2) + result.Text
	}
	return result, err
}

// judge asks the gate. The user's own command needs no second key, and plan mode holds back only the model.
func (s *step) judge(ctx context.Context, action *tools.Action) approval.Verdict {
	typed := s.byUser && action.Kind == tools.Run && !s.turn.readOnly
	attached := s.attached || s.byUser && action.Kind == tools.MCP // the latter is a server's resource
	restriction := s.restriction()
	if typed || attached {
		restriction = approval.Unrestricted
	}
	verdict := s.agent.options.Gate.Judge(ctx, action, restriction)
	if attached && verdict.Effect != approval.Deny {
		return approval.Verdict{Effect: approval.Allow, Reason: "you attached it"}
	}
	if typed && verdict.Effect != approval.Deny {
		return approval.Verdict{Effect: approval.Allow, Reason: "you typed it", ReadOnly: verdict.ReadOnly, Confine: shell.Unconfined}
	}
	verdict.Rehearse = verdict.Rehearse && !s.rehearsed
	return s.withHookQuestion(s.agent.withAcceptedEdits(verdict))
}

func (s *step) announce(action *tools.Action, verdict approval.Verdict) {
	s.announced = true
	if verdict.Rehearse {
		verdict.Effect, verdict.Reason = approval.Allow, "it is rehearsed in a sealed copy"
	}
	s.emit(Event{Kind: Acted, Step: s.number, Action: &Action{
		Tool: s.call.Name, Args: s.call.Args, ByUser: s.byUser, Sealed: verdict.Rehearse || action.Changed != nil,
		Kind: action.Kind, Title: action.Title, Verdict: verdict.Effect, Why: verdict.Reason,
	}})
}

// run runs a granted action, inside a checkpoint if it can change files.
func (s *step) run(ctx context.Context, action *tools.Action, grant tools.Grant, verdict approval.Verdict) (result tools.Result, err error) {
	if action.Kind.Changes() && grant.Confine != shell.ReadOnly {
		end, err := s.checkpoint(ctx, grant, verdict)
		if err != nil {
			return tools.Result{}, fmt.Errorf("not run, because it could not be undone: %w", err)
		}
		defer func() { end(result.Job) }()
		defer s.watchGit()()
	}
	return s.start(ctx, action, grant)
}

func (s *step) start(ctx context.Context, action *tools.Action, grant tools.Grant) (tools.Result, error) {
	grant.Step, grant.Secrets, grant.Ask = s.number, s.agent.options.Secrets, s.askUser
	grant.Progress = func(output string) { s.show(Event{Kind: Printing, Step: s.number, Text: output}) }
	defer s.timed()()
	s.ran = true
	return action.Run(ctx, grant)
}

// allowed notes that nothing stands in an action's way any more.
func (s *step) allowed(action *tools.Action) {
	for _, path := range action.Paths {
		s.workedIn = append(s.workedIn, path.Real)
	}
	if action.Dir != "" {
		s.workedIn = append(s.workedIn, action.Dir)
	}
	s.decide()
}

// timed counts the time until stop is called as the step's own.
func (s *step) timed() (stop func()) {
	start := time.Now()
	return func() { s.elapsed += time.Since(start) }
}

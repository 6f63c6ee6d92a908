package agent

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rein/approval"
	"rein/internal/change"
	"rein/internal/rehearsal"
	"rein/internal/shell"
	"rein/internal/shell/seal"
	"rein/internal/words"
	"rein/tools"
)

// Sealer is what the loop needs of a [shell.Shell] that rehearses.
type Sealer interface {
	Seal() error
	PrepareSeal()
	RestSeal()
}

// mayRehearse reports whether the settings and the mode have commands rehearsed. Only then is the seal ever tried.
func (l *loop) mayRehearse() bool {
	options := l.agent.options
	return options.Sealer != nil && (options.Gate.Mode() != approval.ModeAll || l.readOnly())
}

// rehearses also waits to learn whether there is a seal, which takes some milliseconds the first time.
func (l *loop) rehearses() bool { return l.mayRehearse() && l.agent.options.Sealer.Seal() == nil }

// sealLine ends the system prompt.
// With nobody there the first request cannot wait to learn whether there is a seal, hence "where it can".
func (l *loop) sealLine() string {
	assumed := l.agent.options.Unattended && l.mayRehearse()
	if !l.agent.sealTold.Load() && !assumed && !l.rehearses() {
		return ""
	}
	l.agent.sealTold.Store(true)
	return "\nWhere it can, rein first runs a command sealed, offline, on a copy; only changes that the user keeps land."
}

// errWall ends a rehearsal that gave no answer, so that the command has to run for real.
var errWall = errors.New("it met a wall")

// rehearse runs a command in the seal, and then puts what it changed through the gate.
func (s *step) rehearse(ctx context.Context, action *tools.Action) (tools.Result, error) {
	s.rehearsed = true
	planning := s.readOnly()
	if err := s.learn(ctx, action); err != nil {
		return tools.Result{}, err
	}
	result, err := s.start(ctx, action, tools.Grant{Subject: action.Subject, Confine: shell.Sealed})
	if errors.Is(err, seal.ErrNoSeal) {
		s.notice(fmt.Sprintf("Step %d: %v", s.number, err), true)
		return s.askInstead(ctx, action)
	} else if err != nil {
		return result, err
	}
	defer result.Sealed.Copy.Discard()
	s.allowed(action)

	r := &sealedRun{step: s, action: action, result: result, planning: planning}
	told, err := r.conclude(ctx)
	result.Text += told + s.tellWithheld(result.Sealed.Withheld)
	if errors.Is(err, errWall) {
		result.Sealed.Copy.Discard() // the question may stay open for long
		var again tools.Result
		if again, err = s.askInstead(ctx, action); s.ran {
			return again, err
		}
	}
	if ctx.Err() != nil && err != nil {
		err = refusal{status: Cancelled, text: "Interrupted. It ran only in a sealed copy, so nothing was changed."}
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		refused.text = result.Text + "\n" + refused.text
		err = refused
	}
	return result, err
}

// tellWithheld names the variables that sealed commands lack, unless the model has that before it.
// rein cannot see a test that quietly skips itself for want of one.
func (s *step) tellWithheld(names []string) string {
	if len(names) == 0 {
		return ""
	}
	told := "\n[Sealed commands run without these secret variables: " + strings.Join(names, ", ") + ". A test that needs one may skip itself; unsandboxed has them.]"
	if slices.ContainsFunc(s.thread.entries, func(e entry) bool { return strings.Contains(e.message.Text, told) }) {
		return ""
	}
	return told
}

// askInstead takes a command on as if there were no seal.
func (s *step) askInstead(ctx context.Context, action *tools.Action) (tools.Result, error) {
	s.ran = false
	verdict := s.judge(ctx, action)
	s.announce(action, verdict)
	return s.runForReal(ctx, action, verdict)
}

// sealedRun is a command that has ended in the seal, with the copy that it left.
type sealedRun struct {
	*step
	action   *tools.Action
	result   tools.Result
	planning bool // when it started
	outcome  *rehearsal.Outcome
}

// conclude decides what becomes of the copy, and returns what the model is told after the output.
func (r *sealedRun) conclude(ctx context.Context) (told string, err error) {
	if err := r.read(ctx); err != nil {
		return "", err
	}
	if r.couldLand() && !r.outcome.Empty() {
		// One change at a time from here to the disk. A command that changed nothing waits for nobody.
		waited, err := r.acquire(ctx, r.agent.writing)
		if err != nil {
			return "", err
		}
		defer r.agent.writing.Release(1)
		if waited {
			if err := r.read(ctx); err != nil {
				return "", err
			}
		}
	}
	switch {
	case r.couldLand():
		return r.land(ctx)
	case r.inPlanMode() || len(r.outcome.Walls) == 0:
		return r.throwAway(), nil
	case r.result.Failed || !r.outcome.Empty():
		r.action.Rehearsed = r.describe()
		return "\n[Rehearsed only: " + r.wall() + ". Nothing that it made was kept.]", errWall
	}
	r.remark(r.wall())
	return "\n[It ran sealed, and " + r.wall() + ", so this output may be wrong. If that matters, run it again with unsandboxed, which asks the user.]", nil
}

func (r *sealedRun) read(ctx context.Context) (err error) {
	defer r.timed()()
	if r.outcome, err = rehearsal.Read(ctx, r.result.Sealed.Copy, r.agent.options.Folder); err != nil || ctx.Err() != nil {
		return r.notLanded(errors.Join(err, ctx.Err()))
	}
	return nil
}

func (r *sealedRun) inPlanMode() bool { return r.planning || r.readOnly() }

func (r *sealedRun) couldLand() bool {
	return len(r.outcome.Walls) == 0 && !r.result.Sealed.Stopped && !r.inPlanMode()
}

// remark adds to the note on the step's line.
func (s *step) remark(text string) { s.note = strings.Trim(s.note+"; "+text, "; ") }

// wall names the first walls. It may name a hidden file, as the command's own error did.
func (r *sealedRun) wall() string {
	var phrases []string
	for _, wall := range r.outcome.Walls[:min(len(r.outcome.Walls), 2)] {
		phrases = append(phrases, wall.String()+r.remedy(wall))
	}
	return strings.Join(phrases, ", and ")
}

// remedy names the rule that keeps a command sealed though it needs a secret file of the project's, as Vite does its .env.
func (r *sealedRun) remedy(wall seal.Wall) string {
	options, layers := r.agent.options, r.result.Sealed.Copy.Layers
	if wall.Kind != seal.HiddenFile || !filepath.IsLocal(wall.Detail) || len(layers) == 0 {
		return ""
	}
	path := filepath.Join(layers[0].Real, wall.Detail)
	name, err := filepath.Rel(options.Folder, path)
	if err != nil || !options.Gate.OpensByName(path) {
		return ""
	}
	return " unless rules.allow has read(" + name + ")"
}

func (r *sealedRun) describe() *tools.Rehearsed {
	described := &tools.Rehearsed{Output: r.agent.options.Secrets.Mask(r.result.Sealed.End), Status: r.result.Sealed.Status, Wall: r.wall()}
	if described.Wall == "" {
		described.Git, described.BuildOutput = r.agent.options.Secrets.Mask(r.outcome.Git), r.outcome.BuildOutput
	}
	return described
}

// throwAway is for plan mode, and for a command that ran out of time.
func (r *sealedRun) throwAway() (told string) {
	if wall := r.wall(); wall != "" {
		r.remark(wall)
		told = "\n[It ran sealed, and " + wall + ", so this output may be wrong. For now it cannot run for real.]"
	}
	if !r.outcome.Empty() {
		why := "It ran in a sealed copy and did not finish"
		if r.inPlanMode() {
			why = "Plan mode is on"
		}
		if r.turn.readOnly {
			why = "This is a review"
		}
		r.remark("thrown away: " + r.listed())
		told += "\n[" + why + ", so nothing was changed. Thrown away: " + r.listed() + "]"
	}
	return told
}

// listed names all that the command changed in its copy.
func (r *sealedRun) listed() string {
	var parts []string
	if len(r.outcome.Files) > 0 {
		parts = append(parts, r.names(r.outcome.Files))
	}
	if len(r.outcome.BuildOutput) > 0 {
		parts = append(parts, buildOutput(r.outcome.BuildOutput))
	}
	if r.outcome.Git != "" {
		parts = append(parts, "a change to git ("+r.outcome.Git+")")
	}
	return strings.Join(parts, "; ")
}

func buildOutput(folders []string) string { return "build output in " + words.Some(folders, maxNamed) }

// land has the changes judged and reviewed, and writes what is kept.
func (r *sealedRun) land(ctx context.Context) (told string, err error) {
	kept, err := r.review(ctx)
	if err != nil {
		return "\n[Rehearsed only. Thrown away: " + r.listed() + "]", err
	}
	if err := r.agent.spareUnsaved(ctx, kept); err != nil {
		return "", r.notLanded(err)
	}
	defer r.timed()()
	if left := r.outcome.LeaveTimes(r.agent.options.Gate.Guards); len(left) > 0 {
		told = "\n[Protected, so the time was not changed: " + words.Some(left, maxNamed) + "]"
	}
	defer r.watchGit()()
	landed, err := r.outcome.Land(ctx, r.agent.options.Checkpoints, r.mark(), kept)
	if err != nil {
		return "", r.notLanded(err)
	}
	r.changed(landed.Changes)
	r.written = r.check
	if len(landed.Changes) > 0 {
		_ = r.learn(ctx, r.action) // it has landed, so its result stands even if it is interrupted now
	}
	r.remark(strings.ReplaceAll(r.describe().GitInShort(), "\n", "; "))
	if len(landed.BuildOutput) > 0 {
		r.remark(buildOutput(landed.BuildOutput))
		told += "\n[Changed: " + buildOutput(landed.BuildOutput) + "]"
	}
	if len(landed.Dropped) > 0 || len(landed.Revised) > 0 {
		r.stopLaterCalls(Rejected)
	}
	return strings.TrimSuffix(told+"\n"+landed.String(), "\n"), nil
}

func (r *sealedRun) review(ctx context.Context) (kept []change.File, err error) {
	if r.outcome.Empty() {
		return nil, nil
	}
	action, options := r.action, r.agent.options
	action.Changed, action.Rehearsed, action.Files = r.outcome, r.describe(), r.outcome.Review(options.Codec, options.Secrets)
	action.Rehearsed.GitFiles = r.outcome.GitFiles(options.Codec, options.Secrets)
	verdict := r.judge(ctx, action)
	if verdict.Effect != approval.Allow {
		r.announce(action, verdict)
	}
	if verdict.Effect != approval.Deny {
		r.check = options.LanguageServers.Begin(action.Files)
	}
	grant, err := r.permit(ctx, action, verdict)
	if err == nil && len(grant.Files) == 0 && len(action.Files) > 0 {
		r.choice, err = Declined, rejection(action.Kind, "")
	}
	return grant.Files, err
}

// notLanded is a failure that stops the later calls of the reply, which count on the changes.
func (r *sealedRun) notLanded(cause error) error {
	r.ran = false
	if errors.Is(cause, context.Canceled) {
		r.remark("nothing landed")
	} else {
		r.remark("nothing landed: " + cause.Error())
	}
	return refusal{status: Failed, text: "Error: it ran only in a sealed copy, and nothing was changed: " + cause.Error()}
}

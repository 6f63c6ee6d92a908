package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/internal/llm"
	"rein/internal/safetext"
	"rein/plan"
)

// Shares, in percent, of the room that the window leaves beside the system prompt and the tools.
const (
	fullShare    = 80 // the history is shortened when it passes this
	roomyShare   = 50 // stubs are enough if they bring it under this
	recentShare  = 25 // is kept word for word
	summaryShare = 10
	promptsShare = 10 // for the user's earlier messages
)

const summarySystem = `You summarise the earlier part of a coding assistant's work, so that it can go on without it.
Keep the goal, the user's wishes and refusals, decisions, files changed, commands and their outcome, what failed, and what is left.
Keep exact names and paths. Write in the user's language, in at most %d words. Reply with the summary alone.`

func (l *loop) fixedTokens() int {
	return llm.Estimate(llm.Request{System: l.system, Tools: l.tools.Definitions()})
}

// estimate is rein's own count of the next request.
func (l *loop) estimate() int { return l.fixedTokens() + l.thread.tokens }

// share returns a percentage of the room for history, in tokens.
func (l *loop) share(percent int) int {
	limit := l.model().limit()
	return max(limit-l.fixedTokens(), limit/4) * percent / 100
}

// fit shortens a history that is near the limit, giving up the least first: old output,
// then old turns, then as much as need be of the newest step's output, and at last that step itself.
func (l *loop) fit(ctx context.Context) error {
	// The larger of the server's count and rein's estimate holds, and the server will count a shorter history higher too.
	undercount := max(l.thread.drift, 0)
	within := func(percent int) bool { return l.thread.tokens+undercount <= l.share(percent) }
	if within(fullShare) {
		return nil
	}
	recent := l.thread.recent(l.share(recentShare))
	if l.trim(recent, 0) {
		l.notice("The context is nearly full, so the model now sees only stubs of older output.", false)
		if within(roomyShare) {
			return nil
		}
	}
	// A summary of less than its own size would cost a request and free nothing.
	if old := l.thread.tokensBefore(recent); old > 0 && old+undercount > l.share(summaryShare+promptsShare) {
		if err := l.summarise(ctx, recent); err != nil {
			return err
		}
		undercount = 0
	}
	trimmed := false
	for keep := 2 * l.share(fullShare); !within(fullShare) && keep > 0; keep /= 2 {
		trimmed = l.trim(l.upcoming(), keep) || trimmed
	}
	if trimmed {
		l.notice("The latest output does not fit the context, so the model sees only its start and end.", false)
	}
	if within(fullShare) {
		return nil
	}
	return l.summarise(ctx, l.upcoming())
}

// trim cuts the output from before step to keep bytes each, or to stubs, and reports whether any was longer.
func (l *loop) trim(step, keep int) bool {
	longer := slices.ContainsFunc(l.thread.entries, func(e entry) bool { return e.trimmable(step, keep) })
	if longer {
		l.emit(Event{Kind: Trimmed, Step: step, Keep: keep})
	}
	return longer
}

// makeRoom shortens a history that the server found too long, and keeps later requests under that size.
func (l *loop) makeRoom(ctx context.Context) error {
	l.model().overflow.Store(int64(l.estimate()))
	l.notice("The model's context is full. Shortening the history and sending it again.", false)
	return l.fit(ctx)
}

// compact summarises the whole history.
func (l *loop) compact(ctx context.Context) error {
	if l.thread.cut(l.upcoming()) == 0 {
		l.notice("There is nothing to compact yet.", false)
		return nil
	}
	return l.summarise(ctx, l.upcoming())
}

// upcoming is a step number past all in the history.
func (l *loop) upcoming() int { return int(l.conversation.lastStep.Load()) + 1 }

// summarise replaces the history before step with a summary, and with what must never be lost.
func (l *loop) summarise(ctx context.Context, step int) error {
	cut := l.thread.cut(step)
	if cut == 0 {
		return nil
	}
	before := l.estimate()
	reply, sent, err := l.askForSummary(ctx, l.thread.entries[:cut])
	if err != nil {
		return fmt.Errorf("the conversation could not be summarised, and is unchanged: %w", err)
	}
	text := "The earlier conversation was summarised to fit the context.\n\n" + safetext.Ends(reply.Message.Text, 4*l.share(summaryShare))
	if prompts := l.promptsBefore(cut); len(prompts) > 0 {
		text += "\n\nThe user's own words, oldest first:\n\n" + strings.Join(prompts, "\n---\n")
	}
	event := Event{Kind: Compacted, Step: step}
	if state := l.conversation.board.State(); l.sub == nil {
		text += planReminder(state)
		event.Plan = &plan.State{Planning: state.Planning}
	}
	event.Text = text
	l.emit(event)
	l.spend(0, sent, reply)
	l.notice(fmt.Sprintf("Compacted the context from about %d to %d tokens. The screen and the saved file keep everything.", before, l.estimate()), false)
	return nil
}

// askForSummary sends old as plain text, and less of it each time that the server finds it too long.
func (l *loop) askForSummary(ctx context.Context, old []entry) (reply llm.Reply, sent int, err error) {
	text := account(old, 1000)
	system := fmt.Sprintf(summarySystem, min(l.share(summaryShare)/2, 800))
	size := min(len(text), 3*l.share(fullShare)) // a token has about three bytes or more
	for range 4 {
		request := llm.Request{System: system, Messages: []llm.Message{{Role: llm.User, Text: safetext.Ends(text, size)}}}
		reply, err = l.model().client.Stream(ctx, request, func(delta llm.Delta) {
			if delta.Kind == llm.RetryDelta {
				l.show(Event{Kind: Retrying, Text: delta.Text, Wait: delta.Wait})
			}
		})
		if sent = llm.Estimate(request); !errors.Is(err, llm.ErrOverflow) {
			break
		}
		size /= 2
	}
	if err == nil && strings.TrimSpace(reply.Message.Text) == "" {
		err = errors.New("the model wrote no summary")
	}
	return reply, sent, err
}

// promptsBefore returns the user's messages that a cut would lose: always the first and the
// latest, and of the others the newest that fit.
func (l *loop) promptsBefore(cut int) []string {
	lost := l.thread.prompts
	for _, e := range l.thread.entries[cut:] {
		if e.prompt {
			lost = lost[:len(lost)-1]
		}
	}
	var kept []string
	budget := l.share(promptsShare)
	for i, text := range slices.Backward(lost) {
		if i < len(l.thread.prompts)-1 {
			text = safetext.Ends(text, 2*l.share(promptsShare))
			if budget -= (llm.Message{Text: text}).Tokens(); budget < 0 && i > 0 {
				continue
			}
		}
		kept = append(kept, text)
	}
	slices.Reverse(kept)
	return kept
}

func planReminder(state plan.State) (text string) {
	switch {
	case state.Approved:
		text = "\n\nThe plan that the user approved:\n" + plan.Format(state.Steps)
	case len(state.Steps) > 0:
		text = "\n\nYour checklist:\n" + plan.Format(state.Steps)
	}
	if state.Planning {
		text += "\n\n" + plan.OnNote
	}
	return text
}

// account writes entries as plain text, with replies, calls and results cut to size bytes each.
func account(entries []entry, size int) string {
	var text strings.Builder
	for _, e := range entries {
		said := e.message.Text
		if e.step > 0 {
			said = safetext.Ends(said, size)
		}
		if said != "" {
			fmt.Fprintf(&text, "%s: %s\n", e.message.Role, said)
		}
		for _, call := range e.message.Calls {
			fmt.Fprintf(&text, "%s calls %s %s\n", llm.Assistant, call.Name, safetext.Ends(call.Args, size))
		}
	}
	return text.String()
}

package agent

import (
	"context"
	"slices"

	"rein/internal/llm"
)

// Shares, in percent, of the room that the window leaves beside the system prompt and the tools.
//
// Shortening the history invalidates the provider's prompt cache, so whatever is kept is billed again at the full price.
// Keeping little lowers that cost and puts off the next shortening. BenchmarkUncachedInput in app/e2e measures it.
const (
	fullShare    = 80 // the history is shortened when it passes this
	recentShare  = 15 // is kept word for word
	olderShare   = 25 // stubs are enough if they bring the rest under this
	summaryShare = 10
	promptsShare = 10 // for the user's earlier messages
)

// In a small window, recentShare would drop the files that the model is working on, and it would read them again.
// So at least workInHand tokens are kept, unless that is more than workInHandShare.
const workInHand, workInHandShare = 16_000, 25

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

// fit shortens a history that is near the limit. It stops as soon as one of these has made enough room:
//
//  1. Old output becomes stubs.
//  2. Old turns become a summary.
//  3. The newest output is halved, again and again.
//  4. The newest step becomes part of the summary too.
func (l *loop) fit(ctx context.Context) error {
	// If the server counted 500 tokens more than rein did, it will for a shorter history too. If it counted fewer, rein's estimate holds.
	undercount := max(l.thread.drift, 0)
	within := func(tokens int) bool { return l.thread.tokens+undercount <= tokens }
	full := l.share(fullShare)
	if within(full) {
		return nil
	}
	verbatim := max(l.share(recentShare), min(workInHand, l.share(workInHandShare)))
	recent := l.thread.firstRecentStep(verbatim)
	if l.trim(recent, 0) {
		l.notice("The context is nearly full, so the model now sees only stubs of older output.", false)
		if within(verbatim + l.share(olderShare)) {
			return nil
		}
	}
	// A summary of less than its own size would cost a request and free nothing.
	if old := l.thread.tokensBefore(recent); old > 0 && old+undercount > l.share(summaryShare+promptsShare) {
		if err := l.summarise(ctx, recent, forced); err != nil {
			return err
		}
		undercount = 0
	}
	trimmed := false
	for keep := 2 * full; !within(full) && keep > 0; keep /= 2 {
		trimmed = l.trim(l.upcoming(), keep) || trimmed
	}
	if trimmed {
		l.notice("The latest output does not fit the context, so the model sees only its start and end.", false)
	}
	if within(full) {
		return nil
	}
	return l.summarise(ctx, l.upcoming(), forced)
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
func (l *loop) makeRoom(ctx context.Context, overflow *llm.Error) error {
	l.model().overflowed(l.estimate(), overflow)
	l.notice("The model's context is full. Shortening the history and sending it again.", false)
	return l.fit(ctx)
}

// compact summarises the whole history.
func (l *loop) compact(ctx context.Context) error {
	if l.thread.cutPoint(l.upcoming()) == 0 {
		l.notice("There is nothing to compact yet.", false)
		return nil
	}
	return l.summarise(ctx, l.upcoming(), requested)
}

// upcoming is a step number past all in the history.
func (l *loop) upcoming() int { return int(l.conversation.lastStep.Load()) + 1 }

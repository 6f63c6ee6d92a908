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

const summarySystem = `You summarise the earlier part of a coding assistant's work, so that it can go on without it.
Keep the goal, the user's wishes and refusals, decisions, files changed, commands and their outcome, what failed, and what is left.
Keep exact names and paths. Write in the user's language, in at most %d words. Reply with the summary alone.`

var errNoSummary = errors.New("the model wrote no summary")

// A summaryCause is why the history is summarised.
type summaryCause int

const (
	requested summaryCause = iota // by /compact; if it fails, the history stays as it is
	forced                        // by a full context; if the model refuses, an excerpt takes its place
)

// summarise replaces the history before step with a summary, and with what must never be lost.
func (l *loop) summarise(ctx context.Context, step int, cause summaryCause) error {
	cut := l.thread.cutPoint(step)
	if cut == 0 {
		return nil
	}
	before, old := l.estimate(), l.thread.entries[:cut]
	reply, sent, err := l.askForSummary(ctx, old)
	summary := reply.Message.Text
	if cause == forced && cannotSummarise(err) {
		l.notice("The model could not summarise the history, so it gets an excerpt instead: "+err.Error(), true)
		summary = account(old, 200)
	} else if err != nil {
		return fmt.Errorf("the conversation could not be summarised, and is unchanged: %w", err)
	}
	text := l.situationReminder(ctx) + "The earlier conversation was summarised to fit the context.\n\n" + safetext.Ends(summary, 4*l.share(summaryShare))
	if prompts := l.promptsBefore(cut); len(prompts) > 0 {
		text += "\n\nThe user's own words, oldest first:\n\n" + strings.Join(prompts, "\n---\n")
	}
	if answers := l.thread.answers; len(answers) > 0 {
		text += "\n\nYour questions to the user:\n\n" + safetext.Tail(strings.Join(answers, "\n---\n"), 2*l.share(promptsShare))
	}
	event := Event{Kind: Compacted, Step: step, Keep: l.instructionsRoom()}
	if state := l.conversation.board.State(); l.sub == nil {
		text += planReminder(state)
		event.Plan = &plan.State{Planning: state.Planning}
	}
	event.Text = text
	l.emit(event)
	l.tellSessionStart(ctx, "compact")
	if err == nil {
		l.addUsage(0, sent, reply)
	}
	const done = "Compacted the context from about %d to %d tokens. The screen and the saved file keep everything."
	l.notice(fmt.Sprintf(done, before, l.estimate()), false)
	return nil
}

// cannotSummarise tells a model that refuses, or has no answer, from a server that is busy or out of reach for now.
func cannotSummarise(err error) bool {
	return errors.Is(err, llm.ErrRefused) || errors.Is(err, llm.ErrOverflow) || errors.Is(err, errNoSummary)
}

// askForSummary sends old as plain text, and less of it each time that the server finds it too long.
func (l *loop) askForSummary(ctx context.Context, old []entry) (reply llm.Reply, sent int, err error) {
	text := account(old, 1000)
	system := fmt.Sprintf(summarySystem, min(l.share(summaryShare)/2, 800))
	size := min(len(text), 3*l.share(fullShare)) // a token has about three bytes or more
	for range 4 {
		request := llm.Request{System: system, Messages: []llm.Message{{Role: llm.User, Text: safetext.Ends(text, size)}}}
		reply, err = l.stream(ctx, request, func(delta llm.Delta) {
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
		err = errNoSummary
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
		text = "\n\nThe plan that the user approved:\n" + state.Text()
	case len(state.Steps) > 0:
		text = "\n\nYour checklist:\n" + state.Text()
	}
	if state.Planning {
		text += "\n\n" + plan.OnNote
	}
	return text
}

// account writes the work among entries as plain text, with replies, calls and results cut to size bytes each.
func account(entries []entry, size int) string {
	var text strings.Builder
	for _, e := range entries {
		if e.topic != work {
			continue
		}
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

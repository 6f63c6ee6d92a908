package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"rein/internal/llm"
)

const (
	asideNote = notePrefix + "The user has a side question. Answer it briefly, from what you already know. " +
		"No tool will run, and neither the question nor your answer stays in the conversation.\n\n"
	asideTries = 3
)

// Aside answers a question about the conversation, during a turn too, and keeps nothing of it but the tokens spent.
// Show gets the whole answer so far, each time that it changes.
//
// The request is the main loop's own with one more message, tools included, so that it finds the cache warm.
func (a *Agent) Aside(ctx context.Context, question string, show func(answer string)) (string, error) {
	l, secrets := a.current().mainLoop(), a.options.Secrets
	l.equip(ctx)
	l.conversation.mu.Lock()
	request := l.nextRequest()
	l.conversation.mu.Unlock()
	a.mu.Lock()
	if a.interrupt != nil {
		markRunning(request.Messages)
	}
	a.mu.Unlock()
	request.Messages = append(request.Messages, llm.Message{Role: llm.User, Text: asideNote + secrets.MaskTyped(question)})

	for range asideTries {
		var said strings.Builder
		var unsaid string
		client := l.model().client
		l.asked = client.Options().Model
		reply, err := client.Stream(ctx, request, func(delta llm.Delta) {
			switch delta.Kind {
			case llm.TextDelta:
				delta.Text, unsaid = secrets.MaskPiece(unsaid + delta.Text)
				said.WriteString(delta.Text)
			case llm.RetryDelta:
				said.Reset()
				unsaid = ""
			default:
				return
			}
			show(said.String())
		})
		if err != nil {
			return "", errors.New(secrets.Mask(err.Error()))
		}
		l.countAside(llm.Estimate(request), reply)
		if len(reply.Message.Calls) == 0 {
			return secrets.Mask(reply.Message.Text), nil
		}
		request.Messages = append(request.Messages, reply.Message)
		for _, call := range reply.Message.Calls {
			const text = "Not run: a side question has no tools. Answer in words, or say that you do not know."
			request.Messages = append(request.Messages, llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: text, Failed: true})
		}
	}
	return "", errors.New("the model needs its tools for this: ask it in a message")
}

// markRunning corrects the stand-in results of the last reply, whose calls are still at work.
func markRunning(messages []llm.Message) {
	for at, message := range slices.Backward(messages) {
		if message.Role != llm.ToolResult {
			return
		}
		if message.Text == interruptedResult {
			messages[at].Text, messages[at].Failed = "No result yet: it is running, or waits for the user.", false
		}
	}
}

// countAside counts a request as a sub-agent's is counted: in the totals, and not in the context.
func (l *loop) countAside(sent int, reply llm.Reply) {
	a := l.agent
	a.switching.Lock()
	defer a.switching.Unlock()
	if a.life.Err() == nil && a.current() == l.conversation { // otherwise its file is closed
		apart := *l
		apart.sub = &subagent{}
		apart.addUsage(0, sent, reply)
	}
}

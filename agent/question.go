package agent

import (
	"context"
	"time"

	"rein/tools"
)

// Question waits for the user. At most one text goes to Answer, which never blocks; an empty one declines.
type Question struct {
	tools.Question
	Asker  string // who asks, unless it is the model
	Answer chan<- string
}

// Ask puts a question to the user on behalf of an asker, such as an MCP server, in or outside a turn.
// It waits its turn among the reviews. If the run is unattended it fails with [tools.ErrNobodyThere].
func (a *Agent) Ask(ctx context.Context, asker string, question tools.Question) (answer string, err error) {
	return a.ask(ctx, Event{Question: &Question{Question: question, Asker: asker}})
}

// askUser is [tools.Grant.Ask]. The wait counts neither as the step's time nor as a sub-agent's.
func (s *step) askUser(ctx context.Context, question tools.Question) (answer string, err error) {
	defer func(start time.Time) { s.elapsed -= time.Since(start) }(time.Now())
	defer s.notifyWaiting(ctx, "elicitation_dialog", "rein has a question: "+question.Text)()
	err = s.wait(func() (err error) {
		answer, err = s.agent.ask(ctx, Event{Step: s.number, Parent: s.thread.parent, Question: &Question{Question: question}})
		return err
	})
	return answer, err
}

func (a *Agent) ask(ctx context.Context, event Event) (string, error) {
	if a.options.Unattended {
		return "", tools.ErrNobodyThere
	}
	if err := a.reviewing.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer a.reviewing.Release(1)
	answers := make(chan string, 1)
	event.Kind, event.Question.Answer = Questioned, answers
	a.outbox.put(event.masked(a.options.Secrets))
	event.Question = nil
	defer a.outbox.put(event)
	select {
	case answer := <-answers:
		return answer, nil
	case <-ctx.Done():
		return "", ctx.Err()
	case <-a.life.Done():
		return "", a.life.Err()
	}
}

package agent

import (
	"context"
	"encoding/json"
	"slices"

	"rein/internal/llm"
	"rein/internal/safetext"
	"rein/internal/secret"
	"rein/tools"
)

// masked returns the event without secrets. All that the model, the screen and the saved conversation get is an
// event and passes here, so a tool has nothing to remember. What a review puts to the user stays exact: a draft
// has masked its files itself, and the rest is the model's own text.
func (e Event) masked(secrets *secret.Keeper) Event {
	e.Text, e.Typed = secrets.Mask(e.Text), secrets.Mask(e.Typed)
	if e.Kind == Printing { // the screen drops colour codes, which may have split a secret
		if clean := safetext.Clean(e.Text); clean != e.Text && secrets.Mask(clean) != clean {
			e.Text = secrets.Mask(clean)
		}
	}
	if e.Message != nil {
		e.Message = new(maskedReply(*e.Message, secrets))
	}
	if e.Action != nil {
		a := *e.Action
		a.Args, a.Title, a.Why = secrets.Mask(a.Args), secrets.Mask(a.Title), secrets.Mask(a.Why)
		e.Action = &a
	}
	if e.Outcome != nil {
		o := *e.Outcome
		o.Summary, o.Note, o.Git = secrets.Mask(o.Summary), secrets.Mask(o.Note), secrets.Mask(o.Git)
		e.Outcome = &o
	}
	if e.Plan != nil {
		p := *e.Plan
		p.Summary, p.Steps = secrets.Mask(p.Summary), slices.Clone(p.Steps)
		for i := range p.Steps {
			p.Steps[i].Text = secrets.Mask(p.Steps[i].Text)
		}
		e.Plan = &p
	}
	if e.Question != nil {
		q := *e.Question
		q.Text, q.Options = secrets.Mask(q.Text), slices.Clone(q.Options)
		for i, option := range q.Options {
			q.Options[i] = secrets.Mask(option)
		}
		e.Question = &q
	}
	return e
}

// maskedReply leaves a message that can still be sent: with valid arguments, and with no signature over other words.
func maskedReply(m llm.Message, secrets *secret.Keeper) llm.Message {
	m.Text, m.Thought, m.Calls = secrets.MaskKnown(m.Text), secrets.MaskKnown(m.Thought), slices.Clone(m.Calls)
	for i, call := range m.Calls {
		if args := secrets.MaskKnown(call.Args); args == call.Args || json.Valid([]byte(args)) {
			m.Calls[i].Args = args
		} else { // the secret stood as a number
			m.Calls[i].Args = "{}"
		}
	}
	if m.Native != nil && secrets.MaskKnown(string(m.Native.Data)) != string(m.Native.Data) {
		m.Native = nil
	}
	return m
}

// learn has the secrets learnt that an action could come upon, and those in the files that the step has changed.
func (s *step) learn(ctx context.Context, action *tools.Action) error {
	about := secret.Step{Command: action.Command, Dir: action.Dir, Waiting: func() {
		s.agent.Notify("Looking for secrets in git's history, so that they can be masked. This is done only once.", false)
	}}
	for _, path := range action.Paths {
		about.Paths = append(about.Paths, path.Given, path.Real)
	}
	for _, changed := range s.changes {
		about.Paths = append(about.Paths, s.abs(changed))
	}
	if s.ran && action.Kind == tools.Run { // its output has been masked already
		s.agent.options.Secrets.LearnFiles(about.Paths)
		return nil
	}
	return s.agent.options.Secrets.Learn(ctx, about)
}

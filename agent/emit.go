package agent

import "rein/tools"

// emit reports an event that is saved.
func (l *loop) emit(event Event) {
	if event.Kind == Replied {
		l.sayRest()
	}
	event.Parent = l.thread.parent
	l.conversation.record(l.thread, event)
}

// show reports an event that is not saved.
func (l *loop) show(event Event) {
	event.Parent = l.thread.parent
	switch event.Kind {
	case Thinking, Saying:
		l.say(event)
		return
	case Calling, Retrying:
		l.sayRest()
	default:
	}
	l.agent.outbox.put(event.masked(l.agent.options.Secrets))
}

// say shows a piece of the streamed reply, but for an end that the next piece could make a secret.
func (l *loop) say(piece Event) {
	if piece.Kind != l.unsaid.Kind || piece.Step != l.unsaid.Step {
		l.sayRest()
		l.unsaid = piece
		l.unsaid.Text = ""
	}
	if piece.Text, l.unsaid.Text = l.agent.options.Secrets.MaskPiece(l.unsaid.Text + piece.Text); piece.Text != "" {
		l.agent.outbox.put(piece)
	}
}

func (l *loop) sayRest() {
	if l.unsaid.Text != "" {
		l.agent.outbox.put(l.unsaid)
	}
	l.unsaid = Event{}
}

func (l *loop) notice(text string, warning bool) {
	l.emit(Event{Kind: Noticed, Text: text, Warning: warning})
}

// tellUndoLimits says what undo cannot cover, before the user relies on it for an action of some kind.
func (l *loop) tellUndoLimits(kind tools.Kind) {
	warnings := l.agent.options.Checkpoints.EditWarnings
	if kind == tools.Run || kind == tools.MCP {
		warnings = l.agent.options.Checkpoints.Warnings
	}
	for _, warning := range warnings() {
		l.notice(warning, false)
	}
}

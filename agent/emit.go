package agent

// emit reports an event that is saved.
func (l *loop) emit(event Event) {
	event.Parent = l.thread.parent
	l.conversation.record(l.thread, event)
}

// show reports an event that is not saved.
func (l *loop) show(event Event) {
	event.Parent = l.thread.parent
	event.mask(l.agent.options.Mask)
	l.agent.outbox.put(event)
}

func (l *loop) notice(text string, warning bool) {
	l.emit(Event{Kind: Noticed, Text: text, Warning: warning})
}

// tellUndoLimits says what undo cannot cover, before the user relies on it.
func (l *loop) tellUndoLimits() {
	for _, warning := range l.agent.options.Checkpoints.Warnings() {
		l.notice(warning, false)
	}
}

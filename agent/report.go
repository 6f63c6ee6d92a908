package agent

import (
	"rein/internal/checkpoint"
	"rein/plan"
)

// emit reports an event that is saved.
func (l *loop) emit(event Event) {
	event.Parent = l.thread.parent
	l.conversation.record(l.thread, event)
}

// show reports an event that is not saved.
func (l *loop) show(event Event) {
	event.Parent = l.thread.parent
	l.agent.outbox.put(event.masked(l.agent.options.Mask))
}

func (l *loop) notice(text string, warning bool) {
	l.emit(Event{Kind: Noticed, Text: text, Warning: warning})
}

// tellPlanMode tells the model that plan mode was switched. A note keeps the system prompt, and so the cache, intact.
func (l *loop) tellPlanMode() {
	state := l.conversation.board.State()
	if l.sub != nil || state.Planning == l.thread.planning {
		return
	}
	text := plan.OffNote
	if state.Planning {
		text = plan.OnNote
	}
	l.emit(Event{Kind: Noted, Text: text, Plan: &plan.State{Planning: state.Planning}})
}

// tellRestores tells the model of the files restored since the last prompt, whichever process or conversation did it.
// Its own rewinds need no telling, because they take its memory back too.
func (l *loop) tellRestores() {
	if l.thread.told.IsZero() {
		return
	}
	paths, err := l.agent.options.Checkpoints.Restored(l.thread.told, l.conversation.file.ID)
	if err != nil {
		l.notice("Cannot read the undo data: "+err.Error(), true)
	}
	if len(paths) > 0 {
		const text = "The user ran undo or redo on earlier file changes. Read these again before you rely on them: "
		l.emit(Event{Kind: Noted, Text: text + checkpoint.NamePaths(paths)})
	}
}

// tellUndoLimits says what undo cannot cover, before the user relies on it.
func (l *loop) tellUndoLimits() {
	for _, warning := range l.agent.options.Checkpoints.Warnings() {
		l.notice(warning, false)
	}
}

package agent

import (
	"rein/internal/checkpoint"
	"rein/plan"
)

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

package agent

import (
	"path/filepath"
	"strings"

	"rein/internal/checkpoint"
	"rein/internal/safetext"
	"rein/internal/words"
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
	if state.Planning && l.rehearses() {
		text += " You can run tests and builds: what they change is thrown away."
	}
	l.emit(Event{Kind: Noted, Text: text, Plan: &plan.State{Planning: state.Planning}})
}

// tellRestores tells the model of the files restored since it last heard, whichever process or conversation did it.
// Its own rewinds need no telling, because they take its memory back too.
func (l *loop) tellRestores() {
	if l.thread.told.IsZero() {
		return
	}
	restored, err := l.agent.options.Checkpoints.Restored(l.thread.told, l.conversation.file.ID)
	if err != nil {
		l.notice("Cannot read the undo data: "+err.Error(), true)
	}
	for i, r := range restored {
		if l.agent.options.Gate.Hidden(filepath.Join(l.agent.options.Folder, r.Path)) {
			restored[i].Path = "(a withheld path)"
		}
	}
	if len(restored) > 0 {
		l.emit(Event{Kind: Noted, Text: restoreNote(restored)})
	}
}

// A note of restores names this many files for each outcome, and this many bytes of each name.
const (
	maxRestoredFiles = 20
	maxRestoredName  = 200
)

const restoresHeading = "The user changed files since your last turn:\n"

// restoreNote says what became of each file. A model that is only told to read them again takes its work for done.
func restoreNote(restored []checkpoint.Restoration) string {
	var outcomes []string
	files := map[string][]string{}
	for _, r := range restored {
		outcome, name := outcomeOf(r), r.Path
		if r.Before.Mode.IsDir() || r.After.Mode.IsDir() {
			name += "/"
		}
		if files[outcome] == nil {
			outcomes = append(outcomes, outcome)
		}
		files[outcome] = append(files[outcome], safetext.Tail(name, maxRestoredName))
	}
	var note strings.Builder
	note.WriteString(restoresHeading)
	for _, outcome := range outcomes {
		note.WriteString("- " + outcome + ": " + words.Some(files[outcome], maxRestoredFiles) + "\n")
	}
	note.WriteString("Read a file again before you rely on it. Do not make an undone change again unless the user asks.")
	return note.String()
}

func outcomeOf(r checkpoint.Restoration) string {
	phrases := map[checkpoint.Cause]struct{ removed, added, changed string }{
		checkpoint.ByUndo: {
			"undo removed what was created, so it no longer exists",
			"undo brought back what was deleted",
			"undo reverted the edits, so they are gone",
		},
		checkpoint.ByRedo:    {"redo deleted again", "redo created again", "redo put the edits back"},
		checkpoint.ByRecover: {"recover removed", "recover brought back a removed file", "recover put back an earlier version"},
	}[r.Cause]
	switch {
	case !r.After.Exists():
		return phrases.removed
	case !r.Before.Exists():
		return phrases.added
	}
	return phrases.changed
}

package agent

import (
	"slices"
	"strings"

	"rein/agent/knowledge"
	"rein/internal/llm"
	"rein/internal/safetext"
)

const (
	instructionsNote = "The project has instructions for a folder that you work in. Follow them there, ahead of the general ones.\n"
	carriedSkillNote = "You loaded this skill earlier. "
	skillCutNotice   = "\n[The rest no longer fits the context. Read what you need in the skill's SKILL.md.]"

	instructionsShare = 25  // percent of the room for history that instructions and skills may keep through a summary
	skillHeadSize     = 400 // bytes that hold a skill's name and folder
)

// tellInstructions gives the model the instruction files of the folders that it has just worked in.
// The history itself is the record of what it was told, so a file comes again once a summary or a rewind has dropped it.
func (l *loop) tellInstructions(paths []string) {
	nested := l.agent.options.Nested
	if nested == nil || len(paths) == 0 {
		return
	}
	files, notices := nested.Find(paths, l.thread.hasInstructions)
	for _, text := range notices {
		l.notice(text, true)
	}
	sizes := make([]int, len(files))
	for i, file := range files {
		sizes[i] = len(file.Text)
	}
	for _, file := range files {
		// Nothing shortens these notes later, so they must fit from the start.
		cut := file.Cut(fairShare(sizes, l.instructionsRoom()))
		l.emit(Event{Kind: Noted, Text: instructionsNote + cut.String()})
		if cut == file {
			l.notice("Loaded the instructions in "+file.Name+".", false)
		} else {
			l.notice("Loaded only the start of the instructions in "+file.Name+": the model's context is too small for more.", true)
		}
	}
}

// instructionsRoom is in bytes, of which a token has about three or more.
func (l *loop) instructionsRoom() int { return 3 * l.share(instructionsShare) }

// fairShare returns the size to which the largest must be cut for all to fit in room.
// With sizes 10, 80 and 90 and a room of 100 it is 45.
func fairShare(sizes []int, room int) int {
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		if share := room / (len(sizes) - i); size > share {
			return share
		}
		room -= size
	}
	return slices.Max(sizes)
}

// hasInstructions reports whether the history holds the instruction file of this name.
func (t *thread) hasInstructions(name string) bool {
	start := notePrefix + instructionsNote + knowledge.Tag(name)
	return slices.ContainsFunc(t.entries, func(e entry) bool {
		return e.topic == folderInstructions && strings.HasPrefix(e.message.Text, start)
	})
}

// carriedOver returns the skills and instructions among old that outlast its summary: the newest that fit in room bytes.
// Of a skill that does not fit, the start stays, which says where its file is.
func carriedOver(old []entry, room int) (kept []entry) {
	if room == 0 {
		return nil
	}
	seen := map[string]bool{}
	for _, e := range slices.Backward(old) {
		text := e.message.Text
		switch {
		case e.topic == loadedSkill && e.message.Role == llm.ToolResult:
			text = notePrefix + carriedSkillNote + text
		case e.topic == loadedSkill, e.topic == folderInstructions && len(text) <= room:
		default:
			continue
		}
		if seen[text] { // a skill that was loaded twice
			continue
		}
		seen[text] = true
		if size := max(room, skillHeadSize); len(text) > size+len(skillCutNotice) {
			text = safetext.Head(text, size) + skillCutNotice
		}
		room -= len(text)
		kept = append(kept, entry{message: llm.Message{Role: llm.User, Text: text}, topic: e.topic})
	}
	slices.Reverse(kept)
	return kept
}

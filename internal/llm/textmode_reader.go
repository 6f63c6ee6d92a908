package llm

import "strings"

const (
	// maxHeld is how much of a line's start is held back to see whether it is a label or a tag.
	maxHeld = 64
	// maxInvented is how much a model may write after an observation of its own making before rein hangs up.
	maxInvented = 4 << 10
)

// stepReader reads a text step as it streams. It shows the thought and the answer, and turns the actions into calls.
//
//	Thought: I need the file.         is shown as a thought
//	Action: read_file                 becomes a call, with the next line
//	Action Input: {"path": "a.go"}
//	Observation: package a            is the model's invention, and is dropped with all after it
//
// Each line is a label, which opens a section, or more of the section before. Blank lines and an opening code fence
// wait for the next line: before text they are text, and before a label they are dropped.
type stepReader struct {
	draft     *draft
	written   strings.Builder // all that has arrived
	lineStart int             // of its last line
	lineKnown bool            // it is already clear whether that line is a label
	taken     int             // where the text starts that has been neither shown nor dropped

	section   section
	preamble  int  // how much was shown before the first label
	atLabel   bool // nothing has followed the label yet
	fenceHeld bool // a code fence waits for the next line
	inFence   bool // the whole step is in a code fence
	verbatim  bool // inside a code block or a patch, where labels mean nothing

	thought    strings.Builder
	hasThought bool
	actions    []*textAction
	answer     answerReader // of the first action, if that is finish
	answered   bool         // some of it has been shown
}

func (s *stepReader) write(piece string) {
	for part := range strings.Lines(piece) {
		s.written.WriteString(part)
		complete := strings.HasSuffix(part, "\n")
		s.readLine(complete)
		if !complete {
			continue
		}
		if line := strings.TrimSpace(s.written.String()[s.lineStart:]); strings.HasSuffix(line, patchBegin) || line == patchEnd {
			s.verbatim = line != patchEnd
		}
		s.lineStart, s.lineKnown = s.written.Len(), false
	}
}

// readLine acts on the last line as soon as it is clear what that is.
func (s *stepReader) readLine(complete bool) {
	if s.lineKnown {
		s.take()
		return
	}
	head := s.written.String()[s.lineStart:min(s.written.Len(), s.lineStart+maxHeld)]
	next, rest, undecided := cutLabel(head)
	trimmed := strings.TrimSpace(head)
	fence := strings.HasPrefix(trimmed, "```") && strings.Count(trimmed, "```") == 1
	if !complete && len(head) < maxHeld && (undecided || fence || strings.Trim(trimmed, "`") == "") {
		return
	}
	s.lineKnown = true
	switch {
	case next != plainSection && s.accepts(next):
		s.enter(next, s.lineStart+len(head)-len(rest))
		s.take()
	case len(s.actions) > 0 || trimmed != "" && !fence: // more of the section
		s.take()
	case fence && (s.verbatim || s.fenceHeld): // it closes a code block
		s.take()
		s.verbatim = false
	default: // a blank line or an opening fence, which waits for the next line
		s.fenceHeld = s.fenceHeld || fence
		if s.written.Len()-s.lineStart >= maxHeld {
			s.take() // too long to be a fence around the step
		}
	}
}

// accepts reports whether a label counts here. Elsewhere it is just a word with a colon.
func (s *stepReader) accepts(next section) bool {
	switch {
	case s.verbatim, s.answer.inText, s.section == answerSection, s.section == inventedSection, s.section == markupSection:
		return false
	case next == markupSection:
		return len(s.actions) == 0 && !s.fenceHeld
	case next == inventedSection:
		return s.hasThought || s.isStep()
	case next == shortAnswerLabel:
		return s.section == thoughtSection
	case next == answerSection:
		return len(s.actions) == 0 || s.declinesToAct() || s.isStep()
	}
	return true
}

// enter opens a section whose text begins at start.
func (s *stepReader) enter(next section, start int) {
	if s.section == plainSection {
		s.preamble = s.taken
	}
	s.taken, s.atLabel = start, true
	s.inFence, s.fenceHeld = s.inFence || s.fenceHeld, false
	switch next {
	case thoughtSection:
		s.hasThought = true
		if s.draft.thought.Len() > 0 {
			s.draft.showThought("\n")
		}
	case actionSection, inputSection:
		if next == actionSection || s.section != actionSection {
			s.actions = append(s.actions, &textAction{})
			s.draft.parts++
		}
		s.actions[len(s.actions)-1].hasInput = next == inputSection
	case answerSection, shortAnswerLabel:
		if len(s.actions) > 0 && !s.declinesToAct() {
			next = inventedSection // an answer that rests on results it has not seen
			break
		}
		next, s.actions = answerSection, nil
		if s.draft.text.Len() > 0 {
			s.draft.showText("\n")
		}
	}
	s.section = next
}

// take gives all that has arrived to the current section.
func (s *stepReader) take() {
	text := s.written.String()[s.taken:]
	switch s.section {
	case actionSection:
		s.actions[len(s.actions)-1].body = text
	case inputSection:
		action := s.actions[len(s.actions)-1]
		action.input = text
		if name := toolName(action.body); name == finishAction && len(s.actions) == 1 {
			s.showAnswer(s.answer.read(text))
		} else if name != "" && name != finishAction {
			s.draft.emit(Delta{Kind: CallDelta, Text: name, Size: len(text)})
		}
	case plainSection, thoughtSection, answerSection:
		s.show(text)
	}
}

func (s *stepReader) show(text string) {
	s.verbatim, s.fenceHeld = s.verbatim || s.fenceHeld, false
	if s.atLabel {
		text = strings.TrimLeft(text, " \t\r\n")
		s.atLabel = text == ""
	}
	s.taken = s.written.Len()
	if line, ended := strings.CutSuffix(text, "\n"); ended { // a line's end waits too, so that none is left before a label
		text = line
		s.taken--
	}
	if s.section == thoughtSection {
		s.thought.WriteString(text)
		s.draft.showThought(text)
	} else {
		s.draft.showText(text)
	}
}

// invented is how much the model has written after an observation of its own making.
func (s *stepReader) invented() int {
	if s.section != inventedSection {
		return 0
	}
	return s.written.Len() - s.taken
}

package llm

import (
	"strings"
	"unicode/utf8"
)

const (
	// maxHeld is how much of a line's start is held back to see whether it is a label or a tag.
	maxHeld = 64
	// maxInvented is how much a model may write after an observation of its own making before rein hangs up.
	maxInvented = 4 << 10
)

// stepReader reads a text step as it streams. It shows the thought and the answer, and turns the actions into calls.
type stepReader struct {
	draft   *draft
	request Request

	section  section
	head     string          // the start of the line, while it may yet be a label or a fence
	inLine   bool            // the line is known to be neither
	gap      strings.Builder // blank lines and an opening fence: text if text follows, scaffolding if a label does
	gapFence bool            // the gap holds a fence
	inCode   bool            // inside a code block of the text, where labels mean nothing
	wrapped  bool            // the whole step is in a code fence
	fresh    bool            // nothing has followed the label yet

	thought  strings.Builder
	written  strings.Builder // the thought with its labels, in case it was only part of a plain answer
	actions  []*textAction
	answer   answerReader // of the first action, if that is finish
	answered bool         // some of it has been shown
	invented int
}

func (s *stepReader) write(piece string) {
	for part := range strings.Lines(piece) {
		ends := strings.HasSuffix(part, "\n")
		if !s.inLine {
			n := min(len(part), maxHeld-len(s.head))
			for n < len(part) && !utf8.RuneStart(part[n]) {
				n++
			}
			s.head, part = s.head+part[:n], part[n:]
			s.readHead(ends)
		}
		if part != "" {
			s.take(part)
		}
		s.inLine = s.inLine && !ends
	}
}

// readHead acts on the start of a line as soon as it is clear what the line is.
func (s *stepReader) readHead(complete bool) {
	head := s.head
	next, rest, maybe := cutLabel(head)
	trimmed := strings.TrimSpace(head)
	fence := strings.HasPrefix(trimmed, "```") && strings.Count(trimmed, "```") == 1
	if !complete && len(head) < maxHeld && (maybe || fence || strings.Trim(trimmed, "`") == "") {
		return
	}
	s.head, s.inLine = "", true
	acting := len(s.actions) > 0
	switch {
	case next != plainSection && s.accepts(next):
		s.enter(next, head[:len(head)-len(rest)])
		s.take(rest)
	case acting || trimmed != "" && !fence:
		s.take(head)
	case fence && (s.inCode || s.gapFence):
		s.take(head)
		s.inCode = false
	default:
		s.gap.WriteString(head)
		s.gapFence = s.gapFence || fence
	}
}

// accepts reports whether a label counts here. Elsewhere it is just a word with a colon.
func (s *stepReader) accepts(next section) bool {
	switch {
	case s.inCode || s.answer.inText() || s.section == answerSection || s.section == inventedSection:
		return false
	case next == inventedSection:
		return s.section == thoughtSection || s.section == inputSection || s.section == actionSection && s.isStep()
	case next == shortAnswerLabel:
		return s.section == thoughtSection
	}
	return true
}

func (s *stepReader) enter(next section, label string) {
	gap := s.gap.String()
	s.wrapped = s.wrapped || s.gapFence
	s.gap.Reset()
	s.gapFence, s.fresh = false, true
	if next == answerSection && len(s.actions) == 1 && strings.EqualFold(toolName(s.actions[0].body()), "none") {
		s.actions = nil
	}
	if next == shortAnswerLabel {
		next = answerSection
	}
	if len(s.actions) > 0 && next == answerSection {
		next = inventedSection // an answer that rests on results it has not seen
	}
	if next == actionSection || next == inputSection && s.section != actionSection {
		s.actions = append(s.actions, &textAction{start: len(gap) + len(label)})
		s.draft.parts++
	}
	switch next {
	case actionSection, inputSection:
		action := s.actions[len(s.actions)-1]
		action.hasInput = next == inputSection
		if action.hasInput && s.section == actionSection {
			action.name = toolName(action.body())
		}
		action.text.WriteString(gap + label)
		action.input = action.text.Len()
	case thoughtSection:
		s.written.WriteString(gap + label)
		if s.draft.thought.Len() > 0 {
			s.draft.showThought("\n")
		}
	case answerSection:
		if s.draft.text.Len() > 0 {
			s.draft.showText("\n")
		}
	}
	s.section = next
}

// take gives text to the current section.
func (s *stepReader) take(text string) {
	switch s.section {
	case actionSection, inputSection:
		action := s.actions[len(s.actions)-1]
		action.text.WriteString(text)
		if action.name == finishAction && len(s.actions) == 1 {
			s.showAnswer(s.answer.read(action.inputText()))
		} else if action.name != "" && action.name != finishAction {
			s.draft.emit(Delta{Kind: CallDelta, Text: action.name, Size: action.text.Len()})
		}
		return
	case inventedSection:
		s.invented += len(text)
		return
	}
	text = s.gap.String() + text
	s.inCode, s.gapFence = s.inCode || s.gapFence, false
	s.gap.Reset()
	written := text
	if s.fresh {
		text = strings.TrimLeft(text, " \t\r\n")
		s.fresh = text == ""
	}
	// A line's end waits in the gap, so that none is left over before a label.
	if line, ended := strings.CutSuffix(text, "\n"); ended {
		text, written = line, strings.TrimSuffix(written, "\n")
		s.gap.WriteByte('\n')
	}
	if s.section == thoughtSection {
		s.thought.WriteString(text)
		s.written.WriteString(written)
		s.draft.showThought(text)
	} else {
		s.draft.showText(text)
	}
}

// isStep tells an attempt at a step from an answer that happens to have a line starting with "Action:".
func (s *stepReader) isStep() bool {
	name, _ := s.actions[0].parse()
	_, known := s.tool(name)
	return s.thought.Len() > 0 || s.actions[len(s.actions)-1].hasInput || name == finishAction || known
}

// tool spells a name as the tool does, if there is one of that name in any letter case.
func (s *stepReader) tool(name string) (spelt string, known bool) {
	spelt = name
	for _, tool := range s.request.Tools {
		if tool.Name == name || !known && strings.EqualFold(tool.Name, name) {
			spelt, known = tool.Name, true
		}
	}
	return spelt, known
}

// finish turns the actions into calls, or shows them as text if they were no step after all.
func (s *stepReader) finish() {
	if s.head != "" {
		s.readHead(true)
	}
	switch {
	case len(s.actions) == 0:
		s.finishWithoutAction()
	case s.isStep():
		for _, action := range s.actions {
			s.call(action)
		}
		if len(s.draft.calls) == 0 && !s.answered { // a finish with no answer in it
			s.correct()
		}
	default:
		for _, action := range s.actions {
			s.draft.showText(action.text.String())
		}
	}
}

func (s *stepReader) finishWithoutAction() {
	d := s.draft
	switch {
	case s.section == thoughtSection && !isBlank(d.text.String()):
		d.showText(s.written.String()) // a plain answer went on
	case s.section != thoughtSection && s.section != inventedSection && !s.wrapped && !s.fresh:
		d.showText(s.gap.String())
	}
	if s.section == plainSection || d.cut || !isBlank(d.text.String()) {
		return
	}
	// There is only a thought. If a correction has not helped, that is how this model answers.
	history := s.request.Messages
	corrected := len(history) > 0 && strings.Contains(history[len(history)-1].Text, stepCorrection)
	if corrected && s.thought.Len() > 0 {
		d.showText(s.thought.String())
	} else {
		s.correct()
	}
}

// correct tells the model how to write a step, unless the output limit kept it from doing so.
func (s *stepReader) correct() {
	if !s.draft.cut {
		s.draft.openCall("", malformedStep).fault = stepCorrection
	}
}

func (s *stepReader) call(action *textAction) {
	name, args := action.parse()
	if name == finishAction {
		answer := answerIn(args)
		if s.answer.opened && action == s.actions[0] {
			answer = s.answer.rest(action.inputText())
		}
		if len(s.draft.calls) == 0 { // otherwise it rests on results that it has not seen
			s.showAnswer(answer)
		}
		return
	}
	name, _ = s.tool(name)
	call := s.draft.openCall("", name)
	call.args.WriteString(args)
	if name == "" || args == "" {
		call.fault = stepCorrection
	}
}

// showAnswer shows a piece of the answer in the action finish, set off from any words before the step.
func (s *stepReader) showAnswer(piece string) {
	if piece != "" && !s.answered && s.draft.text.Len() > 0 {
		s.draft.showText("\n\n")
	}
	s.answered = s.answered || piece != ""
	s.draft.showText(piece)
}

// native keeps the written thought apart from any other reasoning, so that the step can be written out again.
func (s *stepReader) native() []byte {
	if s.thought.Len() == 0 || len(s.draft.calls) == 0 {
		return nil
	}
	return encoded(s.thought.String())
}

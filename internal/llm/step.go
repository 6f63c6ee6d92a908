package llm

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// maxHeld is how much of a line's start is held back to see whether it is a label or a tag.
	maxHeld = 64
	// maxInvented is how much a model may write after an observation of its own making before rein hangs up.
	maxInvented = 4 << 10
)

// section is the part of a text step that is being read.
type section int

const (
	plainSection section = iota // before any label
	thoughtSection
	actionSection
	inputSection
	answerSection
	inventedSection
	shortAnswerLabel // "Answer:", which opens the answer only after a thought
)

var labels = []struct {
	name    string
	section section
}{
	{"thought", thoughtSection}, {"action input", inputSection}, {"action_input", inputSection}, {"action", actionSection},
	{"final answer", answerSection}, {"answer", shortAnswerLabel}, {"observation", inventedSection},
}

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
	actions  []*textAction
	invented int
}

type textAction struct {
	text         strings.Builder // as written, labels included
	start, input int             // where the text starts after the first label, and after the last
	name         string
	hasInput     bool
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
	case s.inCode || s.section == answerSection || s.section == inventedSection:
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
		if action.hasInput = next == inputSection; s.section == actionSection && action.hasInput {
			action.name = toolName(action.body())
		}
		action.text.WriteString(gap + label)
		action.input = action.text.Len()
	case thoughtSection:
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
		if action.name != "" && action.name != "finish" {
			s.draft.emit(Delta{Kind: CallDelta, Text: action.name, Size: action.text.Len()})
		}
		return
	case inventedSection:
		s.invented += len(text)
		return
	}
	text, s.inCode, s.gapFence = s.gap.String()+text, s.inCode || s.gapFence, false
	s.gap.Reset()
	if s.fresh {
		text = strings.TrimLeft(text, " \t\r\n")
		s.fresh = text == ""
	}
	// A line's end waits in the gap, so that none is left over before a label.
	if line, ended := strings.CutSuffix(text, "\n"); ended {
		text = line
		s.gap.WriteByte('\n')
	}
	if s.section == thoughtSection {
		s.thought.WriteString(text)
		s.draft.showThought(text)
	} else {
		s.draft.showText(text)
	}
}

// cutLabel reads a label such as "Action:", "**Action**:" or "Action：". With maybe, more text could change the result.
func cutLabel(head string) (found section, rest string, maybe bool) {
	word := strings.TrimLeft(head, " \t#*_")
	bold := strings.ContainsAny(head[:len(head)-len(word)], "*_")
	for _, label := range labels {
		n := min(len(word), len(label.name))
		if !strings.EqualFold(word[:n], label.name[:n]) {
			continue
		}
		after := strings.TrimLeft(word[n:], "*_ ")
		if after == "" {
			return plainSection, "", true
		}
		rest, ok := strings.CutPrefix(after, ":")
		if !ok {
			rest, ok = strings.CutPrefix(after, "：")
		}
		if ok && bold && len(after) == len(word[n:]) {
			rest = strings.TrimLeft(rest, "*_")
			return label.section, rest, rest == ""
		} else if ok {
			return label.section, rest, false
		}
	}
	return plainSection, "", false
}

func (a *textAction) body() string { return a.text.String()[a.start:] }

// toolName is the first word of an action, without any marks around it.
func toolName(body string) string {
	body = strings.TrimLeft(body, " \t\r\n*`\"'[")
	if end := strings.IndexFunc(body, isOdd); end >= 0 {
		return body[:end]
	}
	return body
}

// isStep tells an attempt at a step from an answer that happens to have a line starting with "Action:".
func (s *stepReader) isStep() bool {
	name := toolName(s.actions[0].body())
	return s.thought.Len() > 0 || s.actions[len(s.actions)-1].hasInput || name == "finish" ||
		slices.ContainsFunc(s.request.Tools, func(tool Tool) bool { return tool.Name == name })
}

func (s *stepReader) finish() {
	if s.head != "" {
		s.readHead(true)
	}
	d := s.draft
	if len(s.actions) == 0 && !s.wrapped && s.section != thoughtSection && s.section != inventedSection && !s.fresh {
		d.showText(s.gap.String())
	}
	if len(s.actions) == 0 && s.section == thoughtSection && !isBlank(d.text.String()) {
		d.showText("\nThought: " + s.thought.String()) // a plain answer went on
	}
	if len(s.actions) > 0 && !s.isStep() {
		for _, action := range s.actions {
			d.showText(action.text.String())
		}
		return
	}
	for _, action := range s.actions {
		s.call(action)
	}
	if len(d.calls) > 0 || d.cut || !isBlank(d.text.String()) || s.section == plainSection {
		return
	}
	// Only a thought. If a correction has not helped, that is how this model answers.
	if history := s.request.Messages; len(history) > 0 && strings.Contains(history[len(history)-1].Text, stepCorrection) && s.thought.Len() > 0 {
		d.showText(s.thought.String())
	} else {
		d.openCall("", malformedStep).fault = stepCorrection
	}
}

func (s *stepReader) call(action *textAction) {
	name, args := toolName(action.body()), action.args()
	if action.hasInput {
		name = action.name
	}
	if name == "finish" && s.answer(args) {
		return
	}
	if name == "finish" {
		name = ""
	}
	call := s.draft.openCall("", name)
	call.args.WriteString(args)
	if name == "" || args == "" {
		call.fault = stepCorrection
	}
}

// args is the action's JSON object, or else whatever stands in its place.
func (a *textAction) args() string {
	body := a.body()
	if brace := strings.IndexByte(body, '{'); brace >= 0 {
		// What follows the object is a closing fence or chatter.
		var object json.RawMessage
		if json.NewDecoder(strings.NewReader(body[brace:])).Decode(&object) != nil {
			return body[brace:]
		}
		return string(object)
	}
	if !a.hasInput {
		return ""
	}
	if input := strings.TrimSpace(a.text.String()[a.input:]); input != "" && !strings.EqualFold(input, "none") {
		return input
	}
	return "{}"
}

// answer shows the input of the action finish, and reports whether it held an answer.
func (s *stepReader) answer(args string) bool {
	input := struct{ Answer looseString }{}
	if !strings.HasPrefix(args, "{") {
		input.Answer = looseString(args)
	} else if unmarshal([]byte(args), &input) != nil {
		return false
	}
	if d := s.draft; len(d.calls) == 0 { // otherwise it rests on results that it has not seen
		if d.text.Len() > 0 {
			d.showText("\n\n")
		}
		d.showText(string(input.Answer))
	}
	return !isBlank(string(input.Answer))
}

// native keeps the written thought apart from any other reasoning, so that the step can be written out again.
func (s *stepReader) native() []byte {
	if s.thought.Len() == 0 || len(s.draft.calls) == 0 {
		return nil
	}
	return encoded(s.thought.String())
}

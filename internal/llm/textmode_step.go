package llm

import (
	"cmp"
	"strings"
)

// This file decides what the sections that a [stepReader] has read amount to: calls, an answer, or a step to correct.

// declinesToAct reports whether the step is "Action: None".
func (s *stepReader) declinesToAct() bool {
	return len(s.actions) == 1 && strings.EqualFold(toolName(s.actions[0].body), "none")
}

// isStep tells an attempt at a step from an answer that happens to have a line starting with "Action:".
func (s *stepReader) isStep() bool {
	if len(s.actions) == 0 {
		return false
	}
	body := s.actions[0].body
	name := toolName(body)
	named := name == finishAction || name == PatchTool || toolNamed(s.draft.request.Tools, name).Name != ""
	return named || s.hasThought || s.actions[len(s.actions)-1].hasInput || startsWithObject(body)
}

// finish decides what the whole text was: a step, a final answer, a call in other markup, or a plain answer.
// If it gave neither a call nor an answer, the model gets a correction.
func (s *stepReader) finish() {
	if !s.lineKnown && s.lineStart < s.written.Len() {
		s.readLine(true)
	}
	d, written := s.draft, s.written.String()
	switch {
	case s.isStep():
		s.callActions()
	case s.section == answerSection:
		if !s.inFence && !s.atLabel {
			d.showText(written[s.taken:])
		}
		if findCalls(d.text.String(), d.request.Tools) != nil {
			s.askForCorrection()
		}
	case s.callMarkup(written[:len(written)-s.invented()]):
	case s.section == plainSection:
		d.showText(written[s.taken:])
		return
	case !s.hasThought || !isBlank(d.text.String()):
		d.showText(written[s.preamble:]) // the labels were words of a plain answer
	case s.wasCorrected() && !d.cut:
		d.showText(s.thought.String()) // only a thought, once more: that is how this model answers
	}
	if len(d.calls) == 0 && !s.answered && (s.isStep() || isBlank(d.text.String())) {
		s.askForCorrection()
	}
}

func (s *stepReader) callActions() {
	for i, action := range s.actions {
		if i == 0 && s.answer.at > 0 {
			s.showAnswer(s.answer.rest(action.input))
		} else {
			s.call(action.parse())
		}
	}
}

// callMarkup takes the calls of a model that keeps to the markup of its training, and reports whether there were any.
func (s *stepReader) callMarkup(written string) bool {
	calls := findCalls(written, s.draft.request.Tools)
	if calls == nil {
		return false
	}
	said := s.draft.text.String()
	s.draft.setText(strings.TrimSpace(said[:min(len(said), calls[0].start)]))
	for _, call := range calls {
		s.call(call.name, call.args)
	}
	return true
}

func (s *stepReader) call(name, args string) {
	if name == finishAction {
		if len(s.draft.calls) == 0 { // otherwise it rests on results that it has not seen
			s.showAnswer(answerIn(args))
		}
		return
	}
	call := s.draft.openCall("", cmp.Or(toolNamed(s.draft.request.Tools, name).Name, name))
	call.args.WriteString(args)
	if name == "" || args == "" {
		call.fault = stepCorrection
	}
}

// askForCorrection tells the model how to write a step, unless the output limit kept it from doing so.
func (s *stepReader) askForCorrection() {
	if !s.draft.cut {
		s.draft.openCall("", malformedStep).fault = stepCorrection
	}
}

func (s *stepReader) wasCorrected() bool {
	history := s.draft.request.Messages
	return len(history) > 0 && strings.Contains(history[len(history)-1].Text, stepCorrection)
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

package llm

import "strings"

// section is the part of a text step that is being read.
type section int

const (
	plainSection section = iota // before any label
	thoughtSection
	actionSection
	inputSection
	answerSection
	inventedSection  // from an observation that the model made up
	markupSection    // from what looks like a call in the model's own markup
	shortAnswerLabel // "Answer:", which opens the answer only after a thought
)

var labels = []struct {
	name    string
	section section
}{
	{"thought", thoughtSection}, {"action input", inputSection}, {"action_input", inputSection}, {"action", actionSection},
	{"final answer", answerSection}, {"answer", shortAnswerLabel}, {"observation", inventedSection},
	{"思考", thoughtSection}, {"行动输入", inputSection}, {"动作输入", inputSection}, {"行动", actionSection}, {"动作", actionSection},
	{"最终答案", answerSection}, {"最终回答", answerSection}, {"答案", shortAnswerLabel}, {"回答", shortAnswerLabel},
	{"观察", inventedSection}, {"观察结果", inventedSection},
}

// markupStarts keep the commonest written calls off the screen while they stream. [findCalls] decides whether they are calls.
var markupStarts = []string{"<tool_call", "<function", "<invoke", "<|", "<｜", "[TOOL_CALLS]", patchBegin}

// cutLabel reads a label such as "Action:", "**Action**:", "2. Action:", "Action 1:" or "行动：".
// undecided is true for the start of a line that more text could still make a label, such as "Act".
func cutLabel(head string) (found section, rest string, undecided bool) {
	for _, start := range markupStarts {
		if strings.HasPrefix(head, start) {
			return markupSection, head, false
		} else if strings.HasPrefix(start, head) {
			return plainSection, "", true
		}
	}
	word := strings.TrimLeft(head, " \t#*_-.0123456789")
	bold := strings.ContainsAny(head[:len(head)-len(word)], "*_")
	for _, label := range labels {
		n := min(len(word), len(label.name))
		if !strings.EqualFold(word[:n], label.name[:n]) {
			continue
		}
		after := strings.TrimLeft(word[n:], "*_ 0123456789")
		if after == "" {
			return plainSection, "", true
		}
		rest, ok := strings.CutPrefix(after, ":")
		if !ok {
			rest, ok = strings.CutPrefix(after, "：")
		}
		if !ok {
			continue
		}
		if closed := strings.ContainsAny(word[n:len(word)-len(after)], "*_"); bold && !closed { // as in "**Action:**"
			rest = strings.TrimLeft(rest, "*_")
			return label.section, rest, rest == ""
		}
		return label.section, rest, false
	}
	return plainSection, "", false
}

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
	inventedSection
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

// callTag opens a call as Qwen and Hermes models write it, whatever they are asked for.
const callTag = "<tool_call>"

// cutLabel reads a label such as "Action:", "**Action**:", "2. Action:", "Action 1:" or "行动：".
// With maybe, more text could change the result.
func cutLabel(head string) (found section, rest string, maybe bool) {
	word := strings.TrimLeft(head, " \t#*_-.0123456789")
	if rest, ok := strings.CutPrefix(word, callTag); ok {
		return actionSection, rest, false
	}
	if strings.HasPrefix(callTag, word) {
		return plainSection, "", true
	}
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

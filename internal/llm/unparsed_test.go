package llm_test

import (
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func TestACallLeftInTheAnswerStaysTextAndGetsANotice(t *testing.T) {
	const tagged = "<tool_call>\n" + `{"name": "read_file", "arguments": {"path": "a"}}` + "\n</tool_call>"
	for written, noticed := range map[string]bool{
		"我来看看：" + tagged + "\n":                                                true,
		"<function=read_file>\n<parameter=path>\na\n</parameter>\n</function>": true,
		tagged + "\nThat is how a call looks.":                                 false,
		"```\n" + tagged + "\n```":                                             false,
		strings.Replace(tagged, "read_file", "get_weather", 1):                 false,
	} {
		_, client := chat.start(t, llmtest.Say(written))
		got := ask(t, client)
		testkit.Equal(t, calls(got.Message), nil)
		testkit.Equal(t, got.text, written)
		testkit.Equal(t, strings.Contains(strings.Join(got.notices, ""), "read_file as plain text"), noticed)
	}
}

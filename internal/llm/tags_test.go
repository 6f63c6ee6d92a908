package llm_test

import (
	"strings"
	"testing"

	"rein/internal/llm"
	"rein/internal/llm/llmtest"
	"rein/internal/testkit"
)

const (
	taggedA     = `<tool_call>{"name":"read_file","arguments":{"path":"a"}}</tool_call>`
	taggedLines = "<tool_call>\n{\"name\": \"read_file\", \"arguments\": {\"path\":\"a\"}}\n</tool_call>"
	functionA   = "<function=read_file>\n<parameter=path>\na\n</parameter>\n</function>"
)

var writtenCalls = []struct{ name, written, text, calls string }{
	{"one line", taggedA, "", readA},
	{"words first", "我先看看。\n\n" + taggedLines + "\n", "我先看看。\n\n", readA},
	{"after a sentence", "Let me look. " + taggedA, "Let me look. ", readA},
	{"two", taggedLines + "\n<tool_call>{\"name\":\"list_dir\"}</tool_call>", "", readA + "|list_dir {}"},
	{"no closing tag", strings.TrimSuffix(taggedA, "</tool_call>"), "", readA},
	{"arguments as a string", `<tool_call>{"name":"read_file","arguments":"{\"path\":\"a\"}"}</tool_call>`, "", readA},
	{"a tag in the arguments", strings.Replace(taggedA, `"a"`, `"</tool_call>"`, 1), "", `read_file {"path":"</tool_call>"}`},
	{"after reasoning", "<think>\n" + taggedA + "\nYes.</think>\n" + taggedA, "", readA},
	{"after a code block", "```\n" + taggedA + "\n```\n" + taggedA, "```\n" + taggedA + "\n```\n", readA},
	{"after an example", taggedA + "\nis the form.\n" + taggedLines, taggedA + "\nis the form.\n", readA},
	{"an invented result", taggedA + "\n<tool_response>42</tool_response>\nIt is 42.", "", readA},
	{"an unknown tool alone", `<tool_call>{"name":"cat"}</tool_call>`, "", "cat {}"},
	{"function tags", "<tool_call>\n" + functionA + "\n</tool_call>", "", readA},
	{"function tags alone", "Look.\n" + functionA + "\n</tool_call>", "Look.\n", readA},
	{"a string that looks like a number", strings.Replace(functionA, "\na\n", "\n 12\n\n", 1), "", `read_file {"path":" 12\n"}`},
	{"other types", "<function=list_dir><parameter=n>12</parameter><parameter=all>True</parameter></function>", "", `list_dir {"all":true,"n":12}`},

	{"broken JSON", `<tool_call>{"name":"read_file","arguments":{path: a}}</tool_call>`, "", "read_file {}!"},
	{"broken JSON and no closing tag", `<tool_call>{"name":"read_file","arguments":{path: a}}`, "", "read_file {}!"},
	{"JSON with no end", "Look.\n" + `<tool_call>{"name":"read_file","arguments":{"pa`, "Look.\n", "read_file {}!"},
	{"no name", `<tool_call>{"path":"a"}</tool_call>`, "", "malformed_step {}!"},
	{"a parameter with no end", "<function=read_file>\n<parameter=path> a", "", "read_file {}!"},
}

// writtenText must stay text. With doubt, it may have been meant as a call, and the user is told that nothing ran.
var writtenText = []struct {
	name, written string
	doubt         bool
}{
	{"the bare tag", "<tool_call> opens a call, and\n<function=read_file> names it.", false},
	{"in backticks", "Write `Look. " + taggedA, false},
	{"in a code block", "```xml\n" + taggedLines + "\n```", false},
	{"in an open code block", "````\n```\n" + taggedLines, false},
	{"between tildes", "~~~\n" + taggedLines, false},
	{"indented", "Like this:\n\n    " + taggedA, false},
	{"in a quotation", "> Look. " + taggedA, false},
	{"a placeholder", "The form is:\n<tool_call>{…}</tool_call>", false},
	{"another program's tool", "For example:\n" + `<tool_call>{"name":"get_weather","arguments":{}}</tool_call>`, false},
	{"half a tag", "a < b\n<tool_ca", false},
	{"in a sentence", "Qwen writes: " + taggedA, true},
	{"in a list", "1. " + taggedA, true},
	{"explained afterwards", taggedLines + "\nThat is how a call looks.", true},
}

func TestACallWrittenAsTextIsACall(t *testing.T) {
	for _, test := range writtenCalls {
		t.Run(test.name, func(t *testing.T) {
			for _, m := range nativeModes {
				for _, piece := range []int{0, 1} {
					server, client := m.start(t, llmtest.Reply{Thought: "Hmm.", Text: test.written, Piece: piece}, llmtest.Say("ok"))
					got := ask(t, client)
					testkit.Equal(t, strings.Join(calls(got.Message), "|"), test.calls)
					testkit.Equal(t, []string{got.Message.Text, got.text}, []string{test.text, test.text})
					testkit.Equal(t, got.notices, nil)
					ask(t, client, answered(got.Message)...)
					testkit.Equal(t, len(server.Last().Results()), len(got.Message.Calls))
				}
			}
		})
	}
}

func TestTextAboutACallStaysText(t *testing.T) {
	for _, test := range writtenText {
		t.Run(test.name, func(t *testing.T) {
			for _, piece := range []int{0, 1} {
				_, client := chat.start(t, llmtest.Reply{Text: test.written, Piece: piece})
				got := ask(t, client)
				testkit.Equal(t, calls(got.Message), nil)
				testkit.Equal(t, []string{got.Message.Text, got.text}, []string{test.written, test.written})
				testkit.Equal(t, len(got.notices) == 1, test.doubt)
			}
		})
	}
}

func TestACallCopiedFromAFileOrTheUserStaysText(t *testing.T) {
	read := called("a")
	read[1].Text = "1\t" + strings.ReplaceAll(taggedLines, "\n", "\n2\t")
	for _, history := range [][]llm.Message{read, {user("Repeat this: " + taggedLines)}} {
		_, client := chat.start(t, llmtest.Say("It says:\n"+taggedLines))
		got := ask(t, client, history...)
		testkit.Equal(t, calls(got.Message), nil)
		testkit.Equal(t, got.text, "It says:\n"+taggedLines)
		testkit.Contains(t, strings.Join(got.notices, ""), "read_file", "did not run")
	}
}

func TestTagsStayTextBesideRealCallsAndWithoutTools(t *testing.T) {
	_, client := chat.start(t, llmtest.Calling(taggedA, llmtest.Tool("list_dir", nil)), llmtest.Say(taggedA))
	got := ask(t, client)
	testkit.Equal(t, append(calls(got.Message), got.text), []string{"list_dir {}", taggedA})
	testkit.Equal(t, try(t, client, llm.Request{Messages: request().Messages}).text, taggedA)
}

func TestAWrittenCallThatWasCutOffDoesNotRun(t *testing.T) {
	_, client := chat.start(t, llmtest.Reply{Text: taggedA + "\n" + taggedA[:40], Cut: true, Piece: 8})
	got := ask(t, client)
	testkit.Equal(t, calls(got.Message), []string{"read_file {}!", "read_file {}!"})
	testkit.Equal(t, got.callDeltas[0].Text, "read_file")
}

// Ollama needs content beside tool_calls, and an empty one can make qwen3-coder write its later calls as text.
func TestOllamaMayTurnToWrittenCallsAfterEmptyContent(t *testing.T) {
	server := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
		if strings.Contains(string(r.Body), `"content":"","tool_calls"`) {
			return llmtest.Say(functionA)
		}
		return llmtest.Use("list_dir", nil)
	})
	client := chat.client(t, server.URL)
	second := ask(t, client, answered(ask(t, client).Message)...)
	testkit.Equal(t, calls(second.Message), []string{readA})
}

package llm_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

const readA = `read_file {"path":"a"}`

var steps = []struct{ name, written, thought, text, calls string }{
	{"plain", "Thought: Look.\nAction: read_file\nAction Input: {\"path\":\"a\"}", "Look.", "", readA},
	{"CRLF", "Action: read_file\r\nAction Input: {\"path\":\"a\"}\r\n", "", "", readA},
	{"bold labels", "**Thought:** Look.\n\n**Action**: `read_file`\n\n**Action Input:** {\"path\":\"a\"}", "Look.", "", readA},
	{"headings and lower case", "### thought: Look.\n### action: read_file\n### action_input: {\"path\":\"a\"}", "Look.", "", readA},
	{"full-width colons", "Thought：先看看。\nAction：read_file\nAction Input：{\"path\":\"a\"}", "先看看。", "", readA},
	{"fenced input", "Action: read_file\nAction Input:\n```json\n{\"path\":\"a\"}\n```\nI will wait.", "", "", readA},
	{"fenced step", "```text\nThought: Look.\nAction: read_file\nAction Input: {\"path\":\"a\"}\n```", "Look.", "", readA},
	{"one line", "Action: read_file Action Input: {\"path\":\"a\"}", "", "", readA},
	{"like a function", "Action: read_file({\"path\":\"a\"})", "", "", readA},
	{"no arguments", "Action: list_dir\nAction Input: None", "", "", "list_dir {}"},
	{"words first", "Let me look.\n\nAction: read_file\nAction Input: {\"path\":\"a\"}", "", "Let me look.", readA},
	{"long thought", "Thought: One.\n\nTwo.\nAction: read_file\nAction Input: {\"path\":\"a\"}", "One.\n\nTwo.", "", readA},
	{"think tags", "<think>Action: no</think>\nThought: Look.\nAction: read_file\nAction Input: {\"path\":\"a\"}", "Action: no\nLook.", "", readA},
	{"two actions", "Action: read_file\nAction Input: {\"path\":\"a\"}\nAction: list_dir\nAction Input: {}", "", "", readA + "|list_dir {}"},
	{"labels in arguments", `Action: read_file` + "\n" + `Action Input: {"path":"\nObservation: }"}`, "", "", `read_file {"path":"\nObservation: }"}`},
	{"invented observation", "Action: read_file\nAction Input: {\"path\":\"a\"}\nObservation: 42\nThought: So.\nAction: list_dir\nAction Input: {}\nFinal Answer: 42", "", "", readA},
	{"answer before the result", "Action: read_file\nAction Input: {\"path\":\"a\"}\nFinal Answer: 42", "", "", readA},
	{"finish before the result", "Action: read_file\nAction Input: {\"path\":\"a\"}\nAction: finish\nAction Input: {\"answer\":\"42\"}", "", "", readA},
	{"Chinese labels", "思考：先看看。\n**行动**：read_file\n行动输入: {\"path\":\"a\"}\n观察结果：42\n最终答案：42", "先看看。", "", readA},
	{"a numbered list", "1. Thought: Look.\n2. **Action:** read_file\n3. Action Input: {\"path\":\"a\"}", "Look.", "", readA},
	{"numbered steps", "Thought 1: Look.\nAction 1: Read_File\nAction Input 1: {\"path\":\"a\"}", "Look.", "", readA},
	{"the name in the object", "Action:\n```json\n{\"action\":\"read_file\",\"action_input\":{\"path\":\"a\"}}\n```", "", "", readA},
	{"tags", "<tool_call>\n{\"name\":\"read_file\",\"arguments\":{\"path\":\"a\"}}\n</tool_call>\n<tool_call>{\"name\":\"list_dir\"}</tool_call>", "", "", readA + "|list_dir {}"},

	{"a Chinese answer", "思考：好了。\n最终答案：四十二", "好了。", "四十二", ""},
	{"Chinese prose", "建议：\n1. 行动：加索引。\n2. 观察：变快\n- 3", "", "建议：\n1. 行动：加索引。\n2. 观察：变快\n- 3", ""},
	{"thoughts in a list", "三步：\n\n1. **思考**：多想\n2. 思考：再想\n3. 写", "多想\n再想\n3. 写", "三步：\n\n1. **思考**：多想\n2. 思考：再想\n3. 写", ""},
	{"a tag in prose", "<tool_call> opens a call.", "", "<tool_call> opens a call.", ""},
	{"the answer as an action", "Action: Final Answer\nAction Input: Use {a} here.", "", "Use {a} here.", ""},
	{"finish with escapes", "Action: finish\nAction Input:\n```json\n" + `{"answer": "\"\u4e2d\ud83d\ude00\\ \d", "sure": true}` + "\n```", "", `"中😀\ \d`, ""},
	{"finish with line breaks", "Action: finish\nAction Input: {\"answer\": \"One.\n\nAction: two\"}", "", "One.\n\nAction: two", ""},
	{"finish with bare quotes", "Action: finish\nAction Input: " + `{"answer": "Set {"a": "b"}\nthere"}`, "", "Set {\"a\": \"b\"}\nthere", ""},
	{"finish with no end", "Action: finish\nAction Input: {\"answer\": \"42", "", "42", ""},
	{"finish with a number", "Action: finish\nAction Input: {\"answer\": 42}", "", "42", ""},
	{"finish", "Thought: Done.\nAction: finish\nAction Input: {\"answer\": \"It is\\n42.\"}", "Done.", "It is\n42.", ""},
	{"finish with bare text", "Action: finish\nAction Input: It is 42.", "", "It is 42.", ""},
	{"final answer", "Thought: Done.\nFinal Answer: **42**\nAction: none needed\n", "Done.", "**42**\nAction: none needed\n", ""},
	{"short label", "Thought: Done.\nAnswer: 42", "Done.", "42", ""},
	{"no action", "Thought: Done.\nAction: None\nFinal Answer: 42", "Done.", "42", ""},
	{"fenced answer", "```\nThought: Done.\nFinal Answer: 42\n```", "Done.", "42", ""},
	{"plain answer", "It is 42.\n\nAnswer: yes\nObservation: fast", "", "It is 42.\n\nAnswer: yes\nObservation: fast", ""},
	{"label in prose", "Slow.\nAction: add an index.\nObservation: it helps", "", "Slow.\nAction: add an index.\nObservation: it helps", ""},
	{"thought in prose", "Notes\nThought: a word", "a word", "Notes\nThought: a word", ""},
	{"long lines", strings.Repeat(" 长", 40) + "\n```" + strings.Repeat("x", 80), "", strings.Repeat(" 长", 40) + "\n```" + strings.Repeat("x", 80), ""},
	{"words, then finish", "So.\nAction: finish\nAction Input: {\"answer\":\"42\"}", "", "So.\n\n42", ""},
	{"label in code", "Use:\n```yaml\non: push\naction: read_file\n```\nThen run.", "", "Use:\n```yaml\non: push\naction: read_file\n```\nThen run.", ""},
	{"code first", "```yaml\naction: deploy\n```\n", "", "```yaml\naction: deploy\n```\n", ""},

	{"only a thought", "Thought: I should look.", "I should look.", "", "malformed_step {}!"},
	{"only an invention", "Thought: Look.\nObservation: 42\nFinal Answer: 42", "Look.", "", "malformed_step {}!"},
	{"no input", "Thought: Look.\nAction: read_file", "Look.", "", "read_file {}!"},
	{"no name", "Action Input: {\"path\":\"a\"}", "", "", "malformed_step {}!"},
	{"broken input", "Action: read_file\nAction Input: {path: a}", "", "", "read_file {}!"},
	{"broken finish", "So.\nAction: finish\nAction Input: {answer: 4}", "", "So.", "malformed_step {}!"},
}

func TestTextSteps(t *testing.T) {
	for _, step := range steps {
		t.Run(step.name, func(t *testing.T) {
			_, client := textMode.start(t, llmtest.Say(step.written), llmtest.Reply{Text: step.written, Piece: 1})
			for range 2 {
				got := ask(t, client)
				testkit.Equal(t, []string{got.Message.Thought, got.Message.Text, strings.Join(calls(got.Message), "|")}, []string{step.thought, step.text, step.calls})
				testkit.Equal(t, []string{got.thought, got.text}, []string{step.thought, step.text})
			}
		})
	}
}

func TestTheAnswerInFinishStreams(t *testing.T) {
	var shown []string
	pieces := []string{"Action: finish\nAction Input: {\"ans", `wer": "It is `, `4`, `2.\`, `nDone."}`}
	_, err := llm.ReadText(request(), true, pieces, func(d llm.Delta) { shown = append(shown, d.Text) })
	testkit.Must(t, err)
	testkit.Equal(t, shown, []string{"It is ", "4", "2.", "\nDone."})
}

func TestAMalformedStepIsCorrectedOnce(t *testing.T) {
	server, client := textMode.start(t, llmtest.Say("Thought: It is 42."), llmtest.Say("Thought: It is 42."))
	step := ask(t, client).Message
	end := ask(t, client, step, llm.Message{Role: llm.ToolResult, CallID: step.Calls[0].ID, Text: step.Calls[0].Fault, Failed: true})
	testkit.Contains(t, server.Last().LastResult(), "could not be read", "Action Input:")
	testkit.Lacks(t, server.Last().Body, "malformed_step")
	testkit.Equal(t, end.Message.Text, "It is 42.")
}

func TestTextModeHangsUpOnALongInvention(t *testing.T) {
	written := "Action: read_file\nAction Input: {\"path\":\"a\"}\nObservation: " + strings.Repeat("made up ", 1000)
	_, client := textMode.start(t, llmtest.Reply{Text: written, Piece: 8, Hold: make(chan struct{}), HoldAfter: 900})
	testkit.Equal(t, calls(ask(t, client).Message), []string{readA})
}

func TestTextModeWithoutToolsIsPlain(t *testing.T) {
	server, client := textMode.start(t, llmtest.Say("Action: read_file\nAction Input: {}"))
	got := try(t, client, llm.Request{System: "Summarise.", Messages: request(called("a")...).Messages})
	testkit.Equal(t, got.Message.Text, "Action: read_file\nAction Input: {}")
	testkit.Equal(t, server.Last().System, "Summarise.")
}

func checkReply(t *testing.T, m llm.Message) {
	t.Helper()
	ids := map[string]bool{"": true}
	for _, call := range m.Calls {
		if ids[call.ID] || call.Name == "" || !strings.HasPrefix(call.Args, "{") || !json.Valid([]byte(call.Args)) || !utf8.ValidString(call.Args) {
			t.Fatalf("bad call %+v", call)
		}
		ids[call.ID] = true
	}
}

// FuzzText checks that a text reads the same however it is cut into pieces.
func FuzzText(f *testing.F) {
	for _, step := range steps {
		f.Add(step.written, true)
	}
	for _, test := range writtenCalls {
		f.Add(test.written, true)
	}
	f.Add(" <think>a</th</think>\nb", false)
	f.Fuzz(func(t *testing.T, written string, textCalls bool) {
		written = strings.ToValidUTF8(written, "?")
		read := func(pieces ...string) []string {
			reply, err := llm.ReadText(request(), textCalls, pieces, func(d llm.Delta) { testkit.Equal(t, utf8.ValidString(d.Text), true) })
			if err != nil {
				return []string{err.Error()}
			}
			checkReply(t, reply.Message)
			if !textCalls && len(reply.Message.Calls) == 0 && !strings.Contains(written, "think>") {
				testkit.Equal(t, reply.Message.Text, written)
			}
			return append(calls(reply.Message), reply.Message.Thought, reply.Message.Text)
		}
		testkit.Equal(t, read(strings.Split(written, "")...), read(written))
	})
}

// FuzzStream checks that any body gives an error, or a message that can be stored and sent back,
// and that it reads the same when it is cut at any byte, or has a byte order mark and CRLF.
func FuzzStream(f *testing.F) {
	for i, m := range modes[:4] {
		whole := readTwo
		whole.Whole = true
		f.Add(record(f, m, readTwo), uint8(i), uint(90))
		f.Add(record(f, m, whole), uint8(i), uint(1))
	}
	f.Add(openRouterStream.Raw, uint8(0), uint(7))
	f.Add(interleavedThinking.Raw, uint8(2), uint(400))
	f.Add(`[{"error":{"code":429,"details":[{"retryDelay":"1s"}]}}]`, uint8(0), uint(7))
	f.Fuzz(func(t *testing.T, body string, pick uint8, cut uint) {
		read := func(pieces ...string) []string {
			client := modes[int(pick)%len(modes)].client(t, "http://127.0.0.1")
			client.AnswerWith(pieces...)
			reply, err := client.AskOnce(t.Context(), request())
			if err != nil {
				testkit.Equal(t, utf8.ValidString(err.Error()), true)
				return []string{err.Error()}
			}
			checkReply(t, reply.Message)
			_, err = json.Marshal(reply.Message)
			testkit.Must(t, err)
			_, err = client.AskOnce(t.Context(), request(answered(reply.Message)...))
			testkit.Must(t, err)
			return append(calls(reply.Message), reply.Message.Thought, reply.Message.Text, fmt.Sprint(reply.Usage))
		}
		whole := read(body)
		cut %= uint(len(body) + 1)
		testkit.Equal(t, read(body[:cut], body[cut:]), whole)
		if !strings.HasPrefix(body, "\uFEFF") {
			testkit.Equal(t, read("\uFEFF"+strings.ReplaceAll(body, "\n", "\r\n")), whole)
		}
	})
}

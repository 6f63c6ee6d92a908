package llm_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

const (
	jsonCall  = `{"name": "read_file", "arguments": {"path":"a"}}`
	dsmlCall  = "<｜DSML｜invoke name=\"read_file\">\n<｜DSML｜parameter name=\"path\" string=\"true\">a</｜DSML｜parameter>\n</｜DSML｜invoke>"
	smallDiff = "*** Begin Patch\n*** Update File: a.yml\n@@\n-action: <old>\n Observation: {kept}\n+action: new\n*** End Patch"
	patchCall = `apply_patch {"input":"*** Begin Patch\n*** Update File: a.yml\n@@\n-action: <old>\n Observation: {kept}\n+action: new\n*** End Patch"}`
)

// writtenCalls are calls as models write them, and what text mode makes of each.
var writtenCalls = map[string]struct{ written, calls string }{
	"Hermes":          {"<tool_call>\n" + jsonCall + "\n</tool_call>", readA},
	"Qwen3-Coder":     {"<tool_call>\n<function=read_file>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>", readA},
	"Llama":           {`<function=read_file>{"path":"a"}</function>`, readA},
	"Llama's JSON":    {`<|python_tag|>{"type": "function", "name": "read_file", "parameters": {"path":"a"}}`, readA},
	"GLM":             {"<tool_call>read_file\n<arg_key>path</arg_key>\n<arg_value>a</arg_value>\n</tool_call>", readA},
	"GLM, no input":   {"<tool_call>list_dir</tool_call>", "list_dir {}"},
	"DSML":            {"<｜DSML｜function_calls>\n" + dsmlCall + "\n" + `<｜DSML｜invoke name="list_dir">` + "\n</｜DSML｜invoke>\n</｜DSML｜function_calls>", readA + "|list_dir {}"},
	"DSML, two bars":  {strings.ReplaceAll(dsmlCall, "｜", "｜｜"), readA},
	"DSML, narrow":    {"<||DSML||tool_calls>" + strings.ReplaceAll(dsmlCall, "｜", "||"), readA},
	"DeepSeek V3":     {"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read_file\n```json\n{\"path\":\"a\"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>", readA},
	"Kimi":            {`<|tool_calls_section_begin|><|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>{"path":"a"}<|tool_call_end|>`, readA},
	"Claude":          {"<function_calls>\n<invoke name=\"read_file\">\n<parameter name=\"path\">a</parameter>\n</invoke>\n</function_calls>", readA},
	"MiniMax":         {"<minimax:tool_call>\n<invoke name=\"read_file\">\n<parameter name=\"path\">a</parameter>\n</invoke>\n</minimax:tool_call>", readA},
	"Mistral":         {"[TOOL_CALLS][" + jsonCall + `, {"name": "list_dir", "arguments": {}}]`, readA + "|list_dir {}"},
	"Mistral, newer":  {`[TOOL_CALLS]read_file[ARGS]{"path":"a"}`, readA},
	"gpt-oss":         {`<|channel|>commentary to=functions.read_file <|constrain|>json<|message|>{"path":"a"}<|call|>`, readA},
	"the tool as tag": {"<read_file>\n<path>a</path>\n</read_file>", readA},
	"bare JSON":       {jsonCall, readA},
	"other keys":      {"{\n  \"args\": {\"path\":\"a\"},\n  \"tool\": \"read_file\"\n}", readA},
	"as on the wire":  {`{"tool_calls":[{"id":"1","function":{"name":"read_file","arguments":"{\"path\":\"a\"}"}}]}`, readA},
	"GPT's own":       {`{"tool_uses":[{"recipient_name":"functions.read_file","parameters":{"path":"a"}}]}`, readA},
	"not on offer":    {`{"name": "write_file", "arguments": {"path":"a"}}`, `write_file {"path":"a"}`},
	"flat JSON":       {`{"tool": "read_file", "path":"a"}`, readA},
	"a patch":         {smallDiff, patchCall},
	"no such tool":    {"<tool_call>" + strings.Replace(jsonCall, "read_file", "bash", 1), `bash {"path":"a"}`},

	"broken JSON":    {`{"name": "read_file", "arguments": {path: a}}`, "read_file {}!"},
	"broken in tags": {`<tool_call>{"tool": read_file}</tool_call>`, "malformed_step {}!"},
	"an open value":  {"<function=read_file>\n<parameter=path>\na", "read_file {}!"},
	"a stray value":  {"<function=read_file>\n<parameter=path>a</parameter>\nlimit=3\n</function>", "read_file {}!"},
	"Gemma":          {`<|tool_call>call:read_file{path:<|"|>a<|"|>}<tool_call|>`, "read_file {}!"},
}

func TestACallWrittenAsTextIsAskedForAgain(t *testing.T) {
	for name, test := range writtenCalls {
		t.Run(name, func(t *testing.T) {
			for _, written := range []string{test.written, "我来看看：" + test.written, "Use `a`:\n\n```\nx\n```\n\n" + test.written + "\nI will wait."} {
				server, client := chat.start(t, llmtest.Reply{Text: written, Piece: 3}, llmtest.Use("list_dir", nil), llmtest.Say("ok"))
				got := ask(t, client)
				testkit.Equal(t, []any{calls(got.Message), got.text, len(got.retries), got.notices}, []any{[]string{"list_dir {}"}, "", 1, []string(nil)})
				testkit.Equal(t, got.retries[0].Spent.Input > 0, true)
				testkit.Equal(t, server.Last().Messages[1].Text, written)
				testkit.Contains(t, server.Last().LastUser(), "nothing ran")

				ask(t, client, answered(got.Message)...)
				testkit.Equal(t, server.Last().Contains("nothing ran") || server.Last().TextCalls, false)
			}
		})
	}
}

func TestTextModeRunsCallsInAnyMarkup(t *testing.T) {
	for name, test := range writtenCalls {
		t.Run(name, func(t *testing.T) {
			for _, before := range []string{"", "我来看看：", "Thought: Look.\n"} {
				_, client := textMode.start(t, llmtest.Reply{Text: before + test.written, Piece: 2})
				got := ask(t, client).Message
				testkit.Equal(t, strings.Join(calls(got), "|"), test.calls)
				testkit.Equal(t, got.Text, strings.TrimPrefix(before, "Thought: Look.\n"))
			}
		})
	}
}

func TestAnExampleOfACallIsAnAnswer(t *testing.T) {
	examples := []string{
		"Qwen writes `<tool_call>" + jsonCall + "</tool_call>` and DeepSeek ``<｜DSML｜invoke name=\"x\">``.",
		"The tags <tool_call> and </tool_call> stand around a call, as *** Begin Patch does before a patch.",
		"Qwen opens with <function=f> and Claude with <invoke name=\"f\"> instead.", `read_file(path="a") gives its lines.`,
		"It sent " + jsonCall + " and then stopped.",
		"> " + jsonCall, "Like so:\n\n    " + jsonCall + "\n    " + jsonCall,
		`{"name": "get_weather", "arguments": {"city": "Paris"}}`, `{"name": "read_file"}`,
		`{"name": "read_file", "description": "Reads.", "parameters": {"type": "object"}}`,
		"read_file(path) reads a file.\n<b>list_dir</b>\nf(x=1)\n[a](b)", "1. ```json\n   " + jsonCall + "\n   ```",
		strings.Repeat(`{"a":`, 20_000), strings.Repeat("so <tool_call>", 5000), "x" + strings.Repeat("<tool_call>", 5000) + " y",
	}
	for _, test := range writtenCalls {
		examples = append(examples, "Like so:\n\n````xml\n"+test.written+"\n````\nThat is all.", "~~~\n"+test.written)
	}
	for _, written := range examples {
		for _, m := range []mode{chat, textMode} {
			_, client := m.start(t, llmtest.Say(written))
			if got := try(t, client, request()); got.Message.Calls != nil || got.Message.Text != written {
				t.Errorf("%s took %.200q for %v, %v", m.name, written, calls(got.Message), got.retries)
			}
		}
	}
}

func TestACallThatKeepsComingAsTextTurnsOnTextMode(t *testing.T) {
	for _, m := range nativeModes {
		server := always(t, llmtest.Say(dsmlCall))
		client := m.client(t, server.URL)
		got := ask(t, client)
		testkit.Equal(t, calls(got.Message), []string{readA})
		testkit.Contains(t, fmt.Sprint(got.notices), "text mode")
		testkit.Equal(t, []any{len(server.Requests()), client.Options().TextCalls, server.Last().Contains("nothing ran")}, []any{3, true, false})
	}
}

func TestCallsThatAreOnlyHinted(t *testing.T) {
	for _, reply := range []llmtest.Reply{
		{Thought: "Look.\n<tool_call>" + jsonCall + "</tool_call>"},
		llmtest.Say("Action: read_file\nAction Input: {\"path\":\"a\"}"),
		llmtest.Say(`[read_file(path="a")]`),
		llmtest.Say(`read_file {"path":"a"}`),
		llmtest.Say(`functions.read_file:0{"path":"a"}`),
		llmtest.Say(`call:default_api:read_file{path:a}`),
		llmtest.Say("<tool_code>\nprint(default_api.read_file(path=\"a\"))\n</tool_code>"),
		llmtest.Say("[Tool call: read_file]\n{\"path\":\"a\"}"),
		llmtest.Say("Reading.\n</｜DSML｜invoke>\n</｜DSML｜function_calls>"),
		events(delta(`"content":"Reading."`), finish("MALFORMED_FUNCTION_CALL")),
		events(`{"choices":[{"delta":{"content":"Reading."},"finish_reason":"stop","native_finish_reason":"MALFORMED_FUNCTION_CALL"}]}`),
		events(finish("function_call_filter: MALFORMED_FUNCTION_CALL")),
	} {
		server, client := chat.start(t, reply, llmtest.Use("list_dir", nil))
		testkit.Equal(t, calls(ask(t, client).Message), []string{"list_dir {}"})
		testkit.Contains(t, server.Last().LastUser(), "nothing ran")
	}
	client := chat.client(t, always(t, events(delta(`"content":"Reading."`), finish("MALFORMED_FUNCTION_CALL"))).URL)
	testkit.Equal(t, errors.Is(failure(t, client, "MALFORMED_FUNCTION_CALL"), llm.ErrRefused), true)
}

func TestAJSONAnswerMayHoldAToolsName(t *testing.T) {
	const answer = `{"action": "plan", "input": "x"}`
	_, client := chat.start(t, llmtest.Say(answer))
	r := request()
	r.Tools[0].Name = "plan"
	testkit.Equal(t, try(t, client, r).Message.Text, answer)
}

func TestAFinalAnswerThatHoldsACallIsCorrected(t *testing.T) {
	_, client := textMode.start(t, llmtest.Say("Final Answer: I changed it.\n"+smallDiff))
	testkit.Equal(t, calls(ask(t, client).Message), []string{"malformed_step {}!"})
}

func TestValuesInTagsHaveTheSchemasTypes(t *testing.T) {
	_, client := textMode.start(t, llmtest.Say("<function=f>\n<parameter=text>\n42\n\n</parameter>\n<parameter=list>\n[1]\n</parameter>\n</function>"))
	r := request()
	r.Tools[0] = llm.Tool{Name: "f", Schema: []byte(`{"type":"object","properties":{"text":{"type":"string"},"list":{"type":["null","array"]}}}`)}
	testkit.Equal(t, calls(try(t, client, r).Message), []string{`f {"list":[1],"text":"42\n"}`})
}

func TestAPatchInAnyWireForm(t *testing.T) {
	const completed = `{"type":"response.completed","response":{}}`
	quoted, half := fmt.Sprintf("%q", smallDiff), len(smallDiff)/2
	custom := `"type":"custom_tool_call","id":"ctc_1","call_id":"1","name":"apply_patch"`
	inputDelta := func(piece string) string {
		return fmt.Sprintf(`{"type":"response.custom_tool_call_input.delta","item_id":"ctc_1","delta":%q}`, piece)
	}
	check := func(m mode, reply llmtest.Reply, want string) {
		t.Helper()
		server, client := m.start(t, reply, llmtest.Say("ok"))
		step := ask(t, client).Message
		testkit.Equal(t, calls(step), []string{want})
		ask(t, client, answered(step)...)
		testkit.Equal(t, calls(server.Last().Messages[1]), []string{want})
	}
	for _, m := range modes {
		for _, args := range []string{smallDiff, quoted, `{"input":` + quoted + "}", "```\n" + smallDiff + "\n```"} {
			check(m, llmtest.Use(llm.PatchTool, args), patchCall)
		}
	}
	for _, m := range nativeModes { // no part of a command is lost
		command := "cd web; apply_patch <<'EOF'\n" + smallDiff + "\nEOF\nmake"
		check(m, llmtest.Use(llm.PatchTool, command), fmt.Sprintf(`apply_patch {"input":%q}`, command))
	}
	check(responses, events(item(0, custom+`,"input":`+quoted), completed), patchCall)
	check(responses, events(`{"type":"response.output_item.added","item":{`+custom+`}}`, inputDelta(smallDiff[:half]), inputDelta(smallDiff[half:]), completed), patchCall)
	check(chat, events(delta(fmt.Sprintf(`"tool_calls":[{"index":0,"id":"1","type":"custom","custom":{"name":"apply_patch","input":%q}}]`, smallDiff[:half])),
		delta(fmt.Sprintf(`"tool_calls":[{"index":0,"custom":{"input":%q}}]`, smallDiff[half:])), finish("tool_calls")), patchCall)
	for operation, want := range map[string]string{
		`"create_file","path":"a","diff":"+x\n"`:       `*** Add File: a\n+x`,
		`"update_file","path":"a","diff":"@@\n-x\n+y"`: `*** Update File: a\n@@\n-x\n+y`,
		`"delete_file","path":"a"`:                     `*** Delete File: a`,
	} {
		call := `"type":"apply_patch_call","call_id":"1","operation":{"type":` + operation + "}"
		want = `apply_patch {"input":"*** Begin Patch\n` + want + `\n*** End Patch"}`
		check(responses, events(item(0, call), completed), want)
		check(responses, events(`{"type":"response.output_item.added","item":{"type":"apply_patch_call","call_id":"1"}}`,
			`{"type":"response.completed","response":{"output":[{`+call+`}]}}`), want)
	}
}

func TestAToolIsKnownByTheNamesOfAModelsTraining(t *testing.T) {
	for name, want := range map[string]string{
		"functions.apply_patch": "apply_patch", "list_dir<|channel|>commentary": "list_dir", "exec_command": llm.RunTool, "Bash": llm.RunTool,
		"functions.other": "functions.other",
	} {
		_, client := chat.start(t, llmtest.Use(name, nil))
		r := request()
		r.Tools = append(r.Tools, llm.Tool{Name: llm.RunTool})
		testkit.Equal(t, calls(try(t, client, r).Message), []string{want + " {}"})
	}
}

func TestCallsThatShareAnIndexOrAnID(t *testing.T) {
	const a, b = `{"a":1}`, `{"b":2}`
	piece := func(index int, id, args string) string {
		return callPiece(fmt.Sprintf(`"index":%d,"id":%q,`, index, id), "f", args)
	}
	for name, test := range map[string]struct{ pieces, want []string }{
		"again with a new id": {[]string{piece(0, "1", a), piece(0, "2", a)}, []string{a}},
		"again with spaces":   {[]string{piece(0, "1", a), piece(0, "1", `{"a": 1}`)}, []string{a}},
		"the list again":      {[]string{piece(0, "", a), piece(1, "", b), piece(0, "", a), piece(1, "", b)}, []string{a, b}},
		"a second run":        {[]string{piece(0, "1", a), piece(0, "2", b), piece(0, "3", a)}, []string{a, b, a}},
		"one id for all":      {[]string{piece(0, "1", a), piece(0, "1", b)}, []string{a, b}},
		"empty at first":      {[]string{piece(0, "1", "{}"), piece(0, "1", `{"a"`), piece(0, "1", ":1}")}, []string{a}},
	} {
		t.Run(name, func(t *testing.T) {
			_, client := chat.start(t, events(append(test.pieces, finish("tool_calls"))...))
			testkit.Equal(t, strings.Join(calls(ask(t, client).Message), "|"), "f "+strings.Join(test.want, "|f "))
		})
	}
}

func TestWhichModelsPreferPatches(t *testing.T) {
	for model, want := range map[string]bool{
		"gpt-5": true, "openai/GPT-5.3-Codex": true, "gpt-6.1-mini": true, "gpt-4.1": true, "codex-mini-latest": true, "gpt-oss:20b": true,
		"gpt-4o": false, "gpt-4-1106-preview": false, "claude-opus-5": false, "codex/glm-5": false, "": false,
	} {
		testkit.Equal(t, fmt.Sprint(model, llm.PrefersPatch(model)), fmt.Sprint(model, want))
	}
}

// Whatever a model writes, the reply is the same however it is cut into pieces, and can be stored and sent back.
func TestAnyMixOfMarkupReadsTheSameInAnyPieces(t *testing.T) {
	words := []string{
		"\n", "\n", "\n\n", " ", "```", "`", "{", "}", `"`, `\`, `\u4e2d`, "中", "<", "</", "[", "Thought:", "Action: ", "Action Input: ", "Observation:",
		"Final Answer:", "read_file", "finish", "None", `{"answer": "`, "<tool_call>", "</tool_call>", "<function=f>", "<parameter=a>", "</parameter>",
		"*** Begin Patch", "*** End Patch", jsonCall, dsmlCall, smallDiff, strings.Repeat("long ", 14),
	}
	rapid.Check(t, func(r *rapid.T) {
		written := strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 1, 14).Draw(r, "words"), "")
		textCalls := rapid.Bool().Draw(r, "text mode")
		read := func(pieces ...string) string {
			reply, err := llm.ReadText(request(), textCalls, pieces, func(llm.Delta) {})
			checkReply(t, reply.Message)
			return fmt.Sprintf("%q %q %q %v", calls(reply.Message), reply.Message.Thought, reply.Message.Text, err)
		}
		if whole, inPieces := read(written), read(strings.Split(written, "")...); whole != inPieces {
			r.Fatalf("whole: %s\nin pieces: %s", whole, inPieces)
		}
	})
}

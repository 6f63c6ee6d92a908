package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

var readTwo = llmtest.Reply{Thought: "先看看 both files.", Text: "Reading.", Calls: []llmtest.Call{
	llmtest.Tool("read_file", llmtest.Args{"path": "中文.txt"}), llmtest.Tool("list_dir", nil),
}}

func TestATurnWithCalls(t *testing.T) {
	for name, shape := range map[string]llmtest.Reply{"at once": {}, "bytewise": {Piece: 1}, "not streamed": {Whole: true}} {
		t.Run(name, func(t *testing.T) {
			eachMode(t, func(t *testing.T, m mode) {
				first, second := readTwo, shape
				first.Piece, first.Whole = shape.Piece, shape.Whole
				first.Usage = llm.Usage{Input: 100, Cached: 60, CacheWrite: 10, Output: 7}
				second.Text = "Done:\n\n```go\nx := 1\n```\n"
				server, client := m.start(t, first, second)

				step := ask(t, client)
				testkit.Equal(t, calls(step.Message), []string{`read_file {"path":"中文.txt"}`, "list_dir {}"})
				testkit.Equal(t, []string{step.Message.Thought, step.thought, step.Message.Text, step.text}, []string{first.Thought, first.Thought, first.Text, first.Text})
				testkit.Equal(t, step.Usage, first.Usage)
				testkit.Equal(t, step.callDeltas[0].Text, "read_file")

				end := ask(t, client, answered(step.Message)...)
				testkit.Equal(t, []string{end.Message.Text, end.text}, []string{second.Text, second.Text})
				sent := server.Last()
				testkit.Equal(t, sent.ToolNames(), []string{"read_file", "list_dir"})
				testkit.Equal(t, calls(sent.Messages[1]), calls(step.Message))
				testkit.Equal(t, sent.Results(), []string{`result of {"path":"中文.txt"}`, "result of {}"})
				testkit.Equal(t, sent.Header.Get("Authorization"), "Bearer "+key)
				testkit.Contains(t, sent.Messages[1].Thought, first.Thought)
				testkit.Contains(t, sent.System, "Be brief.")
			})
		})
	}
}

func TestHistoryMovesBetweenModesAndReasoningDoesNot(t *testing.T) {
	eachMode(t, func(t *testing.T, from mode) {
		for _, to := range modes {
			server, client := from.start(t, readTwo, llmtest.Say("ok"))
			var saved llm.Message
			data, _ := json.Marshal(ask(t, client).Message)
			testkit.Must(t, json.Unmarshal(data, &saved))
			ask(t, to.client(t, server.URL, func(o *llm.Options) { o.Model = "other" }), answered(saved)...)
			testkit.Equal(t, calls(server.Last().Messages[1]), calls(saved))
			testkit.Lacks(t, server.Last().Body, "both files")
		}
	})
}

func TestAwkwardHistoryIsAccepted(t *testing.T) {
	history := slices.Concat(
		[]llm.Message{user("And this."), {Role: llm.Assistant}, user("bad \xff\xfe bytes")},
		called("functions.read_file:0", strings.Repeat("x", 70)), called("call_0"), called("call_0"),
		[]llm.Message{
			{Role: llm.Assistant, Text: "Interrupted."},
			{Role: llm.Assistant, Text: "\n", Calls: []llm.Call{{ID: "a", Name: "no such.tool", Args: "{\"x\":\"\xff\"}"}}},
			{Role: llm.ToolResult, CallID: "a"},
			user("Stop."), user("Really."),
		})
	eachMode(t, func(t *testing.T, m mode) {
		server, client := m.start(t, llmtest.Say("ok"), llmtest.Say("ok"))
		before, _ := json.Marshal(history)
		ask(t, client, history...)
		ask(t, client, history...)
		after, _ := json.Marshal(history)
		testkit.Equal(t, string(after), string(before))
		sent := server.Requests()
		testkit.Equal(t, string(sent[1].Body), string(sent[0].Body))
		testkit.Equal(t, len(sent[0].Results()), 5)
		testkit.Equal(t, sent[0].LastUser(), "Stop.\n\nReally.")
		testkit.Contains(t, sent[0].Messages[0].Text, "Go.", "And this.", "bad \uFFFD")
		testkit.Lacks(t, sent[0].Body, `id":"functions.`, `id":"xxxxxxxxxx`)
	})
}

func TestArguments(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		for args, want := range map[string]string{
			"```json\n{\"path\":\"a\"}\n```":      `read_file {"path":"a"}`,
			" {\"path\":\"a\"}\n":                 `read_file {"path":"a"}`,
			"":                                    "read_file {}",
			`{"path":"a`:                          "read_file {}!",
			"{<list files>}":                      "read_file {}!",
			`{"a":"\ud83d \\ud83d \uD83D\ude00"}`: `read_file {"a":"` + "\uFFFD" + ` \\ud83d 😀"}`,
			`["a"]`:                               "read_file {}!",
		} {
			_, client := m.start(t, llmtest.Use("read_file", args), llmtest.Say("ok"))
			step := ask(t, client)
			testkit.Equal(t, calls(step.Message), []string{want})
			ask(t, client, answered(step.Message)...)
		}
	})
}

func TestNoCallRunsAfterTheOutputLimit(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		cut := readTwo
		cut.Cut = true
		_, client := m.start(t, cut, llmtest.Reply{Text: "Half an ans", Cut: true})
		testkit.Equal(t, calls(ask(t, client).Message), []string{"read_file {}!", "list_dir {}!"})
		half := ask(t, client)
		testkit.Equal(t, half.Cut && half.Message.Text == "Half an ans", true)
	})
}

func TestThinkTags(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		for text, want := range map[string][2]string{
			"\n<think>a < b</think>\n\nYes.": {"a < b", "Yes."},
			"Use <think>x</think> tags.":     {"", "Use <think>x</think> tags."},
			"<thing>":                        {"", "<thing>"},
			"<th":                            {"", "<th"},
			"Hmm.\n</think>\n\nYes.":         {"Hmm.", "Yes."},
		} {
			_, client := m.start(t, llmtest.Reply{Text: text, Piece: 1})
			got := ask(t, client).Message
			testkit.Equal(t, [2]string{got.Thought, got.Text}, want)
		}
	})
}

func TestIncompleteAnswersAreRetried(t *testing.T) {
	broken := readTwo
	broken.Broken = true
	eachMode(t, func(t *testing.T, m mode) {
		for _, first := range []llmtest.Reply{
			broken, {}, {Status: 200}, {Raw: `data: {"choices":[{"del`}, {Raw: `{"error":{"message":"busy"}}`},
			events(`{"type":"error","error":{"type":"overloaded_error"}}`), llmtest.Fail(500, "oops"), llmtest.Fail(429, "slow down"), llmtest.Fail(408, "late"),
		} {
			_, client := m.start(t, first, llmtest.Say("Whole."))
			got := ask(t, client)
			testkit.Equal(t, []any{got.text, got.Message.Text, len(got.Message.Calls), len(got.retries)}, []any{"Whole.", "Whole.", 0, 1})
		}
	})
}

func TestOverflow(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		server, client := m.start(t, llmtest.Say("ok"))
		server.SetWindow(1000, true)
		got := try(t, client, request(user(strings.Repeat("word ", 2000))))
		testkit.Equal(t, errors.Is(got.err, llm.ErrOverflow), true)
		testkit.Equal(t, len(server.Requests()), 1)
		testkit.Equal(t, client.Window(t.Context()), 1000)
		ask(t, client)
	})
}

func TestCancelEndsAStreamAndAWait(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		for _, reply := range []llmtest.Reply{
			{Text: "One two", Piece: 4, Hold: make(chan struct{}), HoldAfter: 1},
			{Status: 429, Header: map[string]string{"Retry-After": "280"}},
		} {
			_, client := m.start(t, reply)
			ctx, cancel := context.WithCancel(t.Context())
			_, err := client.Stream(ctx, request(), func(llm.Delta) { cancel() })
			testkit.Equal(t, err, context.Canceled)
		}
	})
}

func pictures(r llmtest.Request) (images []llm.Image) {
	for _, m := range r.Messages {
		images = append(images, m.Images...)
	}
	return images
}

func TestImages(t *testing.T) {
	first, second := llm.Image{MediaType: "image/png", Data: []byte("\x89PNG")}, llm.Image{MediaType: "image/jpeg", Data: []byte("\xff\xd8")}
	history := append([]llm.Message{{Role: llm.User, Images: []llm.Image{first}}}, called("a", "b")...)
	history[2].Images = []llm.Image{second}
	eachMode(t, func(t *testing.T, m mode) {
		server, client := m.start(t, llmtest.Say("ok"))
		ask(t, client, history...)
		testkit.Equal(t, pictures(server.Last()), []llm.Image{first, second})

		for _, refusal := range []llmtest.Reply{llmtest.Fail(400, "content must be a string"), llmtest.Fail(500, "image input is not supported"), llmtest.Fail(413, "too large")} {
			server, client := m.start(t, refusal, llmtest.Say("ok"), llmtest.Say("ok"))
			testkit.Equal(t, len(ask(t, client, history...).notices), 1)
			testkit.Equal(t, len(ask(t, client, history...).notices), 0)
			testkit.Equal(t, pictures(server.Last()), nil)
			testkit.Equal(t, server.Last().Contains("image was left out"), true)
		}
	})
}

func TestKeepAlivesAndLineEndings(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		body := record(t, m, readTwo)
		for _, raw := range []string{
			strings.Repeat(": keep-alive\n\n", 1000) + body,
			"\uFEFF" + strings.ReplaceAll(body, "\n", "\r\n"),
			strings.ReplaceAll(strings.ReplaceAll(body, "\n\n", "\n"), "data: ", "data:"),
			strings.ReplaceAll(body, "event: ", ": "),
			strings.TrimSpace(strings.TrimSuffix(body, "data: [DONE]\n\n")),
		} {
			_, client := m.start(t, llmtest.Reply{Raw: raw})
			testkit.Equal(t, len(ask(t, client).Message.Calls), 2)
		}
	})
}

// tap copies what a handler writes.
type tap struct {
	http.ResponseWriter
	copied *strings.Builder
}

func (w tap) Write(p []byte) (int, error) {
	w.copied.Write(p)
	return w.ResponseWriter.Write(p)
}

// record returns a reply as it goes over the wire.
func record(t testing.TB, m mode, reply llmtest.Reply) string {
	model, body := llmtest.Start(t, reply), make(chan string, 1)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var copied strings.Builder
		model.ServeHTTP(tap{w, &copied}, r)
		body <- copied.String()
	})
	_, err := m.client(t, url).Stream(t.Context(), request(), func(llm.Delta) {})
	testkit.Must(t, err)
	return <-body
}

func TestConcurrentUse(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		client := m.client(t, llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply { return llmtest.Say(r.LastUser()) }).URL)
		var group sync.WaitGroup
		answers := make([]string, 3)
		for i, name := range []string{"a", "b", "c"} {
			group.Go(func() { answers[i] = try(t, client, request(user(name))).text })
		}
		group.Wait()
		testkit.Equal(t, answers, []string{"Go.\n\na", "Go.\n\nb", "Go.\n\nc"})
	})
}

package llmtest_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// lenient counts failures instead of having them.
type lenient struct {
	testing.TB
	failures int
}

func (l *lenient) Errorf(string, ...any) { l.failures++ }

// Other tests rely on these refusals to notice a broken history.
func TestRejectsWhatServicesReject(t *testing.T) {
	const (
		user   = `{"role":"user","content":"Hi"}`
		call   = `{"role":"assistant","content":"","tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}}]}`
		result = `{"role":"tool","tool_call_id":"a","content":"ok"}`
	)
	for _, test := range []struct{ path, history, reason string }{
		{"/chat/completions", user + "," + call + "," + result, ""},
		{"/chat/completions", user + "," + call + "," + user, "without a result"},
		{"/chat/completions", user + "," + result, "answers no call"},
		{"/chat/completions", user + "," + call, "must end with"},
		{"/chat/completions", user + "," + call + "," + result + "," + call + "," + result, "unique id"},
		{"/chat/completions", user + "," + strings.Replace(call, `"{}"`, `"{"`, 1) + "," + result, "not a JSON object"},
		{"/chat/completions", `{"role":"user"}`, "content is missing"},
		{"/chat/completions", user + `,{"role":"system","content":"x"},` + user, "system message"},
		{"/chat/completions", strings.Replace(user, "Hi", "\xff", 1), "UTF-8"},
		{"/responses", user + `,{"type":"function_call","call_id":"a","name":"f","arguments":"{}"},` + user, "without a result"},
		{"/responses", user + `,{"type":"reasoning","summary":[]},` + user, "signature"},
		{"/messages", `{"role":"user","content":[{"type":"text","text":" "}]}`, "blank"},
		{"/messages", user + `,{"role":"assistant","content":[{"type":"thinking","thinking":"x","signature":"y"}]},` + user, "signature"},
	} {
		witness, answer := &lenient{TB: t}, httptest.NewRecorder()
		server := llmtest.Start(witness, llmtest.Say("ok"))
		request := httptest.NewRequest(http.MethodPost, test.path, strings.NewReader(`{"max_tokens":1,"messages":[`+test.history+`]}`))
		request.Header.Set("anthropic-version", "1")
		server.ServeHTTP(answer, request)
		testkit.Contains(t, server.Last().Rejected, test.reason)
		testkit.Equal(t, answer.Code == http.StatusBadRequest, test.reason != "")
		testkit.Equal(t, witness.failures == 1, test.reason != "")
	}
}

func TestAHeldReplyGoesOnWhenReleased(t *testing.T) {
	release := make(chan struct{})
	server := llmtest.Start(t, llmtest.Reply{Text: "one two", Piece: 4, Hold: release, HoldAfter: 1})
	reply, err := server.Client().Stream(t.Context(), llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Hi"}}}, func(d llm.Delta) {
		if d.Text == "one " {
			if request := server.Wait(1); !request.Answered.IsZero() || request.LastUser() != "Hi" {
				t.Errorf("in mid-reply, the record is %+v", request)
			}
			close(release)
		}
	})
	if err != nil || reply.Message.Text != "one two" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

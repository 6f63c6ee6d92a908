package llm_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func TestALimitsEndIsReadWhereverItIsNamed(t *testing.T) {
	const want = 90 * time.Minute
	end := time.Now().Add(want).UTC()
	beijing := end.Add(8 * time.Hour).Format(time.DateTime)
	says := func(words string) llmtest.Reply { return raw(429, fmt.Sprintf(`{"error":{"message":%q}}`, words)) }
	headers := func(lines ...string) llmtest.Reply {
		reply := llmtest.Reply{Status: 429, Header: map[string]string{}}
		for _, line := range lines {
			name, value, _ := strings.Cut(line, ": ")
			reply.Header[name] = value
		}
		return reply
	}
	for _, reply := range []llmtest.Reply{
		headers("Retry-After: 5400"),
		headers("Retry-After: " + end.Format(http.TimeFormat)),
		headers("X-RateLimit-Reset: " + fmt.Sprint(end.UnixMilli())),
		headers("x-ratelimit-reset-tokens: 1h30m0s", "x-ratelimit-remaining-tokens: 0", "x-ratelimit-reset-requests: 20h", "x-ratelimit-remaining-requests: 7"),
		headers("anthropic-ratelimit-tokens-reset: " + end.Format(time.RFC3339)),
		headers("anthropic-ratelimit-unified-reset: "+fmt.Sprint(end.Unix()),
			"anthropic-ratelimit-unified-7d-reset: "+fmt.Sprint(end.Unix()+90000), "anthropic-ratelimit-unified-7d-status: allowed"),
		raw(429, `{"error":{"type":"usage_limit_reached","resets_in_seconds":5400}}`),
		raw(429, fmt.Sprintf(`{"error":{"resets_at": %d}}`, end.Unix())),
		events(`{"error":{"code":"rate_limit_exceeded","message":"Please try again in 1h29m59.5s. Need more?"}}`),
		says("Please retry after 5400 seconds."),
		says("Limit of 5 hours reached. Try again in 1 hour and 30 minutes"),
		says("请在 90 分钟后重试"),
		says("Usage limit reached for 5 hour. Your limit will reset at " + beijing),
		says("已达到 5 小时的使用上限。您的限额将在 " + beijing + " 重置。"),
		says("It will reset at " + beijing + " +0800 CST."),
		says("Your quota resets at " + end.Format(time.DateTime)),
	} {
		_, client := chat.start(t, reply)
		ctx, cancel := context.WithCancel(t.Context())
		watched := request()
		watched.Watched = true
		var wait time.Duration
		_, err := client.Stream(ctx, watched, func(d llm.Delta) { wait = d.Wait; cancel() })
		if cancel(); wait.Round(time.Minute) != want {
			t.Errorf("%v %s: waits %s (%v)", reply.Header, reply.Raw, wait, err)
		}
	}
}

func TestAWatchedRequestGoesOnAfterEachLimit(t *testing.T) {
	const limits = 8 // more than there are retries
	refused := 0
	took, _ := onTheClock(t, chat, func(p paced) {
		if refused++; refused <= limits {
			p.w.Header().Set("Retry-After", "3600")
			p.w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		fmt.Fprint(p.w, events(delta(`"content":"Back"`), finish("stop")).Raw)
	}, func(t *testing.T, client *llm.Client) {
		watched := request()
		watched.Watched = true
		reply, err := client.Stream(t.Context(), watched, func(llm.Delta) {})
		testkit.Must(t, err)
		testkit.Equal(t, reply.Message.Text, "Back")
	})
	testkit.Equal(t, took.Round(time.Minute), limits*time.Hour)
}

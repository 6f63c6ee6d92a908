package llm_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// hangingUp is a server that writes some bytes in place of an answer and closes the connection.
func hangingUp(t *testing.T, written string) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprint(conn, written)
			conn.Close()
		}
	})
}

func TestAConnectionMayCloseAtAnyPoint(t *testing.T) {
	const head = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
	eachMode(t, func(t *testing.T, m mode) {
		for written, words := range map[string]string{
			"":                     "closed with no answer",
			head[:20]:              "closed with no answer",
			"SSH-2.0-OpenSSH\r\n":  "closed with no answer",
			head:                   "broke",
			head + "ff\r\ndata: {": "broke",
			"HTTP/1.1 204 \r\nConnection: close\r\n\r\n":   "broke", // or a retry could take up the closing connection
			"HTTP/1.1 500 \r\nContent-Length: 99\r\n\r\n{": "failed",
		} {
			client := m.client(t, hangingUp(t, written))
			fail(t, client, words)
			_, err := client.Models(t.Context())
			testkit.Contains(t, fmt.Sprint(err), "Fix:")
		}
	})
}

func answering(t *testing.T, status int, body string) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func TestAnErrorNamesItsCulprit(t *testing.T) {
	mute := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	const secure, plain = "https://model.test", "http://model.test"
	for _, test := range []struct {
		url, proxy string
		kind       llm.Culprit
		words      string
	}{
		{answering(t, 401, "no"), "", llm.BadKey, "rein setup"},
		{answering(t, 403, "<title>Just a moment</title>"), "", llm.BadURL, "not the website's"},
		{answering(t, 400, "Client sent an HTTP request to an HTTPS server."), "", llm.BadURL, "with https://"},
		{answering(t, 404, "model_not_found"), "", llm.BadModel, "monkey-proxy"},
		{secure, answering(t, 407, ""), llm.BadProxy, "user:password@"},
		{secure, hangingUp(t, "HTTP/1.1 200 OK\r\n\r\n"), llm.BadProxy, "through the proxy"},
		{secure, strings.Replace(mute, "http", "https", 1), llm.BadProxy, "proxy's address with http://"},
		{secure, strings.Replace(mute, "http", "socks5", 1), llm.BadProxy, "socks5://"},
		{plain, answering(t, 502, ""), llm.BadProxy, "add model.test to NO_PROXY"},
		{plain, answering(t, 503, `{"error":"busy"}`), llm.BadModel, "busy"},
	} {
		useProxy(t, "ALL_PROXY", test.proxy)
		client := chat.client(t, test.url, func(o *llm.Options) {
			if o.Model = "monkey-proxy"; strings.HasPrefix(test.proxy, "socks5") {
				o.Timeout = 50 * time.Millisecond
			}
		})
		testkit.Equal(t, failure(t, client, test.words).Kind, test.kind)
	}
}

func TestAProbeRetriesOnce(t *testing.T) {
	var asked atomic.Int32
	server := llmtest.Serve(t, func(llmtest.Request) llmtest.Reply {
		asked.Add(1)
		return llmtest.Fail(503, "overloaded")
	})
	_, err := chat.client(t, server.URL).Probe(t.Context(), "Hello.")
	fault, _ := errors.AsType[*llm.Error](err)
	testkit.Equal(t, []int{fault.Status, int(asked.Load())}, []int{503, 2})
}

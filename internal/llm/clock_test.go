package llm_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// These tests run on synctest's clock, over connections in memory, so they use the real limits and wait for nothing.

// pipes is a listener in memory.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }

// A paced server sends text, and pauses. Each reports whether the client is still there.
type paced struct {
	w http.ResponseWriter
	r *http.Request
}

func (p paced) send(text string, pause time.Duration) bool {
	if text != "" {
		fmt.Fprint(p.w, text)
		_ = http.NewResponseController(p.w).Flush()
	}
	select {
	case <-p.r.Context().Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// onTheClock runs a test against a server, and returns the time that it took and the connections that it made.
func onTheClock(t *testing.T, m mode, answer func(paced), test func(*testing.T, *llm.Client)) (took time.Duration, dials int) {
	synctest.Test(t, func(t *testing.T) {
		listener := make(pipes)
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			answer(paced{w, r})
		})}
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
		var dialled atomic.Int32
		client := m.client(t, "http://localhost:9")
		client.DialWith(func(context.Context, string, string) (net.Conn, error) {
			dialled.Add(1)
			near, far := net.Pipe()
			listener <- far
			return near, nil
		})
		start := time.Now()
		test(t, client)
		took, dials = time.Since(start), int(dialled.Load())
	})
	return took, dials
}

func TestSilence(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		body := record(t, m, llmtest.Reply{Text: "One two three four", Piece: 4})
		for _, sent := range []string{"", body[:strings.Index(body, "\n\n")+2]} {
			took, _ := onTheClock(t, m, func(p paced) { p.send(sent, time.Hour) }, func(t *testing.T, client *llm.Client) {
				fail(t, client, "silent for 5m", "timeout")
			})
			testkit.Equal(t, took, 5*time.Minute)
		}
	})
}

func TestKeepAlivesDoNotLastForEver(t *testing.T) {
	nothing := map[llm.Protocol]string{llm.Chat: `{"choices":[{"delta":{}}]}`, llm.Messages: `{"type":"ping"}`, llm.Responses: `{"type":"keepalive"}`}
	eachMode(t, func(t *testing.T, m mode) {
		took, _ := onTheClock(t, m, func(p paced) {
			for there := true; there; {
				there = p.send(": waiting\n\n"+events(nothing[m.protocol]).Raw, 7*time.Second)
			}
		}, func(t *testing.T, client *llm.Client) { fail(t, client, "nothing but keep-alives for 15m") })
		testkit.Equal(t, took, 15*time.Minute)
	})
}

func TestAnAnswerThatGrowsHasNoTimeLimit(t *testing.T) {
	onTheClock(t, chat, func(p paced) {
		for range 70 {
			p.send(events(delta(`"content":"a"`)).Raw, 4*time.Minute)
		}
		p.send(events(finish("stop")).Raw, 0)
	}, func(t *testing.T, client *llm.Client) { testkit.Equal(t, len(ask(t, client).text), 70) })
}

func TestAStreamThatStaysOpenAfterItsEnd(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		body := record(t, m, llmtest.Say("Hi."))
		took, _ := onTheClock(t, m, func(p paced) { p.send(body, time.Hour) }, func(t *testing.T, client *llm.Client) {
			testkit.Equal(t, ask(t, client).Message.Text, "Hi.")
		})
		testkit.Equal(t, took < time.Second, true)
	})
}

func TestOneConnectionServesManySteps(t *testing.T) {
	eachMode(t, func(t *testing.T, m mode) {
		body := record(t, m, llmtest.Reply{Text: strings.Repeat("word ", 20), Piece: 4})
		var asked atomic.Int32
		_, dials := onTheClock(t, m, func(p paced) {
			if asked.Add(1) == 2 {
				http.Error(p.w, "oops", http.StatusInternalServerError)
			} else {
				p.send(body, 10*time.Millisecond)
			}
		}, func(t *testing.T, client *llm.Client) {
			for range 3 {
				ask(t, client)
				synctest.Wait() // for the connection to be put back
			}
		})
		testkit.Equal(t, dials, 1)
	})
}

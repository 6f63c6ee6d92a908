package mcp

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rein/internal/testkit"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func serveHTTP(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// closing ends a server's sessions with the test. On a busy machine, rein's goodbye may not reach it in time.
func closing(t *testing.T, server *sdk.Server) *sdk.Server {
	t.Cleanup(func() {
		for open := range server.Sessions() {
			open.Close()
		}
	})
	return server
}

func fakeHandler(t *testing.T, cancelled func()) *sdk.StreamableHTTPHandler {
	server := closing(t, fakeServer(cancelled))
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
}

func TestHTTP(t *testing.T) {
	var cancelled atomic.Bool
	var handler atomic.Pointer[sdk.StreamableHTTPHandler]
	handler.Store(fakeHandler(t, func() { cancelled.Store(true) }))
	address := serveHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer key":
			t.Errorf("%s without its header", r.Method)
		case r.Method == http.MethodDelete: // a server that ignores the goodbye does not hold up Close
			<-r.Context().Done()
		default:
			handler.Load().ServeHTTP(w, r)
		}
	})
	c := start(t, settings{"s": {URL: address, Headers: map[string]string{"authorization": "Bearer key"}}}, Options{})
	c.works("s")
	c.interrupt("s")
	testkit.Eventually(t, "the server to hear of the interrupt", cancelled.Load)

	handler.Store(fakeHandler(t, nil)) // a restart: the server has forgotten rein
	if result := c.call("mcp__s__echo", "{}"); !result.Failed {
		t.Errorf("%+v", result)
	}
	c.works("s")
	c.oneNotice("MCP server s failed")
}

func TestHTTPFaults(t *testing.T) {
	elsewhere := serveHTTP(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another host was followed") })
	endless := func(contentType, text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat(text, 1000))
			}
		}
	}
	for want, handler := range map[string]http.HandlerFunc{
		"401 Unauthorized":          func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"not the older /sse":        http.NotFound,
		"a web page":                func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in") },
		"closed the connection":     func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"redirects to " + elsewhere: http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP,
		"more than 16 MB":           endless("application/json", "                "),
		"flooded":                   endless("text/event-stream", ": ping\n\n"),
	} {
		c := start(t, settings{"s": {URL: serveHTTP(t, handler) + "/?key=SECRET"}}, Options{})
		c.oneNotice(want)
		if strings.Contains(c.told()[0], "SECRET") {
			t.Errorf("the key shows in %q", c.told())
		}
	}
}

func TestAllProxy(t *testing.T) {
	for _, name := range []string{"HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"} {
		t.Setenv(name, "")
	}
	t.Setenv("ALL_PROXY", serveHTTP(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	start(t, settings{"s": {URL: "http://mcp.test/mcp"}}, Options{}).oneNotice("401")
}

func TestHTTPServerThatHangs(t *testing.T) {
	address := serveHTTP(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	start(t, settings{"s": {URL: address}}, Options{patience: 50 * time.Millisecond}).oneNotice("has not answered")
}

package mcp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"rein/internal/crash"
)

const loginTime = 5 * time.Minute

// callback is where the browser comes back to after a sign-in.
type callback struct {
	listener net.Listener
	url      string
}

// listenForCallback takes any free port if port is 0.
func listenForCallback(port int) (*callback, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return nil, fmt.Errorf("cannot listen for the browser: %w", err)
	}
	host := listener.Addr().String()
	if port != 0 { // the form that services have people register
		host = "localhost:" + strconv.Itoa(port)
	}
	return &callback{listener, "http://" + host + "/callback"}, nil
}

func (c *callback) close() { c.listener.Close() }

// await returns what the browser brings. A request without this sign-in's state, as from an old tab, is turned away.
func (c *callback) await(ctx context.Context, state string) (*auth.AuthorizationResult, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: signInRequestTime, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := r.URL.Query()
		if answer.Get("state") != state {
			http.Error(w, "This is not the sign-in that rein is waiting for.", http.StatusBadRequest)
			return
		}
		// The page is sent whole first, since the answer closes this server.
		const page = "You can close this page and go back to rein.\n"
		w.Header().Set("Content-Length", strconv.Itoa(len(page)))
		fmt.Fprint(w, page)
		_ = http.NewResponseController(w).Flush()
		select {
		case answers <- answer:
		default:
		}
	})}
	go func() {
		defer crash.Guard()
		_ = server.Serve(c.listener) // it ends with Close
	}()
	defer server.Close()
	select {
	case answer := <-answers:
		if answer.Get("code") == "" {
			return nil, errors.New(strings.TrimSpace("the sign-in was refused: " + answer.Get("error") + " " + answer.Get("error_description")))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: state, Iss: answer.Get("iss")}, nil
	case <-time.After(loginTime):
		return nil, fmt.Errorf("the browser did not come back in %.0f minutes", loginTime.Minutes())
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

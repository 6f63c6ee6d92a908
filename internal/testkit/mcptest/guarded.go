package mcptest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// Serve puts a server on loopback, and returns its URL.
func Serve(t testing.TB, server *sdk.Server) string {
	return listen(t, handlerFor(server)) + "/mcp"
}

func handlerFor(server *sdk.Server) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
}

func listen(t testing.TB, handler http.Handler) string {
	web := httptest.NewServer(handler)
	t.Cleanup(func() { web.CloseClientConnections(); web.Close() })
	return web.URL
}

// Guarded is an MCP server behind OAuth. Its sign-in page agrees at once, and a refresh token works only once.
type Guarded struct {
	URL string

	mu        sync.Mutex
	state     Tokens
	challenge string // PKCE's
}

// Tokens is what a guarded server accepts and how it behaves.
type Tokens struct {
	Access, Refresh string
	Refreshes       int  // how many were asked for
	Lifetime        int  // of the next access token, in seconds
	Down            bool // the token endpoint
}

// Change changes the state, and returns it.
func (g *Guarded) Change(change func(*Tokens)) Tokens {
	g.mu.Lock()
	defer g.mu.Unlock()
	change(&g.state)
	return g.state
}

// Tokens returns the state.
func (g *Guarded) Tokens() Tokens { return g.Change(func(*Tokens) {}) }

// Guard serves a server to those who sign in.
func Guard(t testing.TB, server *sdk.Server) *Guarded {
	mux, inner := http.NewServeMux(), handlerFor(server)
	base := listen(t, mux)
	g := &Guarded{URL: base + "/mcp", state: Tokens{Lifetime: 3600}}
	fixed := func(path, body string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, strings.ReplaceAll(body, "BASE", base))
		})
	}
	fixed("/.well-known/oauth-protected-resource/mcp", `{"resource": "BASE/mcp", "authorization_servers": ["BASE"]}`)
	fixed("/.well-known/oauth-authorization-server", `{"issuer": "BASE", "code_challenge_methods_supported": ["S256"],
		"authorization_endpoint": "BASE/authorize", "token_endpoint": "BASE/token", "registration_endpoint": "BASE/register"}`)
	fixed("/register", `{"client_id": "registered", "token_endpoint_auth_method": "none"}`)
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		g.Change(func(*Tokens) { g.challenge = r.FormValue("code_challenge") })
		back := url.Values{"code": {"agreed"}, "state": {r.FormValue("state")}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	})
	mux.HandleFunc("/token", g.issue)
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if token := g.Tokens().Access; token == "" || r.Header.Get("Authorization") != "Bearer "+token {
			w.Header().Set("WWW-Authenticate", `Bearer scope="read"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		inner.ServeHTTP(w, r)
	})
	return g
}

func (g *Guarded) issue(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	valid := oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == g.challenge
	if r.FormValue("grant_type") == "refresh_token" {
		g.state.Refreshes++
		valid = r.FormValue("refresh_token") == g.state.Refresh
	}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case g.state.Down:
		w.WriteHeader(http.StatusServiceUnavailable)
	case !valid || r.FormValue("resource") != g.URL || r.FormValue("client_id") != "registered":
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error": "invalid_grant"}`)
	default:
		g.state.Access, g.state.Refresh = rand.Text(), rand.Text()
		_ = json.NewEncoder(w).Encode(oauth2.Token{
			TokenType: "Bearer", AccessToken: g.state.Access, RefreshToken: g.state.Refresh, ExpiresIn: int64(g.state.Lifetime),
		})
	}
}

package mcp

import (
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"rein/internal/config"
	"rein/internal/testkit"
	"rein/internal/testkit/mcptest"
)

func browse(t *testing.T, page string) {
	client := signInClient(newTransport())
	defer client.CloseIdleConnections()
	response, err := client.Get(page)
	if err != nil {
		t.Error(err)
		return
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
}

func loginOptions(t *testing.T) Options {
	return Options{Tokens: TokenFile(filepath.Join(t.TempDir(), "tokens.json")), Mask: testMask, Hide: func(...string) {}}
}

// signedIn returns a server whose first token lasts for the given seconds, and options that hold that token.
func signedIn(t *testing.T, lifetime int) (*mcptest.Guarded, Options) {
	guarded, options := mcptest.Guard(t, closing(t, fakeServer(nil))), loginOptions(t)
	guarded.Change(func(s *mcptest.Tokens) { s.Lifetime = lifetime })
	testkit.Must(t, Login(t.Context(), "s", config.MCPServer{URL: guarded.URL}, options, func(page string) { go browse(t, page) }))
	guarded.Change(func(s *mcptest.Tokens) { s.Lifetime = 3600 })
	return guarded, options
}

func TestAnExpiredTokenIsRefreshedOnceForAll(t *testing.T) {
	guarded, options := signedIn(t, 1)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { start(t, settings{"s": {URL: guarded.URL}}, options).works("s") })
	}
	all.Wait()
	testkit.Equal(t, guarded.Tokens().Refreshes, 1)
}

func TestARefusedToken(t *testing.T) {
	guarded, options := signedIn(t, 3600)
	c := start(t, settings{"my s": {URL: guarded.URL}}, options)
	echo := func() string { return c.call(nameFor("my s", "echo"), `{"text":"back"}`).Text }
	testkit.Contains(t, echo(), "back")
	guarded.Change(func(s *mcptest.Tokens) { s.Access, s.Down = "", true })
	testkit.Contains(t, echo(), "could not be refreshed", "503")
	guarded.Change(func(s *mcptest.Tokens) { s.Down = false })
	testkit.Contains(t, echo(), "back")
	guarded.Change(func(s *mcptest.Tokens) { s.Access, s.Refresh = "", "withdrawn" })
	testkit.Contains(t, echo(), "rein mcp login 'my s'")
	testkit.Equal(t, options.Tokens.Has(guarded.URL), false)
}

func TestATokenGoesOnlyToItsURL(t *testing.T) {
	guarded, options := signedIn(t, 3600)
	other := serveHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		testkit.Equal(t, r.Header.Get("Authorization"), "")
		w.WriteHeader(http.StatusUnauthorized)
	})
	start(t, settings{"s": {URL: other}}, options).oneNotice("needs a sign-in", "rein mcp login s")
	start(t, settings{"s": {URL: guarded.URL + "?other"}}, options).oneNotice("needs a sign-in")
	start(t, settings{"s": {URL: guarded.URL, Headers: map[string]string{"authorization": "x"}}}, options).oneNotice("Authorization header is wrong")
	start(t, settings{"renamed": {URL: guarded.URL}}, options).works("renamed")
}

func TestLoginFaults(t *testing.T) {
	guarded, options := mcptest.Guard(t, fakeServer(nil)), loginOptions(t)
	refuse := func(page string) {
		parsed, _ := url.Parse(page)
		back := parsed.Query().Get("redirect_uri")
		go func() {
			browse(t, back+"?code=stale&state=old")
			browse(t, back+"?error=access_denied&state="+parsed.Query().Get("state"))
		}()
	}
	for want, server := range map[string]config.MCPServer{
		"refused: access_denied":  {URL: guarded.URL},
		"is a program":            {Command: "x"},
		"an Authorization header": {URL: guarded.URL, Headers: map[string]string{"Authorization": "x"}},
		"works without a sign-in": {URL: mcptest.Serve(t, closing(t, fakeServer(nil)))},
		"not the older /sse":      {URL: serveHTTP(t, http.NotFound)},
	} {
		testkit.Fails(t, Login(t.Context(), "s", server, options, refuse), want)
		testkit.Equal(t, options.Tokens.Has(server.URL), false)
	}
}

func TestTheTokenFileOfVersion1(t *testing.T) {
	const address = "https://mcp.example.com/mcp"
	file, fixture := loginOptions(t).Tokens, testkit.Read(t, "testdata/tokens-v1.json")
	testkit.Write(t, string(file), fixture)
	in, err := file.update(address, func(*signIn) error { return nil })
	testkit.Must(t, err)
	testkit.Equal(t, in, signIn{
		URL: address, AccessToken: "an-access-token", RefreshToken: "a-refresh-token", Expiry: time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC),
		Endpoint: "https://auth.example.com/token", Resource: address, ClientID: "a-client", ClientSecret: "its-secret",
		Style: oauth2.AuthStyleInParams, Scopes: []string{"read"}, Challenge: []string{`Bearer scope="write"`},
	})
	testkit.Equal(t, testkit.Read(t, string(file)), fixture)
	for text, want := range map[string]string{`{"version": 2, "sign_ins": {}}`: "upgrade rein", `{"vers`: "delete it"} {
		testkit.Write(t, string(file), text)
		testkit.Fails(t, file.Forget(address), want)
		testkit.Equal(t, testkit.Read(t, string(file)), text)
	}
}

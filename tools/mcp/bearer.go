package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"mvdan.cc/sh/v3/syntax"
)

const (
	signInRequestTime = 20 * time.Second
	// refreshGrace lets a refresh outlast its link, since the old refresh token may be spent already.
	refreshGrace = 2 * time.Second
)

// challenge is a server's demand for a sign-in, or for one that allows more.
type challenge struct {
	server string
	status int
	header []string // WWW-Authenticate
}

func (c *challenge) Error() string {
	name, _ := syntax.Quote(c.server, syntax.LangPOSIX)
	if c.status == http.StatusForbidden {
		return fmt.Sprintf("it needs more permissions than the sign-in gave: run `rein mcp login %s`, or sign in from /mcp", name)
	}
	text := fmt.Sprintf("it answered 401 Unauthorized: run `rein mcp login %s`, or sign in from /mcp", name)
	if len(c.header) == 0 {
		text += "; if it takes a key instead, put that in its headers"
	}
	return text
}

// challengeIn returns the demand that a response makes, or nil.
func (s *server) challengeIn(response *http.Response) *challenge {
	c := &challenge{server: s.name, status: response.StatusCode, header: response.Header.Values("WWW-Authenticate")}
	if c.status == http.StatusUnauthorized || c.status == http.StatusForbidden && bearerParameter(c.header, "error") == "insufficient_scope" {
		return c
	}
	return nil
}

func bearerParameter(header []string, name string) string {
	challenges, _ := oauthex.ParseWWWAuthenticate(header) // a faulty header has no parameters
	if at := slices.IndexFunc(challenges, func(c oauthex.Challenge) bool { return c.Scheme == "bearer" }); at >= 0 {
		return challenges[at].Params[name]
	}
	return ""
}

// signsIn reports whether the server can be signed in to: it has a URL, and no key of the user's in the token's place.
func (s *server) signsIn() bool {
	for name := range s.config.Headers {
		if strings.EqualFold(name, "Authorization") {
			return false
		}
	}
	return s.config.URL != ""
}

// sendSignedIn sends a request with the stored token. If the server refuses that, it has done nothing,
// so the request goes once more with a new one. The SDK's OAuthHandler would do that only for a POST,
// and a refused token on the stream of notifications would end the link.
func (r roundTripper) sendSignedIn(request *http.Request) (*http.Response, error) {
	token, err := r.link.token("")
	if err != nil {
		return nil, err
	}
	response, err := r.base.RoundTrip(withToken(request, token))
	if err != nil || response.StatusCode != http.StatusUnauthorized || token == "" {
		return response, err
	}
	renewed, err := r.link.token(token)
	if err == nil && (renewed == token || renewed == "") {
		return response, nil
	}
	response.Body.Close()
	again := withToken(request, renewed)
	if err == nil && request.GetBody != nil {
		again.Body, err = request.GetBody()
	}
	if err != nil {
		return nil, err
	}
	return r.base.RoundTrip(again)
}

func withToken(request *http.Request, token string) *http.Request {
	request = request.Clone(request.Context())
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request
}

// token returns the access token, refreshed if it has expired or is the refused one, or "" if there is none.
// It reads the file each time, since another rein may have signed in, signed out or refreshed.
func (l *link) token(refused string) (string, error) {
	s := l.server
	stale := func(in *signIn) bool { return in.RefreshToken != "" && (in.expired() || in.AccessToken == refused) }
	in, err := s.Tokens.find(s.config.URL)
	if err == nil && stale(&in) && l.ctx.Err() == nil {
		s.hide(in)
		in, err = s.Tokens.update(s.config.URL, func(in *signIn) error {
			if !stale(in) { // another request or another rein was first
				return nil
			}
			return in.refresh(l.ctx)
		})
	}
	s.hide(in)
	return in.AccessToken, err
}

func (s *server) hide(in signIn) {
	if in.AccessToken != "" {
		s.Hide(in.AccessToken, in.RefreshToken, in.ClientSecret)
	}
}

// refresh gets new tokens, or drops them if the sign-in has been withdrawn.
func (in *signIn) refresh(life context.Context) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(life))
	defer cancel()
	defer context.AfterFunc(life, func() { time.AfterFunc(refreshGrace, cancel) })()
	client := signInClient(newTransport())
	defer client.CloseIdleConnections()
	client.CheckRedirect = checkRedirect
	// The refresh of oauth2.Config cannot name the resource, which MCP requires.
	request := clientcredentials.Config{
		ClientID: in.ClientID, ClientSecret: in.ClientSecret, TokenURL: in.Endpoint, AuthStyle: in.Style,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {in.RefreshToken}, "resource": {in.Resource}},
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && isFinal(refusal.Response.StatusCode) {
		token, err = &oauth2.Token{}, nil
	}
	if err != nil {
		return fmt.Errorf("its sign-in could not be refreshed: %w", withoutURL(err))
	}
	in.take(token)
	return nil
}

// isFinal reports whether a token endpoint's error with this status will not pass. GitHub's come with 200.
func isFinal(status int) bool {
	return status == http.StatusBadRequest || status == http.StatusUnauthorized || status == http.StatusOK
}

// signInClient reaches the hosts that sign a user in. It sends none of the server's headers.
func signInClient(transport *http.Transport) *http.Client {
	return &http.Client{Transport: transport, Timeout: signInRequestTime}
}

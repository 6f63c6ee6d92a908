package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"rein/internal/config"
)

// Login signs the user in to a server, and stores the token. Visit must bring them to the page where they agree.
func Login(ctx context.Context, name string, settings config.MCPServer, options Options, visit func(page string)) error {
	s := &server{Options: options, ctx: ctx, name: name, config: settings}
	switch {
	case settings.URL == "":
		return fmt.Errorf("MCP server %s is a program, and only one with a url has a sign-in; give it its key in env", name)
	case !s.signsIn():
		return fmt.Errorf("MCP server %s has an Authorization header in its settings; remove that to sign in instead", name)
	}
	if err := s.login(ctx, visit); err != nil {
		return cmp.Or(ctx.Err(), s.fault(err))
	}
	return nil
}

func (s *server) login(ctx context.Context, visit func(string)) error {
	before, err := s.Tokens.find(s.config.URL)
	if err != nil {
		return err
	}
	demand, err := s.probe(ctx)
	if err != nil {
		return err
	}
	// Until a sign-in page is found, a server that has never demanded a sign-in is taken to have none.
	hasNone := demand == nil && len(before.Challenge) == 0
	if demand == nil { // some servers demand it only at a call, and some never do but give more with it
		demand = &challenge{header: before.Challenge}
	}
	back, err := listenForCallback(s.config.CallbackPort)
	if err != nil {
		return err
	}
	defer back.close()

	in := signIn{URL: s.config.URL}
	settings := s.clientSettings(back.url)
	transport := newTransport()
	defer transport.CloseIdleConnections()
	settings.Client = signInClient(transport)
	if onPrivateNetwork(ctx, s.config.URL) { // with a dialer of its own, the SDK lets the sign-in go to private addresses too
		transport.DialContext = new(net.Dialer).DialContext
	}
	settings.ScopeFilter = func(scopes []string) []string {
		scopes = slices.Concat(scopes, before.Scopes, strings.Fields(bearerParameter(before.Challenge, "scope")))
		return slices.Compact(slices.Sorted(slices.Values(scopes)))
	}
	settings.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		hasNone = false
		page, err := url.Parse(args.URL)
		if err != nil || !isWeb(page) {
			return nil, errors.New("its sign-in page is no web address")
		}
		in.Resource = page.Query().Get("resource")
		visit(args.URL)
		return back.await(ctx, page.Query().Get("state"))
	}
	settings.NewTokenSource = func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		in.Endpoint, in.Style, in.Scopes = client.Endpoint.TokenURL, client.Endpoint.AuthStyle, client.Scopes
		in.ClientID, in.ClientSecret = client.ClientID, client.ClientSecret
		in.take(token)
		return oauth2.StaticTokenSource(token), nil
	}
	switch err := authorize(ctx, settings, s.config.URL, demand); {
	case err != nil && hasNone:
		return errors.New("it works without a sign-in, and offers none")
	case err != nil && in.Resource == "" && s.config.ClientID == "" && strings.Contains(err.Error(), "regist"):
		return fmt.Errorf("%w; register an app with the service, and set client_id and client_secret in the server's settings", err)
	case err != nil:
		return err
	}
	s.hide(in)
	_, err = s.Tokens.update(in.URL, func(kept *signIn) error { *kept = in; return nil })
	return err
}

// probe connects without a token and returns the server's demand for one, or nil if it lists its tools anyway.
func (s *server) probe(ctx context.Context) (*challenge, error) {
	options := s.Options
	options.Tokens, options.Notice = "", func(string) {}
	signedOut := Start(ctx, map[string]config.MCPServer{s.name: s.config}, options)
	defer signedOut.Close()
	err := signedOut.servers[0].current().await(ctx)
	if demand, ok := errors.AsType[*challenge](err); ok {
		return demand, nil
	}
	return nil, err
}

// onPrivateNetwork reports whether a URL leads to a private network: a company's, a VPN's, or the one that proxies such as Clash make up.
func onPrivateNetwork(ctx context.Context, address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	found, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", parsed.Hostname()) // behind a proxy a name may not resolve
	return slices.ContainsFunc(found, func(ip netip.Addr) bool {
		ip = ip.Unmap()
		return ip.IsPrivate() || netip.MustParsePrefix("100.64.0.0/10").Contains(ip) || netip.MustParsePrefix("198.18.0.0/15").Contains(ip)
	})
}

// clientSettings say who rein is: the client in the server's settings, or else one that it registers.
func (s *server) clientSettings(redirect string) *auth.AuthorizationCodeHandlerConfig {
	settings := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
	}
	if s.config.ClientID == "" {
		settings.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "rein", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return settings
	}
	settings.PreregisteredClient = &oauthex.ClientCredentials{ClientID: s.config.ClientID}
	if secret := s.config.ClientSecret; secret != "" {
		settings.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: secret}
	}
	return settings
}

// authorize has the SDK answer a challenge: it does the discovery, the registration and PKCE.
func authorize(ctx context.Context, settings *auth.AuthorizationCodeHandlerConfig, address string, demand *challenge) error {
	handler, err := auth.NewAuthorizationCodeHandler(settings)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, nil)
	if err != nil {
		return err
	}
	response := &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": demand.header}, Body: http.NoBody}
	err = handler.Authorize(ctx, request, response)
	if origin := originOf(request.URL); err != nil && strings.Contains(err.Error(), `metadata issuer "`+origin+"/") { // the SDK has no type for it
		settings.Client.Transport = ownIssuer{origin, settings.Client.Transport}
		return handler.Authorize(ctx, request, response)
	}
	return err
}

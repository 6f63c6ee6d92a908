package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"rein/tools/arguments"
)

// ownIssuer is for a server of the protocol's version 2025-03-26, which has the metadata of its sign-in at its root
// even if the issuer is a path below that. The SDK refuses the mismatch. This lets it pass only where server,
// issuer and every request of the sign-in have one origin, so that no other party can be mixed in.
type ownIssuer struct {
	origin string // as in https://example.com
	base   http.RoundTripper
}

func originOf(address *url.URL) string { return address.Scheme + "://" + address.Host }

func (o ownIssuer) RoundTrip(request *http.Request) (*http.Response, error) {
	if originOf(request.URL) != o.origin {
		return nil, errors.New("it leads to another host")
	}
	response, err := o.base.RoundTrip(request)
	if err != nil || request.URL.Path != "/.well-known/oauth-authorization-server" || response.StatusCode != http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	var metadata map[string]json.RawMessage
	if err := json.NewDecoder(io.LimitReader(response.Body, maxMessage)).Decode(&metadata); err != nil {
		return nil, err
	}
	isOwn := func(field string) bool {
		var address string
		return json.Unmarshal(metadata[field], &address) == nil && strings.HasPrefix(address, o.origin+"/")
	}
	if isOwn("issuer") && isOwn("authorization_endpoint") {
		metadata["issuer"] = arguments.Encode(o.origin)
	}
	mended := *response
	mended.Body, mended.ContentLength = io.NopCloser(bytes.NewReader(arguments.Encode(metadata))), -1
	return &mended, nil
}

package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// ParseBaseURL reads a base URL as people type it, and settles the protocol.
func ParseBaseURL(typed string, protocol Protocol) (url.URL, Protocol, error) {
	u, err := parseTyped(typed)
	if err != nil {
		return url.URL{}, "", err
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/models")
	for pasted, wire := range wires {
		if path, ok := strings.CutSuffix(u.Path, strings.TrimPrefix(wire.path, "/v1")); ok {
			u.Path, protocol = strings.TrimRight(path, "/"), cmp.Or(protocol, pasted)
			break
		}
	}
	protocol = cmp.Or(protocol, Chat)
	switch {
	case !slices.Contains(Protocols, protocol):
		return url.URL{}, "", fmt.Errorf("unknown protocol %q: use chat, responses or messages", protocol)
	case protocol == Messages: // each request adds it
		u.Path = strings.TrimSuffix(u.Path, "/v1")
	case u.Path == "":
		usual, _ := presetPath(u.Host)
		u.Path = cmp.Or(usual, profileOf("", u.Host).path, "/v1")
	}
	return *u, protocol, nil
}

// parseTyped forgives quotes, full-width punctuation and a missing scheme.
func parseTyped(typed string) (*url.URL, error) {
	typed = strings.Trim(strings.TrimSpace(typed), `"'<>“”，。`)
	// A Chinese input method types these in place of ASCII.
	typed = strings.NewReplacer("：", ":", "／", "/", "．", ".", "。", ".").Replace(typed)
	if typed == "" {
		return nil, errors.New("no base URL is set: choose a provider or set base_url")
	}
	bare := !strings.Contains(typed, "://")
	if strings.HasPrefix(typed, "sk-") && !strings.ContainsAny(typed, ".:") { // a look-up would send it to the name server
		return nil, errors.New("the base URL looks like a key: give the service's address, such as https://relay.example.com/v1")
	}
	if bare {
		typed = "https://" + typed
	}
	u, err := url.Parse(typed)
	// The URL is not quoted back: it may hold a password, or be a key in the wrong place.
	if err != nil || u.Hostname() == "" || strings.HasSuffix(u.Host, ":") || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("the base URL is not a web address: write it like https://relay.example.com/v1")
	}
	u.Host, u.Fragment, u.RawPath = strings.ToLower(u.Host), "", ""
	if bare && isLocal(u.Hostname()) {
		u.Scheme = "http"
	}
	return u, nil
}

// Address is the base URL as it is used, without the password or query that it may hold.
func (o Options) Address() string {
	base, _, err := ParseBaseURL(o.BaseURL, o.Protocol)
	if err != nil {
		return "no valid URL"
	}
	return address(base)
}

// Local reports whether the server is on this machine or a private network.
func (o Options) Local() bool {
	base, _, err := ParseBaseURL(o.BaseURL, o.Protocol)
	return err == nil && isLocal(base.Hostname())
}

func address(base url.URL) string {
	base.User, base.RawQuery = nil, ""
	return base.String()
}

// hasVersion reports whether a path has a segment such as v1 or v1beta.
func hasVersion(path string) bool {
	for segment := range strings.SplitSeq(path, "/") {
		if len(segment) > 1 && segment[0] == 'v' && '0' <= segment[1] && segment[1] <= '9' {
			return true
		}
	}
	return false
}

// isLocal reports whether a host is this machine or on a private network.
func isLocal(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified()
	}
	return host == "localhost" || host == "host.docker.internal" || strings.HasSuffix(host, ".local")
}

package llm

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const (
	connectTimeout = 10 * time.Second
	maxRedirects   = 5
)

// ProxyFromEnvironment picks the proxy for a URL as net/http does, and honours ALL_PROXY too.
func ProxyFromEnvironment() func(*url.URL) (*url.URL, error) {
	config := httpproxy.FromEnvironment()
	all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	config.HTTPProxy, config.HTTPSProxy = cmp.Or(config.HTTPProxy, all), cmp.Or(config.HTTPSProxy, all)
	return config.ProxyFunc()
}

// Proxy returns the proxy that requests go through, without its password, or "".
func (c *Client) Proxy() string {
	base := c.known().base
	if proxy, _ := c.proxy(&base); proxy != nil {
		return proxy.Scheme + "://" + proxy.Host
	}
	return ""
}

func newHTTPClient(proxy func(*url.URL) (*url.URL, error)) *http.Client {
	return &http.Client{
		CheckRedirect: stayOnTheServer,
		Transport: &http.Transport{
			Proxy:               func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout: connectTimeout,
			WriteBufferSize:     64 << 10, // so that most requests go out in one piece
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 8,
			IdleConnTimeout:     90 * time.Second,
			OnProxyConnectResponse: func(_ context.Context, _ *url.URL, _ *http.Request, answer *http.Response) error {
				if answer.StatusCode == http.StatusProxyAuthRequired {
					return &refusal{status: answer.StatusCode}
				}
				return nil
			},
		},
	}
}

// stayOnTheServer keeps the key and the conversation from any server but the one that the user named.
func stayOnTheServer(next *http.Request, via []*http.Request) error {
	first := via[0]
	downgraded := first.URL.Scheme == "https" && next.URL.Scheme != "https"
	if len(via) > maxRedirects || next.Method != first.Method || next.URL.Host != first.URL.Host || downgraded {
		return http.ErrUseLastResponse
	}
	return nil
}

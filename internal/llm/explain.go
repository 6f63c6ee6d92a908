package llm

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const maxWords = 600

// explain turns any failure of the exchange into an Error that is fit to show.
func (x *exchange) explain(err error) *Error {
	options := x.client.options
	fault, ok := errors.AsType[*Error](err)
	if refused, isRefusal := errors.AsType[*refusal](err); isRefusal {
		fault = refused.explain(options)
		// Without TLS a proxy answers in the server's place, and not in JSON.
		if proxy := x.client.Proxy(); proxy != "" && x.dialect.base.Scheme == "http" && !json.Valid(refused.body) &&
			(refused.status == http.StatusForbidden || refused.status >= http.StatusBadGateway) {
			fault.Kind, fault.Cause, fault.retries = BadProxy, "the request did not get past the proxy "+proxy, min(fault.retries, 2)
			fault.Fix = "check that the server is running; if it needs no proxy, add " + x.dialect.base.Hostname() + " to NO_PROXY"
		}
	} else if !ok {
		fault = x.explainNetwork(err)
	}
	password, _ := x.dialect.base.User.Password()
	secrets := []string{options.APIKey, password, x.dialect.base.RawQuery}
	for _, value := range options.Headers {
		secrets = append(secrets, strings.TrimPrefix(value, "Bearer "))
	}
	fault.URL = x.url
	for _, secret := range secrets {
		if len(secret) > 4 { // anything shorter is a stand-in, and part of ordinary words
			fault.Words, fault.URL = strings.ReplaceAll(fault.Words, secret, "***"), strings.ReplaceAll(fault.URL, secret, "***")
		}
	}
	if fault.Words = strings.Join(strings.Fields(fault.Words), " "); len(fault.Words) > maxWords {
		fault.Words = fault.Words[:maxWords] + "…"
	}
	fault.Words = strings.ToValidUTF8(fault.Words, "")
	return fault
}

func (x *exchange) explainNetwork(err error) *Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	e := &Error{Kind: BadURL, Words: err.Error()}
	silent := !x.closing && errors.Is(context.Cause(x.ctx), errSilence)
	if silent {
		e.Words = "no answer"
	} else if errors.Is(err, io.EOF) {
		e.Words = ""
	}
	operation, _ := errors.AsType[*net.OpError](err)
	atProxy, dialling := operation != nil && operation.Op == "proxyconnect", operation != nil && operation.Op == "dial"
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, noTLS := errors.AsType[tls.RecordHeaderError](err)
	noTLS = noTLS || errors.Is(err, http.ErrSchemeMismatch)
	switch proxy, connected := x.client.Proxy(), x.connected.Load(); {
	case silent && connected:
		e = &Error{Cause: fmt.Sprintf("the model was silent for %s", x.timeout), Fix: "try again, or raise timeout in the provider's settings"}
		if !time.Now().Before(x.stall) {
			e.Cause = fmt.Sprintf("the server sent nothing but keep-alives for %s", stallFactor*x.timeout)
		}
	case badCertificate:
		e.Cause, e.Fix = "the server's certificate is not trusted", "check the base URL; for a private authority, set SSL_CERT_FILE"
	case noTLS && atProxy:
		e.Kind, e.Cause, e.Fix = BadProxy, "the proxy "+proxy+" does not speak HTTPS", "start the proxy's address with http://, in HTTPS_PROXY too"
	case noTLS:
		e.Cause, e.Fix = "the server does not speak HTTPS", "start the base URL with http://"
	case proxy != "" && !connected:
		e.Kind, e.Cause, e.retries = BadProxy, "cannot connect through the proxy "+proxy, 2
		e.Fix = "start the proxy, or correct its port and kind (http:// or socks5://) in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY; NO_PROXY goes round it"
	case dialling || silent:
		e.Cause, e.Fix, e.retries = "cannot connect to the server", "check the base URL and the network; if you need a proxy, set HTTPS_PROXY", 1
		if x.client.local {
			e.Fix = "start the server, and check its port in the base URL"
		}
	case x.answer == nil:
		e.Cause, e.Fix, e.retries = "the connection closed with no answer", "check the base URL, its port and the network; if you need a proxy, set HTTPS_PROXY", maxRetries
	default:
		e.Kind, e.Cause, e.Fix, e.retries = BadModel, "the connection broke before the answer was complete", "check the network and try again", maxRetries
	}
	return e
}

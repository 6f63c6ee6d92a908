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

	"rein/internal/safetext"
)

const maxWords = 600

// explain turns any failure of the exchange into an Error that is fit to show.
func (x *exchange) explain(err error) *Error {
	fault, explained := errors.AsType[*Error](err)
	if refused, ok := errors.AsType[*refusal](err); ok {
		fault = x.explainRefusal(refused)
	} else if !explained {
		fault = x.explainNetwork(err)
	}
	fault.URL = x.mask(x.url)
	words := strings.Join(strings.Fields(x.mask(fault.Words)), " ")
	if len(words) > maxWords {
		words = safetext.Head(words, maxWords) + "…"
	}
	fault.Words = strings.ToValidUTF8(words, "")
	return fault
}

// mask hides what [exchange.authorize] added to the request.
func (x *exchange) mask(text string) string {
	options, base := x.client.options, x.dialect.base
	password, _ := base.User.Password()
	secrets := []string{options.APIKey, password, base.RawQuery}
	for _, value := range options.Headers {
		secrets = append(secrets, strings.TrimPrefix(value, "Bearer "))
	}
	for _, secret := range secrets {
		if len(secret) > 4 { // anything shorter is a stand-in, and part of ordinary words
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}

func (x *exchange) explainRefusal(refused *refusal) *Error {
	fault := refused.explain(x.client.options)
	// Without TLS a proxy answers in the server's place, and not in JSON.
	proxy, base := x.client.Proxy(), x.dialect.base
	blocked := refused.status == http.StatusForbidden || refused.status >= http.StatusBadGateway
	if blocked && proxy != "" && base.Scheme == "http" && !json.Valid(refused.body) {
		fault.retries = min(fault.retries, x.retriesOr(2))
		fault.blame(BadProxy, "the request did not get past the proxy "+proxy,
			"check that the server is running; if it needs no proxy, add "+base.Hostname()+" to NO_PROXY")
	}
	return fault
}

func (x *exchange) explainNetwork(err error) *Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	proxy, connected := x.client.Proxy(), x.connected.Load()
	silent := !x.closing && errors.Is(context.Cause(x.ctx), errSilence)
	if silent && connected {
		return x.explainSilence()
	}
	e := &Error{Words: err.Error()}
	if silent {
		e.Words = "no answer"
	} else if errors.Is(err, io.EOF) {
		e.Words = ""
	}
	var operation string
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		operation = failed.Op
	}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, noTLS := errors.AsType[tls.RecordHeaderError](err)
	noTLS = noTLS || errors.Is(err, http.ErrSchemeMismatch)
	switch {
	case badCertificate:
		e.blame(BadURL, "the server's certificate is not trusted", "check the base URL; for a private authority, set SSL_CERT_FILE")
	case noTLS && operation == "proxyconnect":
		e.blame(BadProxy, "the proxy "+proxy+" does not speak HTTPS", "start the proxy's address with http://, in HTTPS_PROXY too")
	case noTLS:
		e.blame(BadURL, "the server does not speak HTTPS", "start the base URL with http://")
	case proxy != "" && !connected:
		e.retries = x.retriesOr(2)
		e.blame(BadProxy, "cannot connect through the proxy "+proxy, "start the proxy, or correct its port and kind "+
			"(http:// or socks5://) in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY; NO_PROXY goes round it")
	case operation == "dial" || silent:
		e.retries = x.retriesOr(1)
		e.blame(BadURL, "cannot connect to the server", "check the base URL and the network; if you need a proxy, set HTTPS_PROXY")
		if x.client.local {
			e.Fix = "start the server, and check its port in the base URL"
		}
	case x.answer == nil:
		e.retries = maxRetries
		e.blame(BadURL, "the connection closed with no answer",
			"check the base URL, its port and the network; if you need a proxy, set HTTPS_PROXY")
	default:
		e.retries = maxRetries
		e.blame(BadModel, "the connection broke before the answer was complete", "check the network and try again")
	}
	return e
}

// retriesOr gives all retries to a server that has answered before, since it may be restarting.
// Any other gets only a few, since its address is likely wrong.
func (x *exchange) retriesOr(few int) int {
	if x.client.reached.Load() {
		return maxRetries
	}
	return few
}

func (x *exchange) explainSilence() *Error {
	cause := fmt.Sprintf("the model was silent for %s", x.timeout)
	if !time.Now().Before(x.stall) {
		cause = fmt.Sprintf("the server sent nothing but keep-alives for %s", stallFactor*x.timeout)
	}
	return &Error{Cause: cause, Fix: "try again, or raise timeout in the provider's settings"}
}

package llm

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// refusal is a server's error as it arrived, before it is explained. Its status is 0 when it came after a 200.
type refusal struct {
	status int
	header http.Header
	body   []byte
}

func (r *refusal) Error() string { return "refused" }

const overflowFix = "use /compact or /new, or a model with a larger window; on your own server, raise its context length"

// explain works out what a refusal means and what to do about it.
func (r *refusal) explain(options Options) *Error {
	said := parseErrorBody(r.body)
	e := &Error{Status: r.status, Words: cmp.Or(said.words(), string(r.body)), body: strings.ToLower(string(r.body))}
	page := strings.HasPrefix(strings.TrimSpace(e.body), "<")
	if page {
		e.Words, e.body = pageTitle(string(r.body)), "" // a front page may say anything
	}
	e.body += "\n" + strings.ToLower(e.Words) // the words again, without JSON's escapes
	if code, _ := strconv.Atoi(string(said.Code)); e.Status == 0 && code >= 400 && code < 600 {
		e.Status = code
	}
	if e.Status/100 == 3 {
		e.Words = r.header.Get("Location")
	}
	if !e.diagnoseFinal(options) {
		e.adaptable = true
		e.diagnose(options, page)
	}
	e.wait = r.namedWait(said, e)
	if e.retries > 0 && e.wait > LongWait {
		e.Fix = fmt.Sprintf("the server asks you to wait %s; until then, choose another model", e.wait.Round(time.Second))
	}
	return e
}

// diagnoseFinal describes the refusals that neither a retry nor another way of asking can help, and reports whether this is one.
func (e *Error) diagnoseFinal(options Options) bool {
	badKey := e.Status == http.StatusUnauthorized || e.says(badKeyWords...)
	switch {
	case e.Status/100 == 3:
		e.blame(BadURL, "the server redirects to another address", "if you trust that address, make it the base URL")
	case e.Status == http.StatusProxyAuthRequired:
		e.blame(BadProxy, "the proxy wants a password", "put the right user:password@ into HTTPS_PROXY or HTTP_PROXY")
	case e.Status == http.StatusBadRequest && e.says(httpsOnlyWords...):
		e.blame(BadURL, "the server speaks only HTTPS", "start the base URL with https://")
	case e.says(overflowWords...):
		e.is, e.Window, e.Sent = ErrOverflow, e.numberAfter(beforeWindow), e.numberAfter(beforeRequest)
		e.blame(BadModel, "the conversation does not fit the model's context window", overflowFix)
	case e.Status == http.StatusPaymentRequired, e.says(noCreditWords...) && !e.says(perMinuteWords...):
		e.blame(BadKey, "the account has no credit or allowance", "top up the account, or choose another model or provider")
	case badKey && options.APIKey == "":
		e.blame(BadKey, "the server wants a key", "set "+cmp.Or(options.KeySource, "REIN_API_KEY"))
	case badKey:
		e.blame(BadKey, "the server rejected the key",
			"check that "+options.keyName()+" is current and belongs to this service and region; `rein setup` takes a new one")
	default:
		return false
	}
	return true
}

// diagnose describes any other refusal. With page, it was a web page.
func (e *Error) diagnose(options Options, page bool) {
	switch status := e.Status; {
	case status == http.StatusForbidden && page:
		e.blame(BadURL, "a web page refused access before the API was reached",
			"check that the base URL is the API's and not the website's; if it is, try another network or proxy")
	case status == http.StatusForbidden:
		e.blame(BadKey, "the server denied access", "check that "+options.keyName()+" may use this model from your network")
	case e.says(noModelWords...), status == http.StatusNotFound && !page && e.namesModel(options.Model):
		e.blame(BadModel, fmt.Sprintf("the server cannot serve the model %q", options.Model),
			"choose one that `rein models` lists, with --model, /model or `rein setup`")
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == 0 && page, e.says("unexpected endpoint"):
		e.wrongPath = true
		e.blame(BadURL, "there is no API at this address", "check the base URL, which often ends in /v1, and the protocol")
		if page {
			e.Cause = "the server sent a web page, not an API's answer"
		}
	case status == http.StatusRequestEntityTooLarge:
		e.is = ErrOverflow
		e.blame(BadModel, "the request is too large for the server", "use /compact or /new")
	case status == http.StatusTooManyRequests && !e.says("signature"): // relays pass a bad signature on as a 429
		e.retries = maxRetries
		e.blame(BadModel, "the server is limiting requests", "wait a while, or choose another model")
	case status == http.StatusRequestTimeout, status >= 500, status == 0 && !e.says(badRequestWords...):
		e.retries = maxRetries
		e.blame(BadModel, "the server failed", "try again later, or choose another model or provider")
	default:
		e.is = ErrRefused
		e.blame(BadModel, "the server refused the request", "check the model's name and the provider's settings; `rein doctor` tests them")
	}
}

// namesModel tells a missing model from a missing path.
func (e *Error) namesModel(model string) bool {
	return model != "" && strings.Contains(strings.ReplaceAll(e.body, "/models", ""), "model")
}

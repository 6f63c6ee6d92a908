package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"
)

// ErrOverflow matches the error of a request that does not fit the model's context window.
var ErrOverflow = errors.New("the context window is full")

// Culprit is the part of the way to a model at which a request failed.
type Culprit int

// The culprits.
const (
	BadModel Culprit = iota // the server was reached and took the key, but gave no usable answer
	BadProxy
	BadURL
	BadKey // or the account behind it
)

// Error is a failed request. It never holds the key.
type Error struct {
	Kind   Culprit
	Status int    // the HTTP status, or 0
	Cause  string // what went wrong
	Words  string // what the server or the network said
	URL    string
	Fix    string // the likely remedy

	body      string        // all that the server said, in lower case
	retries   int           // how many are worth making
	wait      time.Duration // as long as the server asked for
	final     bool          // no other way of asking would help
	overflow  bool
	wrongPath bool
	midStream bool // part of an answer was shown
}

func (e *Error) Error() string {
	text := e.summary() + "\nURL: " + e.URL
	if e.Fix != "" {
		text += "\nFix: " + e.Fix
	}
	return text
}

// Is matches [ErrOverflow].
func (e *Error) Is(target error) bool { return e.overflow && target == ErrOverflow }

func (e *Error) summary() string {
	text := e.Cause
	if e.Status != 0 {
		text += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	if e.Words != "" {
		text += ": " + e.Words
	}
	return text
}

func (e *Error) says(fragments ...string) bool {
	for _, fragment := range fragments {
		if strings.Contains(e.body, fragment) {
			return true
		}
	}
	return false
}

// refusal is a server's no, not yet understood. Its status is 0 when it came after a 200.
type refusal struct {
	status int
	header http.Header
	body   []byte
}

func (r *refusal) Error() string { return "refused" }

var (
	overflowWords = []string{
		"context_length_exceeded", "maximum context length", "exceeds the context window", "prompt is too long", "input token count",
		"available context size", "greater than the context length", "range of input length", "model token limit", "prompt exceeds max length",
		"model_context_window_exceeded", "exceed context limit", "maximum model length", `"1261"`,
	}
	noCreditWords   = []string{"insufficient_quota", "insufficient balance", "credit balance is too low", "insufficient_user_quota", "余额不足", `"1113"`, "limit: 0,", `limit: 0\n`, `limit: 0"`}
	perMinuteWords  = []string{"#token-limit", "allocated quota"}
	badKeyWords     = []string{"authentication_error", "invalid_api_key", "invalid api key", "api key not valid", "api_key_invalid", "valid api key"}
	badRequestWords = []string{"invalid_request_error", "invalid_prompt", "permission_error"}
	noModelWords    = []string{"model_not_found", "model not exist", "not a valid model", "invalid model", "模型不存在", "无可用渠道"}
)

// explain works out what a refusal means and what to do about it.
func (r *refusal) explain(options Options) *Error {
	said := parseErrorBody(r.body)
	e := &Error{Status: r.status, Words: said.words(), body: strings.ToLower(string(r.body))}
	html := strings.HasPrefix(strings.TrimSpace(e.body), "<")
	if html {
		e.Words, e.body = pageTitle(string(r.body)), "" // a front page may say anything
	} else if e.Words == "" {
		e.Words = string(r.body)
	}
	e.body += "\n" + strings.ToLower(e.Words) // the words again, without JSON's escapes
	if code, _ := strconv.Atoi(string(said.Code)); e.Status == 0 && code >= 400 && code < 600 {
		e.Status = code
	}
	status := e.Status
	switch {
	case status/100 == 3:
		e.Kind = BadURL
		e.Cause, e.Words, e.Fix = "the server redirects to another address", r.header.Get("Location"), "if you trust that address, make it the base URL"
	case status == http.StatusProxyAuthRequired:
		e.Kind, e.Cause, e.Fix, e.final = BadProxy, "the proxy wants a password", "put the right user:password@ into HTTPS_PROXY or HTTP_PROXY", true
	case status == http.StatusBadRequest && e.says("http request to an https", "http request was sent to https"):
		e.Kind, e.Cause, e.Fix, e.final = BadURL, "the server speaks only HTTPS", "start the base URL with https://", true
	case e.says(overflowWords...):
		e.Cause, e.Fix, e.overflow, e.final = "the conversation does not fit the model's context window", "use /compact or /new, or a model with a larger window; on your own server, raise its context length", true, true
	case status == http.StatusPaymentRequired || e.says(noCreditWords...) && !e.says(perMinuteWords...):
		e.Kind = BadKey
		e.Cause, e.Fix, e.final = "the account has no credit or allowance", "top up the account, or choose another model or provider", true
	case status == http.StatusUnauthorized || e.says(badKeyWords...):
		e.Kind, e.Cause, e.final = BadKey, "the server rejected the key", true
		e.Fix = "check that " + options.keyName() + " is current and belongs to this service and region; `rein setup` takes a new one"
		if options.APIKey == "" {
			e.Cause, e.Fix = "the server wants a key", "set "+cmp.Or(options.KeySource, "REIN_API_KEY")
		}
	case status == http.StatusForbidden && html:
		e.Kind, e.Cause, e.Fix = BadURL, "a web page refused access before the API was reached", "check that the base URL is the API's and not the website's; if it is, try another network or proxy"
	case status == http.StatusForbidden:
		e.Kind, e.Cause, e.Fix = BadKey, "the server denied access", "check that "+options.keyName()+" may use this model from your network"
	case e.says(noModelWords...) || status == http.StatusNotFound && !html && e.namesModel(options.Model):
		e.Cause, e.Fix = fmt.Sprintf("the server cannot serve the model %q", options.Model), "choose one that `rein models` lists, with --model, /model or `rein setup`"
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || html && status == 0 || e.says("unexpected endpoint"):
		e.Kind = BadURL
		e.Cause, e.Fix, e.wrongPath = "there is no API at this address", "check the base URL, which often ends in /v1, and the protocol", true
		if html {
			e.Cause = "the server sent a web page, not an API's answer"
		}
	case status == http.StatusRequestEntityTooLarge:
		e.Cause, e.Fix, e.overflow = "the request is too large for the server", "use /compact or /new", true
	case status == http.StatusTooManyRequests && !e.says("signature"):
		e.Cause, e.Fix, e.retries = "the server is limiting requests", "wait a while, or choose another model", maxRetries
	case status == http.StatusRequestTimeout || status >= 500 || status == 0 && !e.says(badRequestWords...):
		e.Cause, e.Fix, e.retries = "the server failed", "try again later, or choose another model or provider", maxRetries
	default:
		e.Cause, e.Fix = "the server refused the request", "check the model's name and the provider's settings; `rein doctor` tests them"
	}
	if e.wait = r.retryAfter(said); e.retries > 0 && e.wait > maxWait {
		e.retries, e.Fix = 0, fmt.Sprintf("the server asks you to wait %s; until then, choose another model", e.wait.Round(time.Second))
	}
	return e
}

// namesModel tells a missing model from a missing path.
func (e *Error) namesModel(model string) bool {
	return model != "" && strings.Contains(strings.ReplaceAll(e.body, "/models", ""), "model")
}

func (r *refusal) retryAfter(said errorBody) time.Duration {
	after := r.header.Get("Retry-After")
	waits := []string{r.header.Get("Retry-After-Ms") + "ms", after + "s"}
	for _, detail := range said.Details {
		waits = append(waits, detail.RetryDelay)
	}
	for _, text := range waits {
		if wait, err := time.ParseDuration(text); err == nil && wait > 0 {
			return wait
		}
	}
	if date, err := http.ParseTime(after); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

// errorBody is every shape in which servers explain themselves.
type errorBody struct {
	Error    json.RawMessage `json:"error"`
	Message  looseString     `json:"message"`
	Msg      looseString     `json:"msg"`
	Detail   looseString     `json:"detail"`
	Code     looseString     `json:"code"`
	Metadata struct {
		Raw looseString `json:"raw"`
	} `json:"metadata"`
	Details []struct {
		RetryDelay string `json:"retryDelay"`
	} `json:"details"`
}

func parseErrorBody(body []byte) errorBody {
	var list []json.RawMessage
	if unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	// What does not parse stays empty, and the body is then quoted whole.
	var outer, inner errorBody
	_ = unmarshal(body, &outer)
	if unmarshal(outer.Error, &inner) != nil {
		_ = unmarshal(outer.Error, &inner.Message)
	}
	if inner.words() == "" {
		return outer
	}
	return inner
}

func (b errorBody) words() string {
	return strings.TrimSpace(string(cmp.Or(b.Message, b.Msg, b.Detail) + " " + b.Metadata.Raw))
}

func pageTitle(page string) string {
	_, title, _ := strings.Cut(page, "<title>")
	title, _, _ = strings.Cut(title, "<")
	return title
}

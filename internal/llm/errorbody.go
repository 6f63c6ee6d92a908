package llm

import (
	"cmp"
	"encoding/json"
	"strings"
)

// errorBody is every shape in which servers explain themselves. Each library's error type reads only its maker's.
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
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	// What does not parse stays empty, and the body is then quoted whole.
	var outer, inner errorBody
	_ = json.Unmarshal(body, &outer)
	if json.Unmarshal(outer.Error, &inner) != nil {
		_ = json.Unmarshal(outer.Error, &inner.Message)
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

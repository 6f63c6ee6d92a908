package llm

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"rein/internal/lazy"
)

// namedWait returns how long the server asks to be left alone, or zero.
func (r *refusal) namedWait(said errorBody, fault *Error) time.Duration {
	named := []string{r.header.Get("Retry-After-Ms") + "ms", r.header.Get("Retry-After")}
	for _, detail := range said.Details {
		named = append(named, detail.RetryDelay)
	}
	for _, text := range named {
		if wait := waitUntil(text); wait > 0 {
			return wait
		}
	}
	// Any answer may say when a limit resets, but that is a wait only if the limit was the fault.
	if fault.Status != http.StatusTooManyRequests && !fault.says(limitWords...) {
		return 0
	}
	// A reset that is under a second away is no better a guide than rein's own pauses.
	if wait := cmp.Or(resetInBody(fault.body), resetInHeaders(r.header)); wait >= time.Second {
		return wait
	}
	return 0
}

// resetInHeaders returns the wait for the last of the limits that are used up. Each limit has its own headers,
// as in x-ratelimit-reset-tokens with x-ratelimit-remaining-tokens.
func resetInHeaders(header http.Header) (wait time.Duration) {
	for name := range header {
		name = strings.ToLower(name)
		beside := func(word string) string { return header.Get(strings.Replace(name, "reset", word, 1)) }
		open := cmp.Or(beside("remaining"), "0") != "0" || strings.HasPrefix(beside("status"), "allowed")
		if strings.Contains(name, "ratelimit") && strings.Contains(name, "reset") && !open {
			wait = max(wait, waitUntil(header.Get(name)))
		}
	}
	return wait
}

var (
	// "resets_in_seconds": 529498, "X-RateLimit-Reset": "1741305600000", "reset_at": "2026-01-02T03:04:05Z"
	resetField = lazy.Regexp(`"(?:resets?_in_seconds|reset_seconds|retry_after|resets?_at|x-ratelimit-reset)": ?"?([^",}]+)`)
	// "try again in 7m12.5s", "retry after 2 hours and 5 minutes", "请在 30 分钟后重试"
	resetSpan = lazy.Regexp(`(?:(?:again|retry|resets?) (?:in|after)|wait|请在?|请等待) ?((?:[\d.]+ ?[a-z秒分钟小时天]+(?:,? and |, | )?)+)`)
	// "will reset at 2026-09-12 00:35:41", "将在 2026-09-12 00:35:41 重置"
	resetStamp = lazy.Regexp(`(?:resets? (?:at|on)|again (?:at|after)|until|将在|将于) ?` +
		`(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d:\d\d)(?:\.\d+)? ?(z|utc|[+-]\d\d:?\d\d)?`)
	amounts = lazy.Regexp(`(\d+(?:\.\d+)?) ?([a-z]+|秒|分钟|小时|天)`)
)

func resetInBody(body string) time.Duration {
	for _, field := range resetField().FindAllStringSubmatch(body, -1) {
		if wait := waitUntil(field[1]); wait > 0 {
			return wait
		}
	}
	if found := resetStamp().FindStringSubmatch(body); found != nil {
		// The services that name no zone are Chinese ones. If that time has passed in Beijing, it was meant as UTC.
		for _, zone := range []string{cmp.Or(found[3], "+0800"), cmp.Or(found[3], "z")} {
			zone = strings.NewReplacer("utc", "Z", "z", "Z", ":", "").Replace(zone)
			if at, err := time.Parse("2006-01-02 15:04:05Z0700", found[1]+" "+found[2]+zone); err == nil && time.Until(at) > 0 {
				return time.Until(at)
			}
		}
	}
	if found := resetSpan().FindStringSubmatch(body); found != nil {
		return spanOf(found[1])
	}
	return 0
}

// waitUntil reads seconds, a Unix time in seconds or milliseconds, a span such as 6m0s, or a date. Anything else is zero.
func waitUntil(text string) time.Duration {
	const unixSeconds, unixMilliseconds = 1e9, 1e12 // from 2001 on
	text = strings.TrimSpace(text)
	switch number, err := strconv.ParseFloat(text, 64); {
	case err != nil:
	case number >= unixMilliseconds:
		return time.Until(time.UnixMilli(int64(number)))
	case number >= unixSeconds:
		return time.Until(time.Unix(int64(number), 0))
	default:
		text += "s"
	}
	if at, err := http.ParseTime(text); err == nil {
		return time.Until(at)
	}
	if at, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err == nil {
		return time.Until(at)
	}
	wait, _ := time.ParseDuration(text)
	return wait
}

// spanOf adds up a span as people write it: "1 hour, 5 minutes" or "1h5m".
func spanOf(text string) (span time.Duration) {
	units := map[time.Duration]string{
		time.Second: "s sec secs second seconds 秒", time.Minute: "m min mins minute minutes 分钟",
		time.Hour: "h hr hrs hour hours 小时", 24 * time.Hour: "d day days 天",
	}
	for _, part := range amounts().FindAllStringSubmatch(text, -1) {
		count, _ := strconv.ParseFloat(part[1], 64)
		for unit, names := range units {
			if slices.Contains(strings.Fields(names), part[2]) {
				span += time.Duration(min(count*float64(unit), float64(10*maxLimitWait)))
			}
		}
	}
	return span
}

package secret

import "strings"

// This file finds secrets that rein never saw, by their shape. No shape takes in a space, a bracket or
// a shell's operator, so a mask cannot hide code from the user.

// span is the bytes of a text from start up to, but without, end.
type span struct{ start, end int }

// tokenShape is a well-known prefix, and the fewest characters that follow it.
type tokenShape struct {
	prefix string
	rest   int
}

// tokenTable holds the shapes by their first letter.
var tokenTable = [256][]tokenShape{
	'A': {{"AKIA", 16}, {"ASIA", 16}, {"AIza", 35}, {"AGE-SECRET-KEY-1", 50}},
	'G': {{"GOCSPX-", 24}},
	'L': {{"LTAI", 16}},
	'd': {{"dop_v1_", 40}, {"dckr_pat_", 24}},
	'g': {{"ghp_", 30}, {"gho_", 30}, {"ghu_", 30}, {"ghs_", 30}, {"ghr_", 30}, {"github_pat_", 30}, {"glpat-", 20}, {"gsk_", 40}},
	'h': {{"hf_", 30}},
	'n': {{"npm_", 36}},
	'p': {{"pypi-AgE", 40}},
	'r': {{"rk_live_", 20}},
	's': {{"sk-", 20}, {"sk_live_", 20}, {"sk_test_", 20}, {"shpat_", 32}},
	'w': {{"whsec_", 24}},
	'x': {{"xoxb-", 20}, {"xoxp-", 20}, {"xapp-", 20}, {"xai-", 40}},
}

// shapesIn finds tokens, the passwords of URLs and the lines of private keys, in no order.
func shapesIn(text string) []span {
	var found []span
	for at := 0; at < len(text); at++ {
		if tokenTable[text[at]] == nil || !startsWord(text, at) { // nearly every place, so it is spared a call
			continue
		}
		if shape, end := tokenAt(text, at); end > at {
			if rest := text[at+len(shape.prefix) : end]; len(rest) >= shape.rest && isTokenBody(rest) {
				found = append(found, span{at, end})
			}
			at = end - 1
		}
	}
	for at := range indexesAfter(text, "://") {
		if password, ok := passwordAt(text, at); ok {
			found = append(found, password)
		}
	}
	done := 0
	for at := range indexesAfter(text, "PRIVATE KEY") {
		if at > done && strings.Contains(text[max(0, at-40):at], "-----BEGIN ") {
			for _, line := range keyLines(text, at) {
				found, done = append(found, line), line.end
			}
		}
	}
	return found
}

// indexesAfter yields the place after each occurrence of part.
func indexesAfter(text, part string) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for at := 0; ; {
			next := strings.Index(text[at:], part)
			if at += next + len(part); next < 0 || !yield(at) {
				return
			}
		}
	}
}

// tokenAt returns the end of the word at a place if that has a token's prefix, and otherwise 0.
func tokenAt(text string, at int) (shape tokenShape, end int) {
	shapes := tokenTable[text[at]]
	if shapes == nil || !startsWord(text, at) {
		return shape, 0
	}
	for _, shape := range shapes {
		if strings.HasPrefix(text[at:], shape.prefix) {
			if isAlphanumeric(shape.prefix[len(shape.prefix)-1]) && at > 0 && strings.IndexByte("+/", text[at-1]) >= 0 {
				break // by chance, inside base64
			}
			return shape, runEnd(text, at, "_-")
		}
	}
	return shape, 0
}

// startsWord also holds after an escape such as \n.
func startsWord(text string, at int) bool {
	return at == 0 || !isAlphanumeric(text[at-1]) || at > 1 && text[at-2] == '\\'
}

// isTokenBody tells a token from a name such as npm_config_registry, and from a manual's ghp_xxxx.
func isTokenBody(text string) bool {
	if containsAny(strings.ToLower(text), "example", "xxxxxx", "your") {
		return false
	}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '-' || r == '_' }) {
		if len(part) >= randomLength && strings.Trim(part, part[:1]) != "" && (hasLetterAndDigit(part) || part == text) {
			return true
		}
	}
	return looksRandom(text)
}

// userMarks may stand in the user and password of a URL, beside letters and digits.
const userMarks = "-._~%!$*+=^:@"

// passwordAt finds the password in what follows a URL's "://". A lone user counts if it is a token.
func passwordAt(text string, start int) (password span, ok bool) {
	end := start + strings.LastIndexByte(text[start:runEnd(text, start, userMarks)], '@')
	if end < start {
		return span{}, false
	}
	user, value, _ := strings.Cut(text[start:end], ":")
	if value != "" && !isHarmless(value) && value != user && !isWords(value) {
		return span{end - len(value), end}, true
	}
	return span{start, start + len(user)}, looksRandom(user)
}

// isWords reports whether text could be a word or a variable's name in a manual, such as db_passphrase.
func isWords(text string) bool {
	oneCase := text == strings.ToLower(text) || text == strings.ToUpper(text)
	return oneCase && len(text) < randomLength && !strings.ContainsAny(text, "0123456789!*+=^@")
}

const (
	// keyLineLength is less than any program writes in a full line of a key.
	keyLineLength = 40
	// maxKeyGap is the most that stands between two such lines: headers, quotes, or what grep puts before each.
	maxKeyGap = 200
)

// keyLines finds the lines of base64 that follow the heading of a private key. They may be quoted or escaped, as in JSON.
func keyLines(text string, at int) (lines []span) {
	var short span // the last line of a key is shorter
	for last := at; at < len(text) && at-last < maxKeyGap; {
		if strings.HasPrefix(text[at:], "-----END") {
			if len(lines) > 0 && short.start >= last {
				lines = append(lines, short)
			}
			break
		}
		if text[at] == '\\' {
			at += 2
			continue
		}
		if text[at] == '+' && text[at-1] == '\n' { // it may be a diff's
			at++
			continue
		}
		end := runEnd(text, at, "+/=")
		if end-at >= keyLineLength {
			lines, last = append(lines, span{at, end}), end
		} else if end-at >= 4 && short.start < last && end < len(text) && strings.IndexByte("\r\n\\\"' ", text[end]) >= 0 {
			short = span{at, end}
		}
		at = max(end, at+1)
	}
	return lines
}

// unfinishedShape returns where a token, a URL's password or a key's line starts that more text could complete,
// or the length of text.
func unfinishedShape(text string) int {
	word := strings.LastIndexAny(text, " \t\r\n") + 1
	for at := word; at < len(text); at++ {
		if _, end := tokenAt(text, at); end == len(text) {
			return at
		}
	}
	if at := strings.LastIndex(text, "://") + len("://"); at > word+2 && runEnd(text, at, userMarks) == len(text) {
		_, password, _ := strings.Cut(text[at:], ":")
		if strings.Trim(password, "0123456789") != "" && !strings.Contains(password, "@") { // not a port
			return at
		}
	}
	if at := strings.LastIndex(text, "PRIVATE KEY"); at >= 0 && strings.Contains(text[max(0, at-40):at], "-----BEGIN ") {
		rest := at
		if lines := keyLines(text, at); len(lines) > 0 {
			rest = lines[len(lines)-1].start
		}
		if len(text)-rest < maxKeyGap && !strings.Contains(text[at:], "-----END") {
			return rest
		}
	}
	return len(text)
}

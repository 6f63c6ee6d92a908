package llm

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"strconv"
	"strings"
)

const (
	// MaxName is the length of the longest tool name that every service takes.
	MaxName     = 64
	maxIDLength = 40
)

// prepare returns the request in a form that the server accepts, whoever made its history. The original is not changed.
func (d *dialect) prepare(request Request, origin string) Request {
	messages := make([]Message, 0, len(request.Messages))
	ids := callIDs{short: d.has(shortIDs), used: make(map[string]bool, len(request.Messages)/2)}
	for _, m := range request.Messages {
		own := m.Native != nil && m.Native.Origin == origin
		if !own || d.staleNatives[m.Native] {
			m.Native, m.Thought = nil, ""
		}
		if len(m.Images) > 0 && d.refusedImages[&m.Images[0]] {
			m.Images, m.Text = nil, m.Text+m.Images[0].leftOut()
		}
		blank := isBlank(m.Text)
		switch {
		case m.Role == Assistant && blank && len(m.Calls) == 0:
			continue
		case m.Role == Assistant:
			m.Calls = ids.rename(m.Calls, own)
		case blank:
			m.Text = "(empty)"
		}
		if m.Role == ToolResult {
			m.CallID = ids.resultOf(m.CallID)
		}
		messages = append(messages, m)
	}
	request.Messages = messages
	if d.textCalls {
		request = asText(request)
	}
	request.Messages = joinNeighbours(request.Messages)
	return request
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// joinNeighbours makes one message of each run from the same speaker, since many chat templates need them to alternate.
func joinNeighbours(messages []Message) []Message {
	joined := messages[:0]
	for len(messages) > 0 {
		n := 1
		for n < len(messages) && messages[n].Role == messages[0].Role && messages[n].Role != ToolResult {
			n++
		}
		last := messages[n-1]
		if n > 1 {
			texts := make([]string, n)
			last.Images, last.Native = nil, nil
			for i, m := range messages[:n] {
				texts[i], last.Images = m.Text, append(last.Images, m.Images...)
			}
			last.Text = strings.Join(texts, "\n\n")
		}
		joined, messages = append(joined, last), messages[n:]
	}
	return joined
}

// callIDs gives calls ids that are unique and that every service accepts.
// A new id depends only on the history before it, which keeps prompt caches valid.
type callIDs struct {
	short        bool
	used         map[string]bool
	before, sent []Call // the latest assistant message's calls
}

// rename mends ids and names. A model's own ids keep their form, because some models read meaning into it.
func (c *callIDs) rename(calls []Call, own bool) []Call {
	c.before, c.sent = calls, slices.Clone(calls)
	for i := range c.sent {
		call := &c.sent[i]
		if c.short || c.used[call.ID] || !own && !isPlain(call.ID, maxIDLength) {
			call.ID = shortID(call.ID + " " + strconv.Itoa(len(c.used)))
		}
		c.used[call.ID] = true
		if !isPlain(call.Name, MaxName) {
			call.Name = "invalid_name"
		}
		call.Args = cmp.Or(call.Args, "{}")
	}
	return c.sent
}

func (c *callIDs) resultOf(id string) string {
	if i := slices.IndexFunc(c.before, func(call Call) bool { return call.ID == id }); i >= 0 {
		return c.sent[i].ID
	}
	return id
}

// shortID derives nine letters and digits from a seed.
func shortID(seed string) string {
	sum := sha256.Sum256([]byte(seed))
	return base32.StdEncoding.EncodeToString(sum[:10])[:9]
}

// PlainName makes a tool's name one that every service accepts, with underscores for other characters, and cut to [MaxName].
func PlainName(name string) string {
	name = strings.Map(func(r rune) rune {
		if isNotForNames(r) {
			return '_'
		}
		return r
	}, name)
	return name[:min(len(name), MaxName)]
}

func isPlain(word string, longest int) bool {
	return word != "" && len(word) <= longest && !strings.ContainsFunc(word, isNotForNames)
}

// isNotForNames reports whether some service refuses the character in an id or a tool's name.
func isNotForNames(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
}

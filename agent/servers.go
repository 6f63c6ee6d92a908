package agent

import (
	"slices"
	"strings"

	"rein/tools"
)

const serverNote = "MCP server "

// tellOfServers gives the model the notes on MCP servers that its history lacks. As notes they keep the system prompt,
// and so the cache, intact when a server joins late.
func (l *loop) tellOfServers() {
	if l.agent.options.ServerNotes == nil {
		return
	}
	notes := l.agent.options.ServerNotes()
	sizes := make([]int, len(notes))
	for i, text := range notes {
		sizes[i] = len(text)
	}
	for _, text := range notes {
		heading, body, _ := strings.Cut(text, "\n")
		heading = serverNote + heading + "\n"
		if !slices.ContainsFunc(l.thread.entries, func(e entry) bool { return strings.HasPrefix(e.message.Text, notePrefix+heading) }) {
			l.emit(Event{Kind: Noted, Text: heading + tools.Clip(body, fairShare(sizes, l.instructionsRoom()/2))})
		}
	}
}

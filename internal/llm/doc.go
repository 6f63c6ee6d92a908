// Package llm talks to language models: one neutral message type, three wire protocols, and text mode on top of any of them.
//
// What sets one service or model apart is data in quirks.go. [Client.Stream] takes a request through these steps:
//
//	retry.go       repeats attempts; adapt.go changes the dialect when another way of asking may help
//	attempt.go     makes one attempt, which is the rest of this list
//	prepare.go     puts the history into a form that the server accepts; textmode.go does so for text mode
//	*_request.go   writes the protocol's request
//	exchange.go    sends it with the key, and times the server's silence
//	events.go      splits the answer into events
//	*_reply.go     decodes them into a draft
//	draft.go       shows the pieces and builds the reply; think.go and textmode_reader.go read its text
//	ending.go      decides whether that is an answer; written.go finds calls that were left in its text
//	explain.go     turns a failure into an [Error]
package llm

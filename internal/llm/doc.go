// Package llm talks to language models: one neutral message type, three wire protocols, and text ReAct on top of any of them.
//
// [Client.Stream] takes a request through these steps:
//
//	retry.go       repeats attempts, and adapts the dialect to the refusals listed in quirks.go
//	attempt.go     makes one attempt, which is the rest of this list
//	prepare.go     puts the history into a form that the server accepts; react.go does so for text mode
//	*_request.go   hands the protocol's library a request in its own types, and the exchange those fields that rein writes
//	exchange.go    is the libraries' HTTP client: it adds those fields and the key, and times the server's silence
//	events.go      splits the answer into events
//	*_reply.go     decodes them into a draft
//	draft.go       shows the pieces and builds the reply; think.go and react_reader.go read its text
//	explain.go     turns a failure into an [Error]
package llm

package llm

const (
	messageTokens = 4    // the role and its markers
	imageTokens   = 1500 // a screenshot, once the service has scaled it
)

// tokensIn takes a token to be 3.5 bytes. That suits code and English, and Chinese too,
// where a character is three bytes and a little under one token.
func tokensIn(bytes int) int { return (2*bytes + 6) / 7 }

// Tokens estimates the message's share of the context window.
func (m Message) Tokens() int {
	size := len(m.Text)
	if m.Native != nil {
		size += len(m.Thought)
	}
	for _, call := range m.Calls {
		size += len(call.Name) + len(call.Args)
	}
	total := tokensIn(size) + messageTokens*(1+len(m.Calls))
	for _, image := range m.Images {
		total += image.tokens()
	}
	return total
}

// Estimate guesses the input tokens of a request without reading its text.
func Estimate(request Request) int {
	total := tokensIn(len(request.System))
	for _, tool := range request.Tools {
		total += messageTokens + tokensIn(len(tool.Name)+len(tool.Description)+len(tool.Schema))
	}
	for _, message := range request.Messages {
		total += message.Tokens()
	}
	return total
}

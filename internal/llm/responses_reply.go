package llm

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// responsesDecoder reads the events of OpenAI's Responses protocol.
type responsesDecoder struct {
	layout
	items map[int]*itemState // by output index
}

func newResponsesDecoder(answer *draft) decoder {
	return &responsesDecoder{layout: layout{draft: answer}, items: map[int]*itemState{}}
}

// itemState is how much of an output item has been taken in. Deltas, the item's end and the response's end each repeat it.
type itemState struct {
	call     *draftCall
	streamed bool
}

// eventFields is go-openai's event without its UnmarshalJSON, which would keep responsesEvent from adding to it.
type eventFields openai.ResponseStreamEvent

// responsesEvent is go-openai's event, with fuller types in three places.
type responsesEvent struct {
	eventFields
	Item     responsesItem   `json:"item"`
	Response *response       `json:"response"`
	Error    json.RawMessage `json:"error"` // in whichever shape a relay gives it
}

// responsesItem adds what must go back to the server, and takes arguments as an object too.
type responsesItem struct {
	openai.ResponseOutputItem
	Phase     string      `json:"phase"`
	Encrypted string      `json:"encrypted_content"`
	Arguments looseString `json:"arguments"`
}

// response gives the output a type, and adds a relay's error and cost.
type response struct {
	openai.CreateResponseResponse
	Output []responsesItem `json:"output"`
	Error  json.RawMessage `json:"error"`
	Usage  struct {
		openai.ResponseUsage
		Cost json.RawMessage `json:"cost"`
	} `json:"usage"`
}

// reasoningItem is reasoning as it is stored and sent back. Unlike go-openai's item, it keeps an empty summary, which is required.
type reasoningItem struct {
	Type      string                       `json:"type"`
	ID        string                       `json:"id,omitempty"`
	Summary   []openai.ResponseSummaryPart `json:"summary"`
	Encrypted string                       `json:"encrypted_content"`
}

func (r *responsesDecoder) decode(data []byte) error {
	var event responsesEvent
	if err := decodeEvent(data, &event); err != nil {
		return err
	}
	if event.Type == openai.ResponseStreamEventError || isSet(event.Error) {
		return &refusal{body: data}
	}
	switch event.Type {
	case openai.ResponseStreamEventOutputTextDelta, openai.ResponseStreamEventRefusalDelta:
		r.item(event.OutputIndex).streamed = true
		r.addText(event.Delta)
	case openai.ResponseStreamEventReasoningSummaryTextDelta, openai.ResponseStreamEventReasoningTextDelta:
		r.item(event.OutputIndex).streamed = true
		r.addThought(event.Delta)
	case openai.ResponseStreamEventReasoningSummaryPartAdded:
		if event.SummaryIndex > 0 {
			r.addThought("\n\n")
		}
	case openai.ResponseStreamEventOutputItemAdded:
		if event.Item.Type == "function_call" {
			*r.item(event.OutputIndex) = itemState{call: r.openCall(event.Item.CallID, event.Item.Name)}
		}
	case openai.ResponseStreamEventFunctionArgumentsDelta:
		if call := r.item(event.OutputIndex).call; call != nil {
			r.addArgs(call, event.Delta)
		}
	case openai.ResponseStreamEventOutputItemDone:
		r.closeItem(r.item(event.OutputIndex), event.Item)
		delete(r.items, event.OutputIndex) // some relays give every item the same index
	case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete, openai.ResponseStreamEventFailed:
		final := cmp.Or(event.Response, &response{})
		final.Status = cmp.Or(final.Status, openai.ResponseStatus(strings.TrimPrefix(string(event.Type), "response.")))
		return r.close(final)
	case "":
		return r.decodeWhole(data)
	}
	return nil
}

// decodeWhole reads an object that is no event: an answer that was not streamed, or an error in its place.
func (r *responsesDecoder) decodeWhole(data []byte) error {
	var whole response
	switch err := decodeEvent(data, &whole); {
	case err != nil:
		return err
	case whole.Output != nil:
		return r.close(&whole)
	case r.events == 1:
		return &refusal{body: data}
	}
	return nil
}

func (r *responsesDecoder) item(index int) *itemState {
	if r.items[index] == nil {
		r.items[index] = &itemState{}
		r.parts = max(r.parts, len(r.items))
	}
	return r.items[index]
}

func (r *responsesDecoder) closeItem(state *itemState, item responsesItem) {
	switch item.Type {
	case "message":
		if !state.streamed {
			r.addText(strings.Join(item.texts(), ""))
		}
		r.place(slot{TextEnd: r.text.Len(), Phase: item.Phase})
	case "reasoning":
		if !state.streamed {
			r.addThought(strings.Join(item.texts(), "\n\n"))
		}
		if item.Encrypted != "" { // without it the server would look for a stored item
			summary := append([]openai.ResponseSummaryPart{}, item.Summary...)
			r.place(slot{Reasoning: encoded(reasoningItem{Type: item.Type, ID: item.ID, Summary: summary, Encrypted: item.Encrypted})})
		}
	case "function_call":
		if state.call == nil {
			state.call = r.openCall(item.CallID, item.Name)
		}
		call := state.call
		call.id, call.name = cmp.Or(item.CallID, call.id), cmp.Or(item.Name, call.name)
		if args := string(item.Arguments); args != "" && args != call.args.String() {
			call.args.Reset()
			r.addArgs(call, args)
		}
		r.place(slot{Call: true})
	}
}

func (item responsesItem) texts() []string {
	var texts []string
	for _, part := range item.Summary {
		texts = append(texts, part.Text)
	}
	for _, part := range item.Content {
		texts = append(texts, part.Text+part.Refusal)
	}
	return texts
}

func (r *responsesDecoder) close(final *response) error {
	if isSet(final.Error) {
		return &refusal{body: final.Error}
	}
	// Relays renumber the final list, so it supplies only the kinds of item that the events did not.
	missing := map[string]bool{"reasoning": r.size == 0, "message": !r.wrote, "function_call": len(r.calls) == 0}
	for _, item := range final.Output {
		if missing[item.Type] {
			r.closeItem(&itemState{}, item)
		}
	}
	r.usage = Usage{Input: final.Usage.InputTokens, Output: final.Usage.OutputTokens}
	if details := final.Usage.InputTokensDetails; details != nil {
		r.usage.Cached, r.usage.CacheWrite = details.CachedTokens, details.CacheWriteTokens
	}
	r.usage.takeCost(final.Usage.Cost)
	switch final.Status {
	case openai.ResponseStatusIncomplete:
		r.cut = true
		if details := final.IncompleteDetails; details != nil && details.Reason != "" {
			return r.end(details.Reason)
		}
	case openai.ResponseStatusFailed, openai.ResponseStatusCancelled:
		return r.end("error")
	}
	return r.end("stop")
}

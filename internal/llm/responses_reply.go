package llm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// responsesDecoder reads the events of OpenAI's Responses protocol.
type responsesDecoder struct {
	layout
	open []*openItem
}

func newResponsesDecoder(answer *draft) decoder {
	return &responsesDecoder{layout: layout{draft: answer}}
}

// The kinds of output item. Every call is of the last kind, whatever its type.
const messageItem, reasoningItem, callItem = "message", "reasoning", "function_call"

// messageGap stands between the texts of two messages in one reply.
const messageGap = "\n\n"

// itemName is how an event says which output item it belongs to.
type itemName struct {
	kind, id, callID string
	index            *int
}

// openItem is how much of an output item has been taken in. Deltas, the item's end and the response's end each repeat it.
type openItem struct {
	itemName
	call     *draftCall
	streamed bool
}

type responsesEvent struct {
	Type     string          `json:"type"`
	Delta    string          `json:"delta"`
	ItemID   string          `json:"item_id"`
	Index    *int            `json:"output_index"`
	Item     responsesItem   `json:"item"`
	Response *response       `json:"response"`
	Error    json.RawMessage `json:"error"` // in whichever shape a relay gives it
}

type responsesItem struct {
	Type string `json:"type"`
	ID   string `json:"id"`

	Content []struct{ Text, Refusal string } `json:"content"`
	Phase   string                           `json:"phase"`

	Summary   []summaryPart `json:"summary"`
	Encrypted string        `json:"encrypted_content"`

	CallID    string          `json:"call_id"`
	Name      string          `json:"name"`
	Arguments looseString     `json:"arguments"`
	Input     looseString     `json:"input"`     // of a custom_tool_call
	Operation *patchOperation `json:"operation"` // of an apply_patch_call
}

// asFunctionCall gives the other kinds of call the form in which they go back to the server.
func (item responsesItem) asFunctionCall() responsesItem {
	switch item.Type {
	case "custom_tool_call":
		item.Type, item.Arguments = callItem, item.Input
	case "apply_patch_call":
		item.Type, item.Name = callItem, PatchTool
		if item.Operation != nil {
			item.Arguments = looseString(item.Operation.patch())
		}
	}
	return item
}

func (item responsesItem) name(index *int) itemName {
	return itemName{item.Type, item.ID, item.CallID, index}
}

type response struct {
	Status     string                  `json:"status"`
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Output     []responsesItem         `json:"output"`
	Error      json.RawMessage         `json:"error"`
	Usage      struct {
		Input   int             `json:"input_tokens"`
		Output  int             `json:"output_tokens"`
		Details cachedTokens    `json:"input_tokens_details"`
		Cost    json.RawMessage `json:"cost"` // from a relay
	} `json:"usage"`
}

// storedReasoning is reasoning as it is stored and sent back. Its summary is required, even if empty.
type storedReasoning struct {
	Type      string        `json:"type"`
	ID        string        `json:"id,omitempty"`
	Summary   []summaryPart `json:"summary"`
	Encrypted string        `json:"encrypted_content"`
}

type summaryPart struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func (r *responsesDecoder) decode(data []byte) error {
	var event responsesEvent
	if err := decodeEvent(data, &event); err != nil {
		return err
	}
	if event.Type == "error" || isSet(event.Error) {
		return &refusal{body: data}
	}
	item := event.Item.asFunctionCall()
	of := func(kind string) *openItem { return r.find(itemName{kind: kind, id: event.ItemID, index: event.Index}) }
	switch event.Type {
	case "response.output_text.delta", "response.refusal.delta":
		r.addMessageText(of(messageItem), event.Delta)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		of(reasoningItem).streamed = true
		r.addThought(event.Delta)
	case "response.reasoning_summary_part.added":
		if r.thought.Len() > 0 {
			r.addThought("\n\n")
		}
	case "response.output_item.added":
		if added := r.add(item.name(event.Index)); item.Type == callItem {
			added.call = r.openCall(item.CallID, item.Name)
		}
	case "response.function_call_arguments.delta", "response.custom_tool_call_input.delta":
		if call := of(callItem).call; call != nil {
			r.addArgs(call, event.Delta)
		}
	case "response.output_item.done":
		r.closeItem(r.find(item.name(event.Index)), item)
	case "response.completed", "response.incomplete", "response.failed":
		final := cmp.Or(event.Response, &response{})
		final.Status = cmp.Or(final.Status, strings.TrimPrefix(event.Type, "response."))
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

// find returns the open item that an event belongs to, or opens one. No one way of naming it works everywhere:
// llama.cpp gives no index, some relays give all items the same, and others give each event a new id.
func (r *responsesDecoder) find(name itemName) *openItem {
	if found := r.withID(name); found != nil {
		return found
	}
	for _, item := range slices.Backward(r.open) {
		if item.kind == name.kind && (name.index == nil || item.index == nil || *item.index == *name.index) {
			return item
		}
	}
	return r.add(name)
}

// withID prefers the call's id to the item's, and the item at the same index to another with the same id.
func (r *responsesDecoder) withID(name itemName) (found *openItem) {
	for _, item := range slices.Backward(r.open) {
		same := name.id != "" && name.id == cmp.Or(item.id, item.callID)
		if name.callID != "" && item.callID != "" {
			same = name.callID == item.callID
		}
		if same && item.kind == name.kind && (found == nil || item.index != nil && name.index != nil && *item.index == *name.index) {
			found = item
		}
	}
	return found
}

func (r *responsesDecoder) add(name itemName) *openItem {
	item := &openItem{itemName: name}
	r.open = append(r.open, item)
	r.parts = max(r.parts, len(r.open))
	return item
}

func (r *responsesDecoder) addMessageText(state *openItem, text string) {
	if !state.streamed && r.wrote && text != "" {
		r.addText(messageGap)
	}
	state.streamed = state.streamed || text != ""
	r.addText(text)
}

func (r *responsesDecoder) closeItem(state *openItem, item responsesItem) {
	r.open = slices.DeleteFunc(r.open, func(open *openItem) bool { return open == state })
	switch item.Type {
	case messageItem:
		if !state.streamed {
			r.addMessageText(state, strings.Join(item.texts(), ""))
		}
		r.place(slot{TextEnd: r.text.Len(), Phase: item.Phase})
		r.endsSilently = r.endsSilently || item.Phase == "final_answer"
	case reasoningItem:
		if !state.streamed {
			r.addThought(strings.Join(item.texts(), "\n\n"))
		}
		if item.Encrypted != "" { // without it the server would look for a stored item
			summary := append([]summaryPart{}, item.Summary...)
			r.place(slot{Verbatim: encoded(storedReasoning{Type: item.Type, ID: item.ID, Summary: summary, Encrypted: item.Encrypted})})
		}
	case callItem:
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
	missing := map[string]bool{reasoningItem: r.size == 0, messageItem: !r.wrote, callItem: len(r.calls) == 0}
	for _, item := range final.Output {
		item = item.asFunctionCall()
		if unfinished := r.withID(item.name(nil)); unfinished != nil {
			r.closeItem(unfinished, item)
		} else if missing[item.Type] {
			r.closeItem(&openItem{}, item)
		}
	}
	r.setCommentaryAside()
	used := final.Usage
	r.usage = Usage{Input: used.Input, Output: used.Output, Cached: used.Details.Cached, CacheWrite: used.Details.CacheWrite}
	r.usage.takeCost(used.Cost)
	switch final.Status {
	case "incomplete":
		r.cut = true
		return r.end(cmp.Or(final.Incomplete.Reason, "stop"))
	case "failed", "cancelled":
		return r.end("error")
	}
	return r.end("stop")
}

// setCommentaryAside makes a Thought of the remarks that a model makes on its way to a final answer.
// They still go back to it as the messages that they were.
func (r *responsesDecoder) setCommentaryAside() {
	const commentary = "commentary"
	answered := slices.ContainsFunc(r.slots, func(s slot) bool { return s.TextEnd > 0 && s.Phase != commentary })
	if !answered || len(r.calls) > 0 || r.step != nil {
		return
	}
	text, start := r.text.String(), 0
	r.text.Reset()
	for i, s := range r.slots {
		if s.TextEnd == 0 {
			continue
		}
		s.text, start = text[start:s.TextEnd], s.TextEnd
		if s.Phase == commentary {
			r.slots[i] = slot{Verbatim: encoded(responsesOutput(s))}
			appendParagraph(&r.thought, s.text)
		} else {
			appendParagraph(&r.text, s.text)
			r.slots[i].TextEnd = r.text.Len()
		}
	}
	r.text.WriteString(text[start:])
}

func appendParagraph(to *strings.Builder, text string) {
	if to.Len() > 0 && text != "" {
		to.WriteString(messageGap)
	}
	to.WriteString(strings.TrimPrefix(text, messageGap))
}

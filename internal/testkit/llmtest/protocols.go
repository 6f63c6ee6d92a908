package llmtest

import (
	"encoding/json"
	"maps"
)

// Each protocol has a method here that streams the reply, and returns it as the one object that it is when not streamed.

func with(base, more object) object {
	joined := maps.Clone(base)
	maps.Copy(joined, more)
	return joined
}

func (s *stream) chat() object {
	r := s.reply
	chunk := func(delta object) object {
		choices := []object{{"index": 0, "delta": delta, "finish_reason": nil}}
		return object{"id": "chatcmpl-1", "object": "chat.completion.chunk", "model": s.request.Model, "choices": choices}
	}
	s.event("", chunk(object{"role": "assistant"}))
	s.pieces(r.Thought, "", chunk(object{"reasoning_content": blank}))
	s.pieces(r.Text, "", chunk(object{"content": blank}))
	var calls []object
	for i, call := range r.Calls {
		head := object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": ""}}
		s.event("", chunk(object{"tool_calls": []object{with(head, object{"index": i})}}))
		s.pieces(call.Args, "", chunk(object{"tool_calls": []object{{"index": i, "function": object{"arguments": blank}}}}))
		calls = append(calls, with(head, object{"function": object{"name": call.Name, "arguments": call.Args}}))
	}
	reason := s.ending("stop", "tool_calls", "length")
	usage := s.usage(object{
		"prompt_tokens": r.Usage.Input, "completion_tokens": r.Usage.Output,
		"prompt_tokens_details": object{"cached_tokens": r.Usage.Cached, "cache_write_tokens": r.Usage.CacheWrite},
	})
	s.event("", object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": reason}}})
	s.event("", object{"choices": []object{}, "usage": usage})
	if !r.Whole {
		s.write("data: [DONE]\n\n")
	}
	message := object{"role": "assistant", "content": r.Text, "reasoning_content": r.Thought, "tool_calls": calls}
	return object{"object": "chat.completion", "choices": []object{{"message": message, "finish_reason": reason}}, "usage": usage}
}

func (s *stream) responses() object {
	r, output := s.reply, []object{}
	item := func(head object, text, kind string, rest object) {
		at := object{"output_index": len(output)}
		s.event("response.output_item.added", with(at, object{"item": head}))
		s.pieces(text, "response."+kind+".delta", with(at, object{"delta": blank}))
		output = append(output, with(head, rest))
		s.event("response.output_item.done", with(at, object{"item": with(head, rest)}))
	}
	s.event("response.created", object{"response": object{"status": "in_progress"}})
	if r.Thought != "" {
		item(object{"type": "reasoning", "id": "rs_1"}, r.Thought, "reasoning_summary_text",
			object{"summary": []object{{"type": "summary_text", "text": r.Thought}}, "encrypted_content": s.request.seal(r.Thought)})
	}
	if r.Text != "" {
		item(object{"type": "message", "role": "assistant"}, r.Text, "output_text",
			object{"content": []object{{"type": "output_text", "text": r.Text}}})
	}
	for _, call := range r.Calls {
		item(object{"type": "function_call", "call_id": call.ID, "name": call.Name}, call.Args, "function_call_arguments",
			object{"arguments": call.Args})
	}
	status := s.ending("completed", "completed", "incomplete")
	response := object{"object": "response", "status": status, "error": nil, "output": output, "usage": s.usage(object{
		"input_tokens": r.Usage.Input, "output_tokens": r.Usage.Output,
		"input_tokens_details": object{"cached_tokens": r.Usage.Cached, "cache_write_tokens": r.Usage.CacheWrite},
	})}
	if r.Cut {
		response["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	s.event("response."+status, object{"response": response})
	return response
}

func (s *stream) messages() object {
	r, content := s.reply, []object{}
	block := func(head object, text, kind, field string, rest object) {
		at := object{"index": len(content)}
		s.event("content_block_start", with(at, object{"content_block": head}))
		s.pieces(text, "content_block_delta", with(at, object{"delta": object{"type": kind + "_delta", field: blank}}))
		if signature, signed := rest["signature"]; signed {
			s.event("content_block_delta", with(at, object{"delta": object{"type": "signature_delta", "signature": signature}}))
		}
		s.event("content_block_stop", at)
		content = append(content, with(head, rest))
	}
	input := object{
		"input_tokens": r.Usage.Input - r.Usage.Cached - r.Usage.CacheWrite, "output_tokens": 1,
		"cache_read_input_tokens": r.Usage.Cached, "cache_creation_input_tokens": r.Usage.CacheWrite,
	}
	s.event("message_start", object{"message": object{"type": "message", "role": "assistant", "content": content, "usage": s.usage(input)}})
	if r.Thought != "" {
		block(object{"type": "thinking", "thinking": ""}, r.Thought, "thinking", "thinking",
			object{"thinking": r.Thought, "signature": s.request.seal(r.Thought)})
	}
	if r.Text != "" {
		block(object{"type": "text", "text": ""}, r.Text, "text", "text", object{"text": r.Text})
	}
	for _, call := range r.Calls {
		block(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}}, call.Args, "input_json", "partial_json",
			object{"input": json.RawMessage(call.Args)})
	}
	reason, output := s.ending("end_turn", "tool_use", "max_tokens"), object{"output_tokens": r.Usage.Output}
	s.event("message_delta", object{"delta": object{"stop_reason": reason}, "usage": s.usage(output)})
	s.event("message_stop", object{})
	return object{"type": "message", "role": "assistant", "content": content, "stop_reason": reason, "usage": s.usage(with(input, output))}
}

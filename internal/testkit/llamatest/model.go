package llamatest

import (
	"fmt"
	"slices"

	"rein/internal/testkit/llmtest"
)

// The model is a lookup table in the shape of a transformer. Its one layer is all zeros and passes its input on,
// so the last token alone decides the next. A reply is a few made-up tokens, each of which leads to the next.
// The chat template counts the replies so far, and ends the prompt with the token that leads to the next reply.
const chatTemplate = `{%- set seen = namespace(replies=0) %}
{%- for tool in tools or [] %}{{ '<tool>' }}{{ tool | tojson }}{{ '</tool>\n' }}{% endfor %}
{%- for message in messages %}
  {{- '<|im_start|>' + message.role + '\n' + (message.content or '') }}
  {%- if message.role == 'assistant' %}{% set seen.replies = seen.replies + 1 %}{% endif %}
  {%- for call in message.tool_calls or [] %}
    {{- '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' + (call.function.arguments | tojson) + '}\n</tool_call>' }}
  {%- endfor %}
  {{- '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n<|reply ' }}{{ seen.replies }}{{ '|>' }}{% endif %}`

// width is the length of a token's vector. Each made-up token takes one of its places, and all others share the first.
const width = 64

// The kinds of token.
const (
	controlToken int32 = 3
	madeUpToken  int32 = 4
	byteToken    int32 = 6
)

// The first tokens are these.
const unknownID, startID, endID = 0, 1, 2

// table is the vocabulary, and which token follows each made-up one. After any other, the reply ends.
type table struct {
	tokens []string
	kinds  []int32
	links  [][2]int
}

func (t *table) add(token string, kind int32) int {
	t.tokens, t.kinds = append(t.tokens, token), append(t.kinds, kind)
	return len(t.tokens) - 1
}

// newTable spells a prompt byte by byte. No two replies may share their text or a call, since a token has one successor.
func newTable(script []llmtest.Reply) *table {
	t := &table{}
	for _, token := range []string{"<unk>", "<|im_start|>", "<|im_end|>"} {
		t.add(token, controlToken)
	}
	for b := range 256 {
		t.add(fmt.Sprintf("<0x%02X>", b), byteToken)
	}
	for n, reply := range script {
		last := t.add(fmt.Sprintf("<|reply %d|>", n), madeUpToken)
		pieces := []string{reply.Text}
		for _, call := range reply.Calls {
			pieces = append(pieces, fmt.Sprintf("<tool_call>\n{\"name\": %q, \"arguments\": %s}\n</tool_call>", call.Name, call.Args))
		}
		for _, piece := range pieces {
			if piece != "" {
				next := t.add(piece, madeUpToken)
				t.links, last = append(t.links, [2]int{last, next}), next
			}
		}
	}
	return t
}

// weights returns, as one row for each token, its vector and the vector that calls for it.
func (t *table) weights() (embedding, output []float32) {
	const certain = 30 // a score that leaves sampling no choice
	embedding, output = make([]float32, len(t.tokens)*width), make([]float32, len(t.tokens)*width)
	for id := range t.tokens {
		embedding[id*width] = 1
	}
	output[endID*width] = certain
	for i, link := range t.links {
		from, to, place := link[0]*width, link[1]*width, i+1
		embedding[from], embedding[from+place], output[to+place] = 0, 1, certain
	}
	return embedding, output
}

// modelFile is a model that gives the replies in order.
func modelFile(script []llmtest.Reply) []byte {
	t, file := newTable(script), &gguf{}
	file.setText("general.architecture", "llama")
	for key, count := range map[string]int{
		"llama.context_length": window, "llama.block_count": 1, "llama.attention.head_count": 1,
		"llama.embedding_length": width, "llama.feed_forward_length": width,
		"tokenizer.ggml.unknown_token_id": unknownID, "tokenizer.ggml.bos_token_id": startID, "tokenizer.ggml.eos_token_id": endID,
	} {
		file.setCount(key, count)
	}
	file.set("llama.attention.layer_norm_rms_epsilon", ggufFloat32, appendNumber(nil, float32(1e-6)))

	var spellings []byte
	for _, token := range t.tokens {
		spellings = appendText(spellings, token)
	}
	file.setText("tokenizer.ggml.model", "llama")
	file.setText("tokenizer.chat_template", chatTemplate)
	file.setList("tokenizer.ggml.tokens", ggufString, len(t.tokens), spellings)
	file.setList("tokenizer.ggml.token_type", ggufInt32, len(t.kinds), appendNumber(nil, t.kinds))

	embedding, output := t.weights()
	file.addTensor("token_embd.weight", embedding)
	file.addTensor("output.weight", output)
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		file.addTensor(name+".weight", slices.Repeat([]float32{1}, width))
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		file.addTensor("blk.0."+name+".weight", make([]float32, width*width))
	}
	return file.bytes()
}

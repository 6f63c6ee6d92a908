package llm_test

import (
	"fmt"
	"strings"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit/llmtest"
)

const sourceLine = "\tif err := check(\"value\", limit); err != nil { // 检查\n"

// replay times whole requests against a recorded body, so that only the client's own work counts.
func replay(b *testing.B, m mode, reply llmtest.Reply, r llm.Request) {
	body := record(b, m, reply)
	client := m.client(b, "http://127.0.0.1")
	client.AnswerWith(body)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := client.AskOnce(b.Context(), r); err != nil {
			b.Fatal(err)
		}
	}
}

// usualTools is about as large as rein's own list.
func usualTools() []llm.Tool {
	const text = `{"type":"string","description":"What the argument means"}`
	schema := []byte(`{"type":"object","properties":{"a":` + text + `,"b":` + text + `},"required":["a"]}`)
	var tools []llm.Tool
	for i := range 11 {
		tools = append(tools, llm.Tool{Name: fmt.Sprint("tool_", i), Description: strings.Repeat("What it does. ", 7), Schema: schema})
	}
	return tools
}

// BenchmarkStep sends a history in which each result is 2 KB of source.
func BenchmarkStep(b *testing.B) {
	for _, m := range modes[:4] {
		for _, length := range []int{2, 200} {
			b.Run(fmt.Sprintf("%s/%d", m.name, length), func(b *testing.B) {
				var history []llm.Message
				for i := range length / 2 {
					history = append(history, called(fmt.Sprint("call_", i))...)
					history[len(history)-1].Text = strings.Repeat(sourceLine, 2048/len(sourceLine))
				}
				r := request(history...)
				r.Tools = usualTools()
				replay(b, m, llmtest.Use("list_dir", nil), r)
			})
		}
	}
}

// BenchmarkPieces shows that a piece costs the same in a small reply and in a large one.
func BenchmarkPieces(b *testing.B) {
	text := func(size int) string { return strings.Repeat(sourceLine, size/len(sourceLine)) }
	for _, m := range modes[:4] {
		for _, test := range []struct {
			name  string
			reply llmtest.Reply
		}{
			{"answer-2KB", llmtest.Say(text(2 << 10))},
			{"answer-200KB", llmtest.Say(text(200 << 10))},
			{"argument-10KB", llmtest.Use("read_file", llmtest.Args{"path": text(10 << 10)})},
			{"argument-1MB", llmtest.Use("read_file", llmtest.Args{"path": text(1 << 20)})},
		} {
			b.Run(m.name+"/"+test.name, func(b *testing.B) {
				test.reply.Piece = 4
				size := len(test.reply.Text)
				for _, call := range test.reply.Calls {
					size += len(call.Args)
				}
				replay(b, m, test.reply, request())
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size/4), "ns/piece")
			})
		}
	}
}

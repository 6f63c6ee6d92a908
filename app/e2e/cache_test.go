//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// workMix describes a long task: how often each kind of call comes, and the median bytes of what it brings.
type workMix struct {
	name                         string
	read, grep, test, edit, make share
	thought                      share // how many replies of a hundred have reasoning
}

type share struct{ percent, bytes int }

var (
	featureWork = workMix{"feature", share{35, 6000}, share{15, 1500}, share{20, 1500}, share{25, 600}, share{5, 3000}, share{40, 700}}
	bugHunt     = workMix{"bug hunt", share{25, 3000}, share{25, 2500}, share{40, 5000}, share{10, 300}, share{0, 0}, share{90, 1200}}
	newProject  = workMix{"new project", share{10, 4000}, share{5, 800}, share{25, 1000}, share{30, 1000}, share{30, 5000}, share{60, 1000}}
)

var wireFormats = map[string][]string{
	"chat": {"--protocol", "chat"}, "responses": {"--protocol", "responses"}, "messages": {"--protocol", "messages"}, "text": {"--tool-calls", "text"},
}

func TestALongTaskIsServedFromThePrefixCache(t *testing.T) {
	for _, name := range []string{"chat", "messages"} { // the two kinds of cache
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if bill := runLongTask(t, featureWork, 128_000, wireFormats[name]); bill.uncachedPercent() >= 5 {
				t.Errorf("%.1f%% of the input was uncached: %+v", bill.uncachedPercent(), bill)
			}
		})
	}
}

// BenchmarkUncachedInput counts tokens, so one run is exact on any machine.
func BenchmarkUncachedInput(b *testing.B) {
	for _, mix := range []workMix{featureWork, bugHunt, newProject} {
		for _, window := range []int{128_000, 32_000} {
			for name, flags := range wireFormats {
				b.Run(fmt.Sprint(mix.name, "/", window, "/", name), func(b *testing.B) {
					var bill inputBill
					for b.Loop() {
						bill = runLongTask(b, mix, window, flags)
					}
					b.ReportMetric(bill.uncachedPercent(), "uncached-%")
					b.ReportMetric(float64(bill.input/1000), "input-ktokens")
					b.ReportMetric(float64(bill.uncached/1000), "uncached-ktokens")
					b.ReportMetric(float64(bill.rewrites), "rewrites")
					b.ReportMetric(float64(bill.summaries), "summaries")
				})
			}
		}
	}
}

// runLongTask takes 300 steps with real tools, and a message from the user after every 30.
func runLongTask(t testing.TB, mix workMix, window int, flags []string) inputBill {
	const turns, steps = 10, 30
	f := bareFixture(t)
	task := scriptedTask{f, mix, rand.New(rand.NewPCG(5, 6))}
	var script []llmtest.Reply
	for range turns {
		for range steps {
			script = append(script, task.step(len(script)))
		}
		script = append(script, llmtest.Say(task.text(1200)))
	}
	summary, next := llmtest.Say(task.text(5000)), 0
	f.talkTo(llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
		reply := summary
		if len(r.Tools) > 0 {
			reply, next = script[next], next+1
		}
		reply.Usage = llm.Usage{Input: tokensOf(len(r.Body)), Output: tokensOf(len(fmt.Sprint(reply.Thought, reply.Text, reply.Calls)))}
		return reply
	}))
	f.model.SetWindow(window, true)
	args := slices.Concat(flags, []string{"-p", "--approve", "all"})
	for turn := range turns {
		if turn == 1 {
			args = append(args, "-c")
		}
		f.run(0, append(args, task.text(300))...)
	}
	testkit.Equal(t, next, len(script))
	return billOf(t, f.model.Requests())
}

func tokensOf(bytes int) int { return bytes * 2 / 7 }

// scriptedTask makes up the model's steps, and the files that they need.
type scriptedTask struct {
	*fixture
	mix    workMix
	random *rand.Rand
}

// text returns lines of code. Their size is log-normal, as that of real output is: one in six is over twice the median.
func (s scriptedTask) text(median int) string {
	size := float64(median) * math.Exp(0.8*s.random.NormFloat64())
	var text strings.Builder
	for float64(text.Len()) < size {
		fmt.Fprintf(&text, "if err := load%d(ctx, \"part\"); err != nil {\n\treturn err\n}\n", s.random.IntN(1e6))
	}
	return text.String()
}

func (s scriptedTask) step(n int) llmtest.Reply {
	reply := llmtest.Calling("Now the next part.", s.call(fmt.Sprintf("part%d.go", n)))
	if s.random.IntN(100) < s.mix.thought.percent {
		reply.Thought = s.text(s.mix.thought.bytes)
	}
	return reply
}

func (s scriptedTask) call(file string) llmtest.Call {
	mix, roll := s.mix, s.random.IntN(100)
	falls := func(on share) bool { roll -= on.percent; return roll < 0 }
	switch {
	case falls(mix.read):
		s.write(file, s.text(mix.read.bytes))
		return llmtest.Read(file)
	case falls(mix.grep):
		s.write(file, s.text(mix.grep.bytes))
		return llmtest.Tool("grep", llmtest.Args{"pattern": "load", "path": file})
	case falls(mix.test):
		s.write(file, s.text(mix.test.bytes))
		return llmtest.Run("cat " + file)
	case falls(mix.edit):
		old := s.text(mix.edit.bytes / 2)
		s.write(file, old)
		return llmtest.Edit(file, old, s.text(mix.edit.bytes/2))
	}
	return llmtest.Write(file, s.text(mix.make.bytes))
}

// inputBill adds up the tokens of all requests, those for a summary included.
type inputBill struct {
	input, uncached int
	rewrites        int // requests that do not start with the whole of the one before
	summaries       int
}

func (b inputBill) uncachedPercent() float64 { return 100 * float64(b.uncached) / float64(b.input) }

// billOf plays a provider's cache, which never expires. Chat and Responses serve any prefix of an earlier request.
// Messages stores a prefix only where a mark ends it, and finds one only within 20 blocks before a mark.
func billOf(t testing.TB, requests []llmtest.Request) (bill inputBill) {
	const lookBack = 20
	stored, seed, previous := map[uint64]bool{}, maphash.MakeSeed(), 0
	for _, request := range requests {
		blocks, automatic := blocksOf(t, request.Body), request.Protocol != llm.Messages
		var prefix maphash.Hash
		prefix.SetSeed(seed)
		size, cached := 0, 0
		for i, block := range blocks {
			written, _ := prefix.Write(bytes.Replace(block, cacheMark, nil, 1))
			size += written
			if stored[prefix.Sum64()] && (automatic || slices.ContainsFunc(blocks[i:min(i+lookBack, len(blocks))], isMarked)) {
				cached = size
			}
			if automatic || isMarked(block) {
				stored[prefix.Sum64()] = true
			}
		}
		bill.input, bill.uncached = bill.input+tokensOf(size), bill.uncached+tokensOf(size-cached)
		if len(request.Tools) == 0 {
			bill.summaries++
			continue
		}
		if cached < previous {
			bill.rewrites++
		}
		previous = size
	}
	return bill
}

var cacheMark = []byte(`,"cache_control":{"type":"ephemeral"}`)

func isMarked(block json.RawMessage) bool { return bytes.HasSuffix(block[:len(block)-1], cacheMark) }

// blocksOf splits a body in the order in which a provider reads it: the tools, the system prompt, the history.
func blocksOf(t testing.TB, body []byte) []json.RawMessage {
	var request struct {
		Instructions                   json.RawMessage
		Tools, System, Input, Messages []json.RawMessage
	}
	testkit.Must(t, json.Unmarshal(body, &request))
	blocks := slices.Concat(request.Tools, request.System)
	if request.Instructions != nil {
		blocks = append(blocks, request.Instructions)
	}
	if request.System == nil {
		return slices.Concat(blocks, request.Input, request.Messages)
	}
	for _, message := range request.Messages {
		var turn struct{ Content []json.RawMessage }
		testkit.Must(t, json.Unmarshal(message, &turn))
		blocks = append(blocks, turn.Content...)
	}
	return blocks
}

//go:build linux

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rein/agent"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/internal/testkit/termtest"
)

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func median(times []time.Duration) float64 {
	return milliseconds(slices.Sorted(slices.Values(times))[len(times)/2])
}

// megabytes reads a figure such as VmHWM from one of a process's files in /proc.
func megabytes(pid int, file, field string) float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	kilobytes, _ := strconv.ParseFloat(string(regexp.MustCompile(field + `:\s+(\d+)`).FindSubmatch(text)[1]), 64)
	return kilobytes / 1024
}

func cpuTime(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// prose is seeded English and Chinese text.
func prose(random *rand.Rand, count int) string {
	words := strings.Fields("the a parser reads each module before writing its output 解析 模块 输出 quickly")
	text := make([]string, count)
	for i := range text {
		text[i] = words[random.IntN(len(words))]
	}
	return strings.Join(text, " ")
}

// markdown is an answer of at least size bytes, with headings, lists and code.
func markdown(size int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, "## %s\n\n%s **%s**\n\n- %s\n\n```go\n%s```\n\n",
			prose(random, 3), prose(random, 50), prose(random, 2), prose(random, 8), numberedRows("\tif err := load%d(ctx); err != nil { return err }", 8))
	}
	return text.String()
}

// plant fills the workspace with distinct 2 KB files, 20 to a folder.
func (f *fixture) plant(files int) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range files {
		f.write(fmt.Sprintf("src/%d/%d/file%d.go", i/1000, i/20, i), fmt.Sprintf("// file %d\n%s", i, strings.Repeat(prose(random, 12)+"\n", 30)))
	}
}

// timedRun is one run of -p.
type timedRun struct {
	gaps   []time.Duration // from each reply to the request with its result
	cpu    time.Duration
	peakMB float64
}

func (f *fixture) timeScript(script ...llmtest.Reply) timedRun {
	return f.timeScriptIn("all", script...)
}

func (f *fixture) timeScriptIn(mode string, script ...llmtest.Reply) (run timedRun) {
	var pid atomic.Int64
	peak := make(chan float64, 1)
	f.talkTo(llmtest.Serve(f.t, func(r llmtest.Request) llmtest.Reply {
		if r.N < len(script) {
			return script[r.N]
		}
		peak <- megabytes(int(pid.Load()), "status", "VmHWM")
		return llmtest.Say("Done.")
	}))
	f.model.SetWindow(100_000_000, true)
	cmd := f.command("-p", "--approve", mode, "--max-steps", "10000", "go")
	testkit.Must(f.t, cmd.Start())
	pid.Store(int64(cmd.Process.Pid))
	testkit.Must(f.t, cmd.Wait())
	requests := f.model.Requests()
	for i, next := range requests[1:] {
		run.gaps = append(run.gaps, next.Arrived.Sub(requests[i].Answered))
	}
	run.cpu, run.peakMB = cpuTime(cmd), <-peak
	return run
}

func each(count int, call func(n int) llmtest.Call) (script []llmtest.Reply) {
	for n := range count {
		script = append(script, llmtest.Calling("Next.", call(n)))
	}
	return script
}

func BenchmarkOneAnswer(b *testing.B) {
	f := bareFixture(b).talkTo(llmtest.Serve(b, func(llmtest.Request) llmtest.Reply { return llmtest.Say("Done.") }))
	for b.Loop() {
		f.run(0, "-p", "go")
	}
	b.ReportMetric(float64(len(f.model.Last().Body)), "request-bytes")
}

func BenchmarkReadStep(b *testing.B) {
	f := bareFixture(b)
	f.plant(200)
	var first, last []time.Duration
	for b.Loop() {
		gaps := f.timeScript(each(200, func(n int) llmtest.Call {
			return llmtest.Tool("read_file", llmtest.Args{"path": fmt.Sprintf("src/0/%d/file%d.go", n/20, n), "limit": 8})
		})...).gaps
		first, last = append(first, gaps[:20]...), append(last, gaps[180:]...)
	}
	b.ReportMetric(median(first), "first-ms")
	b.ReportMetric(median(last), "200th-ms")
}

// BenchmarkStep gives the median step in trees of three sizes, once the first snapshot is taken.
func BenchmarkStep(b *testing.B) {
	for _, files := range []int{20, 11_500, 100_000} {
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			f := bareFixture(b)
			f.plant(files)
			for _, work := range []struct {
				name string
				call func(n int) llmtest.Call
			}{
				{"read-only command", func(n int) llmtest.Call { return llmtest.Run(fmt.Sprintf("expr %d + 7", n)) }},
				{"command that writes", func(n int) llmtest.Call { return llmtest.Run(fmt.Sprintf("expr %d + 7 > out", n)) }},
				{"write_file", func(int) llmtest.Call { return llmtest.Write(fmt.Sprint("new", rand.Int()), "text\n") }},
				{"grep", func(n int) llmtest.Call {
					return llmtest.Tool("grep", llmtest.Args{"pattern": fmt.Sprintf(`file 1%d\b`, n)})
				}},
				{"glob", func(n int) llmtest.Call {
					return llmtest.Tool("glob", llmtest.Args{"pattern": fmt.Sprintf("**/file1%d.go", n)})
				}},
				{"list_dir", func(n int) llmtest.Call { return llmtest.Tool("list_dir", llmtest.Args{"path": "src/0", "n": n}) }},
			} {
				b.Run(work.name, func(b *testing.B) {
					var run timedRun
					for b.Loop() {
						run = f.timeScript(append([]llmtest.Reply{llmtest.Calling("", llmtest.Run("touch warm"))}, each(11, work.call)...)...)
					}
					b.ReportMetric(median(run.gaps[1:]), "step-ms")
					b.ReportMetric(run.peakMB, "peak-MB")
				})
			}
		})
	}
}

// BenchmarkRehearsedStep gives the median rehearsal of a short script in a repository, after 200 ms of a model's thinking.
func BenchmarkRehearsedStep(b *testing.B) {
	for _, files := range []int{20, 11_500, 100_000} {
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			f := bareFixture(b)
			f.plant(files)
			f.write("sum.sh", "echo $(($1 + 7))")
			f.bash("git init -q && git add . && git -c gc.auto=0 -c user.name=t -c user.email=t@example.com commit -qm start")
			for _, rules := range []string{"[]", "['read(*.pem)']"} {
				b.Run("deny "+rules, func(b *testing.B) {
					f.configure("[rules]\ndeny = " + rules)
					script := each(31, func(n int) llmtest.Call { return llmtest.Run(fmt.Sprint("sh sum.sh ", n)) })
					for i := range script {
						script[i].Pace = 100 * time.Millisecond
					}
					var run timedRun
					for b.Loop() {
						run = f.timeScriptIn("ask", script...)
					}
					b.ReportMetric(median(run.gaps[20:]), "step-ms") // the first snapshot is taken by then
				})
			}
		})
	}
}

// BenchmarkLarge gives rein's CPU time and peak memory for one large piece of work.
func BenchmarkLarge(b *testing.B) {
	inPieces := func(reply llmtest.Reply) llmtest.Reply { reply.Piece = 4; return reply }
	for _, work := range []struct {
		name, prepare string
		reply         llmtest.Reply
	}{
		{"100 KB write in pieces", "", inPieces(llmtest.Calling("", llmtest.Write("new", markdown(100<<10))))},
		{"1 MB write in pieces", "", inPieces(llmtest.Calling("", llmtest.Write("new", markdown(1<<20))))},
		{"2 GB of output", "", llmtest.Calling("", llmtest.Run("yes 'a line of output from a long build' | head -c 2G"))},
		{"end of a 2 GB log", "yes 'a line of a log that has grown for months and months, and more' | head -c 2G > log",
			llmtest.Use("read_file", llmtest.Args{"path": "log", "offset": 34_000_000})},
	} {
		b.Run(work.name, func(b *testing.B) {
			f := bareFixture(b)
			prepare := exec.Command("bash", "-c", work.prepare)
			prepare.Dir = f.dir
			testkit.Must(b, prepare.Run())
			var run timedRun
			for b.Loop() {
				testkit.Must(b, os.RemoveAll(filepath.Join(f.dir, "new")))
				run = f.timeScript(work.reply)
			}
			b.ReportMetric(milliseconds(run.cpu), "cpu-ms")
			b.ReportMetric(run.peakMB, "peak-MB")
		})
	}
}

// watch starts the screen, and returns its process too.
func (f *fixture) watch(args ...string) (desk, *exec.Cmd) {
	cmd := f.command(args...)
	return desk{f, termtest.Start(f.t, cmd, 140, 40)}, cmd
}

// BenchmarkStreamOnScreen streams answers in 4-byte pieces, and types meanwhile.
func BenchmarkStreamOnScreen(b *testing.B) {
	for _, work := range []struct {
		name, text string
		pace       time.Duration
	}{
		{"16 KB in 10 s", markdown(16_000), 2500 * time.Microsecond},
		{"200 KB", markdown(200_000), 100 * time.Microsecond},
		{"5,000 lines of code", "```go\n" + numberedRows("\tif err := load%d(ctx); err != nil { return err }", 5000) + "```\n", 100 * time.Microsecond},
	} {
		b.Run(work.name, func(b *testing.B) {
			for b.Loop() {
				d, cmd := newFixture(b, llmtest.Reply{Text: work.text + "\nTHE END", Piece: 4, Pace: work.pace}).watch("go")
				d.model.Wait(1)
				var lags []time.Duration
				for _, key := range "абвгдежзиклмнопрстуф" {
					time.Sleep(100*time.Millisecond + rand.N(100*time.Millisecond)) // a typist is not in step with the frames
					start := time.Now()
					d.Type(string(key))
					d.WaitFor(string(key))
					lags = append(lags, time.Since(start))
				}
				d.WaitFor("THE END")
				b.ReportMetric(megabytes(cmd.Process.Pid, "smaps_rollup", "Pss"), "MB")
				d.Close()
				b.ReportMetric(median(lags), "key-ms")
				b.ReportMetric(milliseconds(cpuTime(cmd)), "cpu-ms")
			}
		})
	}
}

// BenchmarkReviewOnScreen gives the time from the model's reply to the drawn diff.
func BenchmarkReviewOnScreen(b *testing.B) {
	lines := func(count int) string { return numberedRows("let value%06d = compute();", count) }
	edit := func(from, to string, all bool) llmtest.Reply {
		return llmtest.Use("edit_file", llmtest.Args{"path": "a.js", "old_text": from, "new_text": to, "replace_all": all})
	}
	for _, work := range []struct {
		name, text string
		reply      llmtest.Reply
	}{
		{"1,000 lines, one change", lines(1000), edit("value000900", "changed", false)},
		{"1,000 lines, all changed", lines(1000), edit("compute", "changed", true)},
		{"50,000 lines, one change", lines(50_000), edit("value030000", "changed", false)},
		{"100,000 lines, one change", lines(100_000), edit("value070000", "changed", false)},
		{"100,000 lines, all changed", lines(100_000), edit("compute", "changed", true)},
		{"one 5 MB line", strings.ReplaceAll(lines(185_000), "\n", ""), edit("value100000", "changed", false)},
	} {
		b.Run(work.name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				release := make(chan struct{})
				work.reply.Hold = release
				f := newFixture(b, work.reply)
				f.write("a.js", work.text)
				d, _ := f.watch("go")
				d.model.Wait(1)
				d.WaitFor("esc interrupt")
				start := time.Now()
				close(release)
				d.WaitFor("Edit a.js", "hunk 1 of")
				times = append(times, time.Since(start))
				d.Close()
			}
			b.ReportMetric(median(times), "open-ms")
		})
	}
}

func BenchmarkResume5000Steps(b *testing.B) {
	f := newFixture(b, llmtest.Say("Begun."))
	f.run(0, "-p", "begin")
	saved, err := filepath.Glob(filepath.Join(f.home, ".local/state/rein/*/conversations/*.jsonl"))
	testkit.Must(b, err)
	file, err := os.OpenFile(saved[0], os.O_WRONLY|os.O_APPEND, 0)
	testkit.Must(b, err)
	for step, lines := 2, json.NewEncoder(file); step <= 5000; step++ {
		call := llm.Call{ID: fmt.Sprint("call", step), Name: "read_file", Args: `{"path":"a.go"}`}
		testkit.Must(b, errors.Join(
			lines.Encode(agent.Event{Kind: agent.Replied, Step: step, Steps: []int{step}, Message: &llm.Message{Role: llm.Assistant, Text: "Reading on.", Calls: []llm.Call{call}}}),
			lines.Encode(agent.Event{Kind: agent.Acted, Step: step, Action: &agent.Action{Tool: call.Name, Args: call.Args, Title: "a.go"}}),
			lines.Encode(agent.Event{Kind: agent.Observed, Step: step, Text: numberedRows("\tif err := step%d(ctx); err != nil { return err }", 30), Outcome: &agent.Outcome{Status: agent.Succeeded}})))
	}
	testkit.Must(b, file.Close())
	times := map[string][]time.Duration{}
	for b.Loop() {
		start := time.Now()
		d, cmd := f.watch("-c")
		timed := func(name, shown string, do func()) {
			do()
			d.WaitFor(shown)
			times[name], start = append(times[name], time.Since(start)), time.Now()
		}
		timed("resume", "5000 Thought", func() {})
		timed("key", "› Ж", func() { d.Type("Ж") })
		timed("resize", "read_file a.go", func() { d.Resize(90, 30); d.WaitGone("Observation") })
		timed("scroll", "more below", func() { d.Press("pgup") }) // only a narrow chat has the steps
		d.Press("ctrl+f")
		d.WaitFor("Search the chat")
		start = time.Now()
		timed("search", "step17(ctx)", func() { d.Paste("step17(") })
		b.ReportMetric(megabytes(cmd.Process.Pid, "status", "VmHWM"), "peak-MB")
		d.Close()
	}
	for name, each := range times {
		b.ReportMetric(median(each), name+"-ms")
	}
}

func BenchmarkLaunchToFirstKey(b *testing.B) {
	f := newFixture(b)
	for b.Loop() {
		terminal := f.open(140, 40)
		terminal.Type("Ж")
		terminal.WaitFor("› Ж")
		terminal.Close()
	}
}

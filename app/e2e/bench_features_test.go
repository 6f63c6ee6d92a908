//go:build linux

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"rein/internal/testkit/llmtest"
	"rein/internal/testkit/lsptest"
	"rein/internal/testkit/mcptest"
)

// job is one use of a feature.
type job struct {
	message string          // "go" if empty
	script  []llmtest.Reply // before the model's last words
	shown   string          // on the screen when the job is done; the model's last words if empty
	review  bool            // the screen and the editor ask first, and the screen is done once it shows the review
	earlier int             // turns that the conversation already has, each with a read and an edit
	opening bool            // the time counts from the launch
}

// feature makes jobs of some size, and the files that they need.
type feature struct {
	name, fronts string
	usual        int
	prepare      func(f *fixture, size int) job
}

const everyFront = "screen -p acp"

func source(n int) string { return fmt.Sprintf("src/file%d.go", n) }

// sources writes files of 200 lines, and returns an edit of each.
func (f *fixture) sources(count int) (edits []llmtest.Call) {
	for n := range count {
		f.write(source(n), fmt.Sprintln("// file", n)+numberedRows("\tvalue%03d := compute(ctx, input)", 200))
		edits = append(edits, llmtest.Edit(source(n), "value100 :=", "changed :="))
	}
	return edits
}

func oneReply(calls ...llmtest.Call) []llmtest.Reply { return []llmtest.Reply{calling(calls...)} }

// inLongConversation is a command, in a conversation of as many turns as the size.
func inLongConversation(command, shown string) func(*fixture, int) job {
	return func(_ *fixture, turns int) job { return job{message: command, shown: shown, earlier: turns} }
}

var features = []feature{
	{"patch of N files", everyFront, 10, func(f *fixture, n int) job {
		f.sources(n)
		hunks := numberedRows("*** Update File: src/file%d.go\n@@\n-\tvalue100 := compute(ctx, input)\n+\tchanged := 1", n-1)
		return job{script: oneReply(patching(hunks + "*** Delete File: " + source(0)))}
	}},
	{"grep with context in N files", everyFront, 500, func(f *fixture, n int) job {
		f.sources(n)
		return job{script: oneReply(llmtest.Tool("grep", llmtest.Args{"pattern": "value100", "context": 3}))}
	}},
	{"N edits and their short diffs", everyFront, 8, func(f *fixture, n int) job { return job{script: oneReply(f.sources(n)...)} }},
	{"review of N edits", "screen acp", 8, func(f *fixture, n int) job { return job{script: oneReply(f.sources(n)...), review: true} }},
	{"N edits of one file", everyFront, 8, func(f *fixture, n int) job {
		f.write("a.go", numberedRows("\tvalue%04d := compute(ctx, input)", 30*n))
		var edits []llmtest.Call
		for i := range n {
			edits = append(edits, llmtest.Edit("a.go", fmt.Sprintf("value%04d :=", 30*i+1), "changed :="))
		}
		return job{script: oneReply(edits...)}
	}},
	{"rehearsal that changes N files", everyFront, 40, func(f *fixture, n int) job {
		f.sources(n)
		return job{script: oneReply(llmtest.Run("sed -i s/value100/changed/ src/*.go")), review: true}
	}},
	{"N secrets in as many KB of output", everyFront, 50, func(f *fixture, n int) job {
		f.write(".env", numberedRows("SERVICE%[1]d_TOKEN=Zx8Qw3Er7Ty1Ui5Op%[1]d", n))
		f.write("log", numberedRows("sent Zx8Qw3Er7Ty1Ui5Op%d"+strings.Repeat("\nand went on to the next thing", 33), n))
		return job{script: oneReply(llmtest.Run("cat log"))}
	}},
	{"notebook of N cells", everyFront, 50, func(f *fixture, n int) job {
		output := `{"output_type": "display_data", "metadata": {}, "data": {"image/png": "` + strings.Repeat("AAAA", 2500) + `"}}`
		cells := numberedRows(`{"cell_type": "code", "metadata": {}, "source": ["rate%d = 1"], "outputs": [`+output+`]},`, n)
		f.write("a.ipynb", `{"cells": [`+strings.TrimSuffix(cells, ",\n")+`], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}`)
		return job{script: []llmtest.Reply{calling(llmtest.Read("a.ipynb")), calling(llmtest.Edit("a.ipynb", "rate7 = 1", "rate7 = 2"))}}
	}},
	{"two hooks on N edits", everyFront, 5, func(f *fixture, n int) job {
		f.configure(hook("PreToolUse", "Edit", "true") + hook("PostToolUse", "Edit", "true"))
		return job{script: oneReply(f.sources(n)...)}
	}},
	{"language server on N edits", everyFront, 2, func(f *fixture, n int) job {
		f.installGopls(lsptest.Answers)
		f.configure(goplsSettings)
		return job{script: oneReply(f.sources(n)...)}
	}},
	{"MCP server with N tools", everyFront, 30, func(f *fixture, n int) job {
		server := tracker()
		for i := range n {
			addTool(server, fmt.Sprint("tool", i), markdown(300), func(_ context.Context, _ *sdk.CallToolRequest) string { return markdown(2000) })
		}
		f.configure(fmt.Sprintf("[mcp.tracker]\nurl = %q\n", mcptest.Serve(f.t, server)))
		return job{script: oneReply(llmtest.Tool("mcp__tracker__tool7", llmtest.Args{}))}
	}},
	{"one of N custom commands", everyFront, 20, func(f *fixture, n int) job {
		for i := range n {
			f.write(fmt.Sprintf(".claude/commands/task%d.md", i), markdown(2000)+"$ARGUMENTS")
		}
		return job{message: "/task7 now", opening: true}
	}},
	{"N mentions", "screen -p", 3, func(f *fixture, n int) job {
		f.sources(n + 1)
		return job{message: strings.ReplaceAll(numberedRows("@src/file%d.go", n), "\n", " ") + "now"}
	}},
	{"going on after N turns", everyFront, 30, func(_ *fixture, n int) job { return job{earlier: n, opening: true} }},
	{"diff after N turns", "screen acp", 30, inLongConversation("/diff", "Changes in this conversation")},
	{"undo after N turns", "screen acp", 30, inLongConversation("/undo", "Undid")},
	{"rewind after N turns", "screen", 30, inLongConversation("/rewind", "before which message")},
	{"context after N turns", "screen", 30, inLongConversation("/context", "System prompt")},
	{"status after N turns", "screen", 30, inLongConversation("/status", "MCP servers")},
}

// launched is a rein that is ready for a job.
type launched struct {
	cmd     *exec.Cmd
	do, end func()
}

// fronts each start rein in an approval mode, and on the saved conversation if there is one.
var fronts = map[string]func(f *fixture, j job, mode, saved string) launched{
	"screen": func(f *fixture, j job, mode, saved string) launched {
		d, cmd := f.watch("--approve", mode, fmt.Sprint("--continue=", saved != ""))
		d.WaitFor(emptyComposer)
		d.Paste(j.message)
		d.WaitGone(emptyComposer)
		d.WaitUntil(func(screen string) bool { // the seal is known once the launch is over
			return j.opening || strings.Contains(screen, "seal") || strings.Contains(screen, "sandbox")
		})
		return launched{cmd, func() { d.Press("enter"); d.WaitFor(j.shown) }, d.Close}
	},
	"-p": func(f *fixture, j job, mode, saved string) launched {
		cmd := f.command("--approve", strings.Replace(mode, "ask", "edits", 1), fmt.Sprint("--continue=", saved != ""), "-p", j.message)
		return launched{cmd, func() { f.finish(0, cmd) }, func() {}}
	},
	"acp": func(f *fixture, j job, mode, saved string) launched {
		e := f.editor(directly, object{"fs": object{"readTextFile": true}})
		if e.session = saved; saved == "" {
			e.begin(f.dir)
		} else {
			e.call("session/load", object{"sessionId": saved, "cwd": f.dir, "mcpServers": []object{}})
		}
		e.setMode(mode)
		return launched{e.cmd, func() { e.say(j.message) }, e.quit}
	},
}

// converse saves a conversation in which each turn reads and edits a file, and returns its id.
func (f *fixture) converse(turns int) string {
	if turns == 0 {
		return ""
	}
	var script []llmtest.Reply
	for n, edit := range f.sources(turns) {
		script = append(script, calling(llmtest.Tool("read_file", llmtest.Args{"path": source(n), "limit": 20}), edit), llmtest.Say(markdown(500)))
	}
	f.talkTo(llmtest.Start(f.t, script...)).model.SetWindow(100_000_000, true)
	e := f.inEditor(func(f *fixture) *exec.Cmd { return f.command("acp", "--no-sandbox") }) // which spares a seal for each turn
	defer e.quit()
	e.setMode("edits")
	for range turns {
		e.say("the next file")
	}
	return e.session
}

// BenchmarkFeature times each feature through each front, at its usual size and at ten times that.
// The time runs from the message to its result, and for -p from the launch to the exit. The CPU time is the whole process's.
func BenchmarkFeature(b *testing.B) {
	for _, feature := range features {
		for front := range strings.FieldsSeq(feature.fronts) {
			for _, size := range []int{feature.usual, 10 * feature.usual} {
				b.Run(fmt.Sprintf("%s/%s/N=%d", feature.name, front, size), func(b *testing.B) {
					var times, cpuTimes []time.Duration
					for b.Loop() {
						f := bareFixture(b)
						took, cpu := f.timeJob(front, feature.prepare(f, size))
						times, cpuTimes = append(times, took), append(cpuTimes, cpu)
					}
					b.ReportMetric(0, "ns/op") // which would count the preparation
					b.ReportMetric(median(times), "ms")
					b.ReportMetric(median(cpuTimes), "cpu-ms")
				})
			}
		}
	}
}

func (f *fixture) timeJob(front string, j job) (took, cpu time.Duration) {
	const lastWords = "All done."
	saved, mode := f.converse(j.earlier), "all"
	if j.review {
		mode, j.shown = "ask", "waits for you"
	}
	j.message, j.shown = cmp.Or(j.message, "go on"), cmp.Or(j.shown, lastWords)
	f.talkTo(llmtest.Start(f.t, append(j.script, llmtest.Say(lastWords))...)).model.SetWindow(100_000_000, true)
	start := time.Now()
	rein := fronts[front](f, j, mode, saved)
	if !j.opening {
		start = time.Now()
	}
	rein.do()
	took = time.Since(start)
	rein.end()
	return took, cpuTime(rein.cmd)
}

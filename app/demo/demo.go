// Package demo holds a sample project, and a recorded model that works on it through the real tools.
package demo

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"strings"
	"time"

	"rein/internal/llm"
	"rein/plan"
)

// Prompt is the request that the recording answers.
const Prompt = "Add a filter that lists only the open to-dos"

// wordTime paces the recording, so that it can be read as it streams.
const wordTime = 12 * time.Millisecond

//go:embed sample
var sample embed.FS

// WriteSample puts the sample project in a new folder.
func WriteSample(dir string) error {
	files, err := fs.Sub(sample, "sample")
	if err != nil {
		return err
	}
	return os.CopyFS(dir, files)
}

// Model plays the recording. What it says last follows from what the user let happen.
type Model struct{}

// Options names the model.
func (Model) Options() llm.Options { return llm.Options{Model: "recorded model"} }

// Window is unknown, as there is none.
func (Model) Window(context.Context) int { return 0 }

// Stream answers with the next part of the recording.
func (Model) Stream(ctx context.Context, request llm.Request, show func(llm.Delta)) (llm.Reply, error) {
	message := next(request.Messages)
	for word := range strings.SplitAfterSeq(message.Text, " ") {
		select {
		case <-ctx.Done():
			return llm.Reply{}, ctx.Err()
		case <-time.After(wordTime):
			show(llm.Delta{Kind: llm.TextDelta, Text: word})
		}
	}
	return llm.Reply{Message: message}, nil
}

// next picks the reply from the results so far, each of which bears its call's id.
func next(history []llm.Message) llm.Message {
	results := map[string]llm.Message{}
	for _, message := range history {
		results[message.CallID] = message
	}
	called := func(id string) bool { _, found := results[id]; return found }
	worked := func(id string) bool { return called(id) && !results[id].Failed }
	steps := []plan.Step{{Text: "Add an --open filter to list in todo.sh"}, {Text: "Test the filter in test.sh"}, {Text: "Run the tests"}, {Text: "Write the READMEs again"}}
	tick := func(id string, done ...bool) llm.Call {
		for i := range done {
			steps[i].Done = done[i]
		}
		return call(id, "plan", map[string][]plan.Step{"steps": steps})
	}
	last := history[len(history)-1]

	switch {
	case !called("read"):
		return say("I'll read the script and its tests before I plan anything.",
			call("read", "read_file", arguments{"path": "todo.sh"}), call("read2", "read_file", arguments{"path": "test.sh"}))
	case last.CallID == "plan" && last.Failed:
		return say("Nothing was changed. A real model would now revise the plan; this recording has only the one. Send any message to see it again.")
	case !worked("plan"):
		return say("`list` prints every line, so one `grep` pattern is enough for the filter.", tick("plan"))
	case !called("filter"):
		return say("First the filter. The usage line is a hunk of its own, which you can drop with Space.",
			call("filter", "write_file", arguments{"path": "todo.sh", "content": filtered()}))
	case !called("test"):
		return say("Now a test: a finished item must be left out.", tick("tick1", worked("filter")),
			call("test", "edit_file", arguments{"path": "test.sh", "old_text": oldTest, "new_text": oldTest + "\n" + newTest}))
	case !called("run"):
		return say("Running the tests to be sure.", tick("tick2", worked("filter"), worked("test")),
			call("run", "run_cmd", arguments{"command": "bash test.sh"}))
	case !called("docs"):
		return say("A script writes the READMEs. Its name tells you nothing, so rein shows you its diff.", tick("tick3", worked("filter"), worked("test"), worked("run")),
			call("docs", "run_cmd", arguments{"command": "bash docs.sh"}))
	case !called("tick4"):
		return say("", tick("tick4", worked("filter"), worked("test"), worked("run"), worked("docs")))
	case last.CallID == "tick4":
		return say(conclusion(worked("run") && strings.Contains(results["run"].Text, "--open")))
	}
	return say("That is the end of the recording. Leave with `/quit`, and run `rein` in a project of your own.")
}

func conclusion(tested bool) string {
	outcome := "The filter is not proven: a change or the command was rejected, or a test failed. The steps show which."
	if tested {
		outcome = "`todo.sh list --open` now lists only the open items, and the tests pass."
	}
	return outcome + "\n\nThe model was a recording, but the files and the commands were real. Try:\n\n" +
		"- `Ctrl+O` to open the last change, or take it back\n- `/diff` to see all that changed\n- `/undo` to take it back\n- `Tab` to browse the steps"
}

const (
	oldTest = `expect "list shows every item" "$(bash todo.sh list | grep -c .)" 2`
	newTest = `expect "list --open hides what is done" "$(bash todo.sh list --open)" "2:[ ] 写周报"`
)

func filtered() string {
	script, _ := sample.ReadFile("sample/todo.sh") // it is embedded
	return strings.NewReplacer(
		"| list\n", "| list [--open]\n",
		"  grep -n '' ", "  local pattern=''\n  if [ \"${1:-}\" = --open ]; then pattern='^\\[ \\]'; fi\n  grep -n \"$pattern\" ",
	).Replace(string(script))
}

type arguments = map[string]string

func call[V string | []plan.Step](id, tool string, args map[string]V) llm.Call {
	encoded, _ := json.Marshal(args) // cannot fail
	return llm.Call{ID: id, Name: tool, Args: string(encoded)}
}

func say(text string, calls ...llm.Call) llm.Message {
	return llm.Message{Role: llm.Assistant, Text: text, Calls: calls}
}

//go:build unix && llama

package e2e

import (
	"fmt"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit/llamatest"
	"rein/internal/testkit/llmtest"
)

func TestLlamaServerDrivesTheScreen(t *testing.T) {
	const before, after = "greeting = hello\n", "greeting = 你好\n"
	steps := []string{"Translate the greeting", "Run the check"}
	plan := func(done bool) llmtest.Reply {
		return llmtest.Use("plan", fmt.Sprintf(`{"steps": [{"text": %q, "done": %t}, {"text": %q, "done": %[2]t}]}`, steps[0], done, steps[1]))
	}
	url := llamatest.Start(t,
		llmtest.Calling("First I read the file.\n", llmtest.Read("app.conf")),
		plan(false),
		llmtest.Use("edit_file", `{"path": "app.conf", "old_text": "hello", "new_text": "你好"}`),
		llmtest.Calling("Now the check.\n", llmtest.Run("sh check.sh")),
		plan(true),
		llmtest.Say("The greeting is in Chinese now."))

	for _, protocol := range llm.Protocols {
		t.Run(string(protocol), func(t *testing.T) {
			f := bareFixture(t)
			f.write("app.conf", before)
			f.write("check.sh", "cat app.conf >> checked.txt\n")
			d := f.sit(140, 40, "--provider", "llama.cpp", "--base-url", url, "--model", llmtest.Model, "--protocol", string(protocol))
			d.enter("/plan translate it")
			d.answer("y", "Approve this plan", steps[0], steps[1])

			d.WaitFor("greeting = hello", "greeting = 你好", "y accept")
			d.expect("app.conf", before)
			d.answer("y", "greeting = hello")

			if haveSeal(t) { // it has run, and its diff waits
				d.WaitFor("checked.txt", "exit 0", "y accept")
			}
			d.WaitFor("sh check.sh", "y accept")
			d.expect("checked.txt", absent)
			d.answer("y", "sh check.sh")
			d.waitIdle("The greeting is in Chinese now.")
			d.WaitFor("plan 2/2")
			d.expect("app.conf", after)
			d.expect("checked.txt", after) // so the command ran once, after the edit
		})
	}
}

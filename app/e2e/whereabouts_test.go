//go:build unix

package e2e

import (
	"strings"
	"testing"

	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func costing(text string, dollars float64) llmtest.Reply {
	return llmtest.Reply{Text: text, Usage: llm.Usage{Input: 2000, Output: 100, Cost: dollars, Priced: true}}
}

func (d desk) quit() {
	d.t.Helper()
	d.Type("exit\r")
	d.Wait()
}

func TestStatusAndTheTitleOutlastAResume(t *testing.T) {
	t.Parallel()
	f := newFixture(t, costing("One.", 0.25), costing("Two.", 1.5))
	f.env = append(f.env, "REIN_BASE_URL="+strings.Replace(f.model.URL, "//", "//ann:hunter2@", 1)+"?token=opensesame")
	f.write("AGENTS.md", "Be brief.\n")
	d := f.sit(100, 30)
	d.say("first", "One.")
	d.say("/model other", "The model is now other")
	d.say("/rename 修复 the parser", "is now called: 修复 the parser")
	d.say("second", "Two.")
	d.quit()
	testkit.Contains(t, f.run(0, "log").stdout, "修复 the parser")

	d = f.sit(100, 30, "--no-sandbox", "--resume", "--plan")
	d.waitSelected("修复 the parser")
	d.Press("enter")
	d.WaitFor("Two.")
	d.enter("/cost")
	screen := d.WaitFor("Conversation  修复 the parser", "URL           "+f.model.URL, "plan mode", "Sandbox       off: --no-sandbox",
		"Instructions  AGENTS.md", "MCP servers   none", llmtest.Model+": $0.250 · in 2k · out 100", "other: $1.50", "in all: $1.75 · in 4k")
	testkit.Lacks(t, screen, "hunter2", "opensesame")
}

func TestContextShowsWhatFillsTheWindow(t *testing.T) {
	t.Parallel()
	f := bareFixture(t)
	f.model = llmtest.Start(t, costing("One.", 0))
	f.configure("provider = 'mine'\nmodel = 'm'\n[providers.mine]\ncontext_window = 10000\nbase_url = '" + f.model.URL + "'\n")
	d := f.sit(80, 24)
	d.say("first", "One.")
	d.enter("/context")
	d.WaitFor("About 2.1k of 10k tokens (21%)", "█░", "System prompt", "Instructions       0", "Tools", "MCP tools          0",
		"Messages", "Tool output        0", "Free            7.9k   79%")
}

func TestABareResume(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Say("One."), llmtest.Say("Two."), llmtest.Say("Three."))
	f.sit(80, 24, "--resume").waitIdle("no other conversation")
	f.run(0, "-p", "first")
	for _, args := range [][]string{{"-p", "go", "--resume"}, {"--resume", "-p", "go"}, {"-p", "--resume", "", "go"}} {
		testkit.Contains(t, f.run(2, args...).stderr, "--resume needs an id", "rein log")
	}
	testkit.Contains(t, f.run(2, "-c", "--resume").stderr, "not both")
	id := strings.Fields(f.run(0, "log").stdout)[0]
	f.run(0, "-p", "--resume", id, "second")
	f.run(0, "-p", "--resume="+id, "--", "--resume")
	testkit.Equal(t, typed(f.model.Last()), "--resume")
	testkit.Equal(t, f.model.Last().Contains("Two."), true)

	d := f.sit(80, 24, "go on", "--resume")
	d.waitSelected("first")
	d.Press("enter")
	d.WaitFor("Three.", "› go on")
}

func TestACommandOfAnotherAssistantGetsAPointer(t *testing.T) {
	t.Parallel()
	d := sitDown(t)
	d.Type("/effort high\r")
	d.WaitFor("There is no /effort: use /reasoning", "› /effort high")
}

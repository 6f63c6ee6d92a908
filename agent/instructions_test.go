package agent_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rein/agent"
	"rein/agent/knowledge"
	"rein/approval"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/tools"
)

// informed is a harness whose agent knows the date and the workspace's instructions and skills.
type informed struct {
	*harness
	day atomic.Int32 // of January 2030
}

func startInformed(t *testing.T, model *llmtest.Server, files map[string]string, adjust ...func(*agent.Options)) *informed {
	h := &informed{harness: start(t, approval.ModeAll, model, adjust...)}
	h.day.Store(1)
	for name, text := range files {
		h.write(name, text)
	}
	testkit.Must(t, h.close())

	workspace, builtIn := tools.Workspace{Root: h.dir, Home: t.TempDir()}, h.options.Tools
	found := knowledge.Load(knowledge.Options{Workspace: workspace, Hidden: h.options.Gate.Hidden})
	h.options.Nested = found.Nested
	h.options.Tools = func() []tools.Tool { return append(builtIn(), found.Tools()...) }
	h.options.Situation = &knowledge.Situation{Workspace: workspace, Now: func() time.Time {
		return time.Date(2030, 1, int(h.day.Load()), 12, 0, 0, 0, time.Local)
	}}
	h.Agent = agent.New(h.options)
	t.Cleanup(func() { testkit.Must(t, h.Close()) })
	testkit.Must(t, h.Open(""))
	h.await(agent.Loaded)
	return h
}

// sent checks how often the last request holds a text.
func (h *informed) sent(text string, times int) {
	h.t.Helper()
	if body := string(h.model.Last().Body); strings.Count(body, text) != times {
		h.t.Fatalf("want %q %d times in %s", text, times, body)
	}
}

func TestTheModelAlwaysKnowsTheDate(t *testing.T) {
	model := llmtest.Start(t, done, done, done, summary, llmtest.Calling("", llmtest.Delegate("the task")), done, done)
	h := startInformed(t, model, nil)
	h.turn("first")
	testkit.Equal(t, model.Last().LastUser(), "[rein] Today is Tuesday, 2030-01-01.\n\nfirst")
	h.reopen()
	h.turn("second")
	h.sent("Today is", 1)

	h.day.Store(2)
	h.reopen()
	earlier := model.Last()
	h.turn("third")
	testkit.Equal(t, model.Last().LastUser(), "[rein] Today is Wednesday, 2030-01-02.\n\nthird")
	testkit.Equal(t, model.Last().Messages[:len(earlier.Messages)], earlier.Messages)

	h.Compact()
	h.ends(agent.Completed)
	h.turn("fourth")
	h.sent("Today is", 1)
	h.sent("2030-01-02", 1)
	testkit.Equal(t, model.Requests()[5].LastUser(), "[rein] Today is Wednesday, 2030-01-02.\n\nthe task")
}

var nestedFiles = map[string]string{"web/AGENTS.md": "OUTER RULE", "web/src/CLAUDE.md": "INNER RULE", "web/src/a.js": "", "top": ""}

func TestNestedInstructionsArriveOnce(t *testing.T) {
	for name, call := range map[string]llmtest.Call{
		"read": llmtest.Read("web/src/a.js"), "write": llmtest.Write("web/src/new/b.js", "b"),
		"list":    llmtest.Tool("list_dir", llmtest.Args{"path": "web/src"}),
		"command": llmtest.Tool("run_cmd", llmtest.Args{"command": "true", "cwd": "web/src"}),
	} {
		t.Run(name, func(t *testing.T) {
			again := llmtest.Calling("", llmtest.Read("web/src/a.js"))
			model := llmtest.Start(t, llmtest.Calling("", llmtest.Read("top")), llmtest.Calling("", call), again, done, again, done)
			h := startInformed(t, model, nestedFiles)
			h.turn("go")
			testkit.Lacks(t, model.Requests()[1].Body, "RULE")
			_, afterOuter, _ := strings.Cut(model.Requests()[2].LastUser(), "OUTER RULE")
			testkit.Contains(t, afterOuter, "INNER RULE")
			testkit.Contains(t, fmt.Sprint(ofKind(h.events, agent.Noticed)), "instructions in web/AGENTS.md", "instructions in web/src/CLAUDE.md")
			h.reopen()
			h.turn("again")
			h.sent("RULE", 2)
		})
	}
}

func TestNestedInstructionsReachASubagentAndComeAgainAfterARewind(t *testing.T) {
	read := llmtest.Calling("", llmtest.Read("web/src/a.js"))
	model := llmtest.Start(t, read, llmtest.Calling("", llmtest.Delegate("the task")), read, done, done, done, read, done, summary, read, done)
	h := startInformed(t, model, nestedFiles)
	h.turn("go")
	testkit.Lacks(t, model.Requests()[2].Body, "RULE")
	testkit.Contains(t, model.Requests()[3].Body, "the task", "OUTER RULE")

	restore, err := h.Rewind(1)
	testkit.Must(t, err)
	testkit.Must(t, restore.Apply())
	h.await(agent.Loaded)
	h.turn("stop")
	h.sent("RULE", 0)
	h.turn("go")
	h.sent("RULE", 2)

	h.Compact()
	h.ends(agent.Completed)
	h.turn("go on")
	h.sent("RULE", 2)
}

func TestASkillAndInstructionsOutlastALongTask(t *testing.T) {
	const steps = 60
	skill, rules := strings.Repeat("A step of the skill. ", 150), strings.Repeat("A rule of the folder. ", 100)
	var taken atomic.Int32
	model := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
		if len(r.Tools) == 0 {
			return summary
		}
		n := int(taken.Add(1))
		if body := string(r.Body); n > 1 && (strings.Count(body, strings.TrimSpace(skill)) != 1 || strings.Count(body, strings.TrimSpace(rules)) != 1) {
			t.Errorf("step %d does not see the skill and the rules once each", n)
		}
		switch {
		case n == 1:
			return llmtest.Calling("", llmtest.Tool("skill", llmtest.Args{"name": "ship"}), llmtest.Read("web/a"))
		case n < steps:
			return llmtest.Calling(strings.Repeat("Thinking aloud. ", 100), llmtest.Tool("produce", llmtest.Args{"n": n}))
		}
		return done
	})
	model.SetWindow(16_000, true)
	produce := withTool("produce", false, func(n int) string { return strings.Repeat(fmt.Sprintln("line", n), 600) })
	h := startInformed(t, model, map[string]string{".agents/skills/ship/SKILL.md": "Ships.\n" + skill, "web/AGENTS.md": rules, "web/a": ""}, produce)
	h.turn("go")
	if len(ofKind(h.events, agent.Trimmed)) == 0 || len(ofKind(h.events, agent.Compacted)) < 2 {
		t.Error("the history was not trimmed, and summarised twice")
	}
	h.reopen()
	h.turn("and after a resume")
}

func TestASkillOrInstructionsLargerThanTheWindowStopNothing(t *testing.T) {
	huge := strings.Repeat("一条很长的规则。", 1200)
	script := []llmtest.Reply{done, llmtest.Use("skill", llmtest.Args{"name": "ship"}), llmtest.Calling("", llmtest.Read("web/a")), done}
	model := llmtest.Serve(t, func(r llmtest.Request) (reply llmtest.Reply) {
		if len(r.Tools) == 0 {
			return summary
		}
		reply, script = script[0], script[1:]
		return reply
	})
	model.SetWindow(8000, true)
	h := startInformed(t, model, map[string]string{".agents/skills/ship/SKILL.md": "Ships.\n" + huge, "web/AGENTS.md": huge, "web/a": ""})
	h.turn("hello")
	h.turn("go")
	testkit.Contains(t, model.Last().Body, ".agents/skills/ship/", "web/AGENTS.md", "The rest of this file is left out")
}

func TestInstructionsThatOverflowAnUnstatedWindowComeAgainShorter(t *testing.T) {
	reads := 0
	model := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
		if len(r.Tools) == 0 {
			return summary
		}
		if reads++; reads > 5 || r.Contains("web/AGENTS.md") {
			return done
		}
		return llmtest.Calling("", llmtest.Read("web/a"))
	})
	model.SetWindow(8000, false)
	h := startInformed(t, model, map[string]string{"web/AGENTS.md": strings.Repeat("A long rule. ", 3000), "web/a": ""})
	h.turn("go")
	h.sent("The rest of this file is left out", 1)
}

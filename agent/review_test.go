package agent_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rein/agent"
	"rein/approval"
	"rein/internal/change"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/plan"
	"rein/tools"
)

// fileA is the answer that keeps text as the content of the file "a".
func fileA(text string) tools.Subject {
	return tools.Subject{Files: []change.File{{Change: change.Change{Path: "a"}, New: text}}}
}

func TestOnlyWhatIsApprovedIsWritten(t *testing.T) {
	const before, proposed = "one\ntwo\n", "ONE\nTWO\n"
	for name, c := range map[string]struct {
		decision   agent.Decision
		file, told string
	}{
		"accepted":      {agent.Decision{Accept: true, Subject: fileA(proposed)}, proposed, ""},
		"in part":       {agent.Decision{Accept: true, Subject: fileA("ONE\ntwo\n")}, "ONE\ntwo\n", "-one\n+ONE\n two"},
		"all dropped":   {agent.Decision{Accept: true, Subject: fileA(before)}, before, "rejected"},
		"rejected":      {agent.Decision{Subject: fileA(proposed)}, before, "rejected"},
		"with a reason": {agent.Decision{Comment: "太吵了"}, before, "太吵了"},
	} {
		t.Run(name, func(t *testing.T) {
			h := start(t, approval.ModeAsk, llmtest.Start(t, llmtest.Calling("", llmtest.Read("a"), llmtest.Write("a", proposed)), done))
			h.write("a", before)
			h.say("go")
			review := h.review()
			if review.Files[0].Old != before || review.Files[0].New != proposed || review.Verdict.Reason == "" {
				t.Errorf("shown %+v", review)
			}
			h.expect("a", before)
			review.Answer <- c.decision
			h.ends(agent.Completed)
			h.expect("a", c.file)
			testkit.Contains(t, h.model.Last().LastResult(), c.told)
		})
	}
}

func TestAFileThatChangesDuringItsReviewIsNotOverwritten(t *testing.T) {
	h := start(t, approval.ModeAsk, llmtest.Start(t, llmtest.Calling("", llmtest.Edit("a", "one", "two")), done))
	h.write("a", "one\n")
	h.say("go")
	review := h.review()
	h.write("a", "one\nmine\n")
	accept(review)
	h.ends(agent.Completed)
	h.expect("a", "one\nmine\n")
	h.statuses(agent.Failed)
}

func TestAnEditedCommandIsJudgedAgainAndIsWhatRuns(t *testing.T) {
	model := llmtest.Start(t, llmtest.Calling("", llmtest.Run("touch theirs"), llmtest.Run("touch theirs")), done)
	h := start(t, approval.ModeAsk, model, withDenyRule(t, "run(touch forbidden)"))
	h.say("go")
	h.review().Answer <- agent.Decision{Accept: true, Subject: tools.Subject{Command: "touch mine"}}
	h.review().Answer <- agent.Decision{Accept: true, Subject: tools.Subject{Command: "touch forbidden"}}
	h.ends(agent.Completed)
	h.expect("mine", "")
	h.expect("theirs", absent)
	h.expect("forbidden", absent)
	testkit.Contains(t, h.model.Last().Results()[0], "touch mine")
	h.statuses(agent.Succeeded, agent.Denied)
}

func TestAlwaysKeepsTheRule(t *testing.T) {
	h := start(t, approval.ModeAsk, llmtest.Start(t,
		llmtest.Calling("", llmtest.Write("a", "1")), llmtest.Calling("", llmtest.Write("a", "2")), llmtest.Calling("", llmtest.Write("b", "3")), done))
	h.say("go")
	h.review().Answer <- agent.Decision{Accept: true, Subject: fileA("1"), Rules: []string{"write(a)"}}
	next := h.review()
	accept(next)
	h.ends(agent.Completed)
	h.expect("a", "2")
	if next.Title != "b" || !slices.Equal(h.rules, []string{"write(a)"}) {
		t.Errorf("asked about %s, and saved %v", next.Title, h.rules)
	}
}

func TestASecretIsJudgedBeforeItIsRead(t *testing.T) {
	model := llmtest.Start(t, llmtest.Calling("", llmtest.Edit(".env", "TOKEN=hush", "x"), llmtest.Edit(".env", "TOKEN=husk", "x"), llmtest.Read(".env")), done)
	h := start(t, approval.ModeAll, model, func(o *agent.Options) { o.Unattended = true })
	h.write(".env", "TOKEN=hush-hush\n")
	h.say("go")
	h.ends(agent.Unapproved)
	results := model.Last().Results()
	if results[0] != results[1] || strings.Contains(strings.Join(results, ""), "hush-hush") {
		t.Errorf("the results tell of the content: %q", results)
	}
	h.statuses(agent.Unasked, agent.Unasked, agent.Unasked)
}

func TestPlanModeHoldsUntilAPlanIsApproved(t *testing.T) {
	h := start(t, approval.ModeAll, llmtest.Start(t,
		llmtest.Calling("", llmtest.Write("a", "1"), llmtest.Run("touch a"), llmtest.Run("ls"), llmtest.Plan(0, "too much")),
		llmtest.Calling("", llmtest.Write("a", "1"), llmtest.Plan(0, "write a", "write b")),
		llmtest.Calling("", llmtest.Write("a", "1"), llmtest.Tool("plan", `{"steps":[{"text":"write a","done":true}]}`)),
		done,
	))
	h.SetPlanning(true)
	h.say("go")
	h.review().Answer <- agent.Decision{Comment: "less, please"}
	review := h.review()
	h.expect("a", absent)
	testkit.Contains(t, h.model.Last().LastResult(), "less, please")
	review.Answer <- agent.Decision{Accept: true, Subject: tools.Subject{Plan: "1. write a"}}
	h.ends(agent.Completed)
	h.expect("a", "1")
	h.statuses(agent.Denied, agent.Denied, agent.Succeeded, agent.Rejected, agent.Denied, agent.Succeeded, agent.Succeeded, agent.Succeeded)
	plans := ofKind(h.reopen().Past, agent.Planned)
	if last := plans[len(plans)-1].Plan; last.Planning || plan.Format(last.Steps) != "1. write a (done)\n" {
		t.Errorf("the plan is %+v", last)
	}
}

func TestPlanModeSwitchedOnDuringAReviewStopsTheWrite(t *testing.T) {
	h := start(t, approval.ModeAsk, llmtest.Start(t, llmtest.Calling("", llmtest.Write("a", "1")), done))
	h.say("go")
	review := h.review()
	h.SetPlanning(true)
	accept(review)
	h.ends(agent.Completed)
	h.expect("a", absent)
	h.statuses(agent.Denied)
}

func TestWhatUndoCannotCoverOfCommandsIsNotSaidOfEdits(t *testing.T) {
	h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("", llmtest.Write("a", "a")), done, llmtest.Calling("", llmtest.Run("touch b")), done))
	h.write(".gitignore", "out/")
	testkit.Must(t, os.Mkdir(filepath.Join(h.dir, "out"), 0o755))
	h.turn("edit")
	testkit.Equal(t, len(ofKind(h.events, agent.Noticed)), 0)
	h.turn("run")
	testkit.Contains(t, ofKind(h.events, agent.Noticed)[0].Text, "ignored folders (here: out)")
}

func TestWhatUndoCannotCoverIsSaidBeforeTheUserDecides(t *testing.T) {
	h := start(t, approval.ModeAsk, llmtest.Start(t, llmtest.Calling("", llmtest.Run("touch a")), done))
	h.write(".gitignore", "out/")
	testkit.Must(t, os.Mkdir(filepath.Join(h.dir, "out"), 0o755))
	h.say("go")
	review := h.review()
	if len(ofKind(h.events, agent.Noticed)) == 0 { // the snapshot was slower than the model
		h.await(agent.Noticed)
	}
	testkit.Contains(t, ofKind(h.events, agent.Noticed)[0].Text, "ignored folders (here: out)")
	accept(review)
	h.ends(agent.Completed)
}

func TestAnEditedMCPCallIsRecordedAsItRan(t *testing.T) {
	tool := tools.Tool{Tool: llm.Tool{Name: "remote", Schema: []byte(`{"type":"object"}`)}, Prepare: func(args string) (*tools.Action, error) {
		run := func(_ context.Context, grant tools.Grant) (tools.Result, error) {
			return tools.Result{Text: grant.Arguments}, nil
		}
		return &tools.Action{Kind: tools.MCP, Title: "server/remote", Subject: tools.Subject{Arguments: args}, Run: run}, nil
	}}
	h := start(t, approval.ModeAsk, llmtest.Start(t, llmtest.Use("remote", `{"n":1}`), done), func(o *agent.Options) {
		o.LateTools = func(context.Context) []tools.Tool { return []tools.Tool{tool} }
	})
	h.say("go")
	h.review().Answer <- agent.Decision{Accept: true, Subject: tools.Subject{Arguments: `{"n":2}`}}
	h.ends(agent.Completed)
	if acted := ofKind(h.reopen().Past, agent.Acted); acted[len(acted)-1].Action.Args != `{"n":2}` {
		t.Errorf("recorded %+v", acted[len(acted)-1].Action)
	}
}

func TestADenialPointsToAPlanOnlyIfThatWouldLiftIt(t *testing.T) {
	model := llmtest.Start(t, llmtest.Calling("", llmtest.Run("touch open")), llmtest.Calling("", llmtest.Run("touch closed")), done)
	h := start(t, approval.ModeAsk, model, withDenyRule(t, "run(touch closed)"))
	h.SetPlanning(true)
	h.turn("go")
	testkit.Contains(t, model.Requests()[1].LastResult(), "Until a plan is approved")
	testkit.Contains(t, model.Last().LastResult(), "run(touch closed)")
	testkit.Lacks(t, model.Last().LastResult(), "plan")
}

func withDenyRule(t *testing.T, text string) func(*agent.Options) {
	rule, err := approval.ParseRule(text, "test")
	testkit.Must(t, err)
	return func(o *agent.Options) {
		o.Gate = approval.New(approval.Options{Workspace: tools.Workspace{Root: o.Folder}, Mode: o.Gate.Mode(), Deny: []approval.Rule{rule}})
	}
}

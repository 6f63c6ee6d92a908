package agent_test

import (
	"slices"
	"strings"
	"testing"

	"rein/agent"
	"rein/approval"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func patchCall(body string) llmtest.Call {
	return llmtest.Tool("apply_patch", llmtest.Args{"input": "*** Begin Patch\n" + body + "*** End Patch"})
}

// results returns what the model was told of each step so far.
func (h *harness) results() (texts []string) {
	observed := ofKind(h.events, agent.Observed)
	slices.SortFunc(observed, func(a, b agent.Event) int { return a.Step - b.Step })
	for _, event := range observed {
		texts = append(texts, event.Text)
	}
	return texts
}

const spaced = "one\n\n1\n2\n3\n\ntwo\n"

func threeEdits(t *testing.T, mode approval.Mode, after ...llmtest.Call) *harness {
	calls := []llmtest.Call{llmtest.Edit("a", "one", "ONE"), llmtest.Write("b", "new\n"), llmtest.Edit("a", "two", "TWO")}
	h := start(t, mode, llmtest.Start(t, llmtest.Calling("", append(calls, after...)...), done))
	h.write("a", spaced)
	h.say("go")
	return h
}

func TestConsecutiveEditsAreOneReview(t *testing.T) {
	h := threeEdits(t, approval.ModeAsk)
	asking := h.await(agent.Asking)
	files := asking.Review.Files
	if len(files) != 2 || files[0].Old != spaced || files[0].New != strings.ToUpper(spaced) || files[1].Before.Exists() || len(asking.Steps) != 3 {
		t.Fatalf("shown %+v for steps %v", files, asking.Steps)
	}
	h.expect("a", spaced)
	h.expect("b", absent)
	accept(asking.Review)
	h.ends(agent.Completed)
	h.expect("a", strings.ToUpper(spaced))
	if want := []string{"Changed a (+1 −1 lines).", "Created b with 1 line.", "Changed a (+1 −1 lines)."}; !slices.Equal(h.results(), want) {
		t.Errorf("told %q", h.results())
	}

	rewind, err := h.Rewind(asking.Steps[2])
	testkit.Must(t, err)
	testkit.Must(t, rewind.Apply())
	h.expect("a", strings.Replace(spaced, "one", "ONE", 1))
	h.expect("b", "new\n")
}

func TestEachEditIsToldWhatWasKeptOfIt(t *testing.T) {
	h := threeEdits(t, approval.ModeAsk, llmtest.Run("touch after"))
	review := h.review()
	kept := review.Files[0]
	kept.New = strings.Replace(spaced, "two", "TWO", 1)
	review.Files = append(review.Files[:0], kept)
	accept(review)
	h.ends(agent.Completed)
	h.expect("a", kept.New)
	h.expect("b", absent)
	h.statuses(agent.Rejected, agent.Rejected, agent.Succeeded, agent.Skipped)
	testkit.Contains(t, h.results()[2], "Only this was written", "-two\n+TWO")

	undo, err := h.Undo()
	testkit.Must(t, err)
	testkit.Must(t, undo.Apply())
	h.expect("a", spaced)
}

func TestAPatchIsOneReviewAndOneUndo(t *testing.T) {
	call := patchCall("*** Update File: a\n*** Move to: sub/b\n-1\n+2\n*** Delete File: c\n*** Add File: d\n+4\n")
	h := start(t, approval.ModeAsk, llmtest.Start(t, llmtest.Calling("", call), done))
	h.write("a", "1\n")
	h.write("c", "3\n")
	h.say("go")
	review := h.review()
	if files := review.Files; len(files) != 3 || files[0].From != "a" || files[0].Old != "1\n" || files[1].After.Exists() || review.Title != "3 files" {
		t.Fatalf("shown %+v", review)
	}
	review.Files = review.Files[:2]
	accept(review)
	h.ends(agent.Completed)
	for name, want := range map[string]string{"a": absent, "sub/b": "2\n", "c": absent, "d": absent} {
		h.expect(name, want)
	}
	testkit.Contains(t, h.results()[0], "Moved a to sub/b", "Deleted c.", "rejected this change to d")

	undo, err := h.Undo()
	testkit.Must(t, err)
	testkit.Must(t, undo.Apply())
	for name, want := range map[string]string{"a": "1\n", "sub": absent, "c": "3\n"} {
		h.expect(name, want)
	}
}

func TestTheGateJudgesEveryPathOfAPatch(t *testing.T) {
	for _, body := range []string{"*** Update File: a\n*** Move to: locked/a\n", "*** Add File: b\n+1\n*** Delete File: locked/x\n"} {
		h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("", patchCall(body)), done), withDenyRule(t, "write(locked/**)"))
		h.write("a", "1\n")
		h.write("locked/x", "1\n")
		h.turn("go")
		h.statuses(agent.Denied)
		h.expect("a", "1\n")
		h.expect("b", absent)
	}
}

func TestARefusalStopsWhatFollows(t *testing.T) {
	later := []llmtest.Call{llmtest.Run("touch ran"), llmtest.Write("written", "x"), llmtest.Read("a"), llmtest.Run("cat a"),
		llmtest.Delegate("go on")}
	for name, c := range map[string]struct {
		first  llmtest.Call
		status agent.Status
	}{
		"a rejected edit":     {llmtest.Write(".mcp.json", "{}"), agent.Rejected},
		"a rejected read":     {llmtest.Read(".env"), agent.Rejected},
		"a denied command":    {llmtest.Run("touch forbidden"), agent.Denied},
		"an edit that misses": {llmtest.Edit("a", "missing", "x"), agent.Failed},
		"wrong arguments":     {llmtest.Call{Name: "edit_file", Args: `{"path": "a"}`}, agent.Failed},
		"an unknown tool":     {llmtest.Call{Name: "MultiEdit", Args: `{}`}, agent.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			model := llmtest.Start(t, llmtest.Calling("", append([]llmtest.Call{c.first}, later...)...), llmtest.Calling("", llmtest.Run("touch next")), done)
			h := start(t, approval.ModeAll, model, withDenyRule(t, "run(touch forbidden)"))
			h.write("a", "1\n")
			h.say("go")
			if c.status == agent.Rejected {
				h.review().Answer <- agent.Decision{}
			}
			h.ends(agent.Completed)
			h.statuses(c.status, agent.Skipped, agent.Skipped, agent.Succeeded, agent.Succeeded, agent.Skipped, agent.Succeeded)
			testkit.Contains(t, h.results()[1], "Not run", "earlier call", c.first.Name)
			h.expect("ran", absent)
			h.expect("written", absent)
			h.expect("next", "")
		})
	}
}

func TestADelegateWaitsForTheReviewBesideIt(t *testing.T) {
	delegate := llmtest.Delegate("go on")
	h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("", llmtest.Read(".env"), delegate), done))
	h.say("go")
	h.review().Answer <- agent.Decision{}
	h.ends(agent.Completed)
	h.statuses(agent.Rejected, agent.Skipped)
}

func TestTheEditsBeforeAFailedOneStand(t *testing.T) {
	h := threeEdits(t, approval.ModeEdits, llmtest.Edit("a", "missing", "x"), llmtest.Write("c", "x"))
	h.ends(agent.Completed)
	h.statuses(agent.Succeeded, agent.Succeeded, agent.Succeeded, agent.Failed, agent.Skipped)
	h.expect("a", strings.ToUpper(spaced))
}

func TestAFailedReadOrCommandStopsNothing(t *testing.T) {
	h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("", llmtest.Read("missing"), llmtest.Run("exit 3"), llmtest.Write("a", "x")), done))
	h.turn("go")
	h.statuses(agent.Failed, agent.Failed, agent.Succeeded)
}

func TestACommandsResultNamesTheFilesThatItChanged(t *testing.T) {
	h := start(t, approval.ModeAll, llmtest.Start(t, llmtest.Calling("",
		llmtest.Run("echo 2 > a; mv b 说明.md; mkdir -p d/e; touch d/e/f"), llmtest.Run("touch n{10..39}"), llmtest.Run("sh make.sh")), done),
		withDenyRule(t, "read(closed/**)"))
	h.write("a", "1")
	h.write("b", "1")
	h.write("make.sh", "touch closed/name")
	h.write("closed/other", "")
	h.turn("go")
	testkit.Contains(t, h.results()[0], "[Files changed: a, b (deleted), d/e/f (created), 说明.md (created)]")
	testkit.Contains(t, h.results()[1], "n19 (created) and 20 more]")
	testkit.Contains(t, h.results()[2], "[Files changed: 1 withheld path]")
}

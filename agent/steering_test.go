package agent_test

import (
	"context"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"rein/agent"
	"rein/approval"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
	"rein/tools"
)

func writes(name, text string) llmtest.Reply { return llmtest.Calling("", llmtest.Write(name, text)) }

func (h *harness) rewindTo(message int, keepFiles bool) {
	h.t.Helper()
	restore, err := h.RewindMessage(message)
	testkit.Must(h.t, err)
	if keepFiles {
		restore.KeepFiles()
	}
	testkit.Must(h.t, restore.Apply())
	h.await(agent.Loaded)
}

func (h *harness) messages() string {
	h.t.Helper()
	events, err := h.Messages()
	testkit.Must(h.t, err)
	var texts []string
	for _, event := range events {
		texts = append(texts, event.Text)
	}
	return strings.Join(texts, " ")
}

func TestRewindToAMessageThatMadeNoStepOrCameBeforeACompaction(t *testing.T) {
	t.Parallel()
	h := start(t, approval.ModeEdits, llmtest.Start(t,
		writes("a", "1"), llmtest.Say("Kept answer."), llmtest.Fail(401, "no"), writes("b", "2"), done,
		llmtest.Say("A summary."), writes("c", "3"), done, done))
	h.turn("first")
	h.say("second")
	h.ends(agent.Errored)
	h.turn("third")
	h.Compact()
	h.ends(agent.Completed)
	h.turn("fourth")

	h.rewindTo(4, false) // its first step bears the compaction's number
	h.expect("c", absent)
	h.expect("b", "2")
	h.rewindTo(2, false)
	h.expect("b", absent)
	h.expect("a", "1")
	h.reopen()
	h.turn("fifth")
	testkit.Equal(t, h.messages(), "first fifth")
	testkit.Contains(t, h.model.Last().Body, "Kept answer.")
	testkit.Lacks(t, h.model.Last().Body, `"second"`, "third", "A summary.")
}

func TestRewindToAMessageSentInMidTurnWithAndWithoutTheFiles(t *testing.T) {
	t.Parallel()
	h := start(t, approval.ModeAsk, llmtest.Start(t, writes("a", "1"), writes("b", "2"), done, done))
	h.say("first")
	review := h.review()
	h.say("meanwhile")
	accept(review)
	accept(h.review())
	h.ends(agent.Completed)

	h.rewindTo(2, true)
	h.expect("b", "2")
	h.reopen()
	h.turn("instead")
	testkit.Contains(t, h.model.Last().LastUser(), "kept the changes")
	testkit.Lacks(t, h.model.Last().Body, "meanwhile")
	testkit.Equal(t, len(h.model.Last().Results()), 1)

	h.rewindTo(2, false) // b was written before this message
	h.expect("b", "2")
	h.rewindTo(1, false)
	h.expect("a", absent)
	h.expect("b", absent)
	testkit.Equal(t, h.messages(), "")
	if _, err := h.RewindMessage(1); err == nil {
		t.Error("a message that is gone was rewound to")
	}
}

var whichStore = llmtest.Use("ask", llmtest.Args{"question": "Which store?", "options": []string{"SQLite", " ", "Postgres"}})

func TestAnAnswerIsGivenInPlanModeAndOutlastsACompaction(t *testing.T) {
	t.Parallel()
	h := start(t, approval.ModeAsk, llmtest.Start(t, whichStore, done, llmtest.Say("A summary."), done))
	h.SetPlanning(true)
	h.say("go")
	question := h.await(agent.Questioned).Question
	testkit.Equal(t, strings.Join(question.Options, ","), "SQLite,Postgres")
	question.Answer <- "DuckDB, please"
	h.ends(agent.Completed)
	testkit.Contains(t, h.model.Last().LastResult(), "DuckDB, please")
	h.reopen()
	h.Compact()
	h.ends(agent.Completed)
	h.turn("on")
	testkit.Contains(t, h.model.Last().Body, "Which store?", "DuckDB, please")
}

func TestALongAnswerIsNeverTrimmed(t *testing.T) {
	t.Parallel()
	read := llmtest.Calling("", llmtest.Read("long"))
	model := llmtest.Start(t, whichStore, read, read, read, read, done)
	h := start(t, approval.ModeAsk, model, func(o *agent.Options) {
		options := model.Options()
		options.ContextWindow = 12_000
		o.Model, _ = llm.New(options)
	})
	h.write("long", strings.Repeat("some words on a line\n", 350))
	answer := strings.Repeat("why ", 100) + "NEEDLE" + strings.Repeat(" not", 100)
	h.say("go")
	h.await(agent.Questioned).Question.Answer <- answer
	h.await(agent.Trimmed)
	h.ends(agent.Completed)
	testkit.Contains(t, h.model.Last().Results()[0], answer)
}

func TestAQuestionIsWithdrawnWithWhoeverAsked(t *testing.T) {
	t.Parallel()
	h := start(t, approval.ModeAsk, llmtest.Start(t))
	ctx, cancel := context.WithCancel(t.Context())
	failed := make(chan error)
	go func() {
		_, err := h.Ask(ctx, "tracker", tools.Question{Text: "Which project?"})
		failed <- err
	}()
	testkit.Equal(t, h.await(agent.Questioned).Question.Asker, "tracker")
	cancel()
	testkit.Equal(t, errors.Is(<-failed, context.Canceled), true)
	testkit.Equal(t, h.await(agent.Questioned).Question, nil)
}

func TestNobodyAnswersAnUnattendedRun(t *testing.T) {
	t.Parallel()
	h := start(t, approval.ModeAsk, llmtest.Start(t, whichStore, done), func(o *agent.Options) { o.Unattended = true })
	h.turn("go")
	testkit.Contains(t, h.model.Last().LastResult(), "Nobody is there")
}

func TestASideQuestionSharesThePrefixRunsNothingAndLeavesOnlyItsTokens(t *testing.T) {
	t.Parallel()
	sideAnswer := llmtest.Reply{Text: "Side answer.", Usage: llm.Usage{Input: 50_000, Output: 7}}
	h := start(t, approval.ModeAsk, llmtest.Start(t, writes("a", "1"), writes("side", "x"), sideAnswer, done))
	h.say("go")
	review := h.review()
	answer, err := h.Aside(t.Context(), "side question", func(string) {})
	testkit.Must(t, err)
	testkit.Equal(t, answer, "Side answer.")
	accept(review)
	h.ends(agent.Completed)

	requests := h.model.Requests()
	main, side := requests[0], requests[1]
	if side.System != main.System || !reflect.DeepEqual(side.Tools, main.Tools) || !reflect.DeepEqual(side.Messages[:len(main.Messages)], main.Messages) {
		t.Errorf("the requests start differently:\n%s\n%s", main.Body, side.Body)
	}
	testkit.Contains(t, side.LastResult(), "No result yet")
	h.expect("side", absent)
	_, path := h.Conversation()
	saved, err := os.ReadFile(path)
	testkit.Must(t, err)
	testkit.Lacks(t, string(saved)+string(h.model.Last().Body), "side question", "Side answer", `"side`)
	counted := ofKind(h.reopen().Past, agent.Counted)
	if usage := counted[len(counted)-1].Usage; usage.Input < 50_000 || usage.Context > 10_000 {
		t.Errorf("the counter reads %+v", usage)
	}
}

func TestASideQuestionAloneStartsNoConversation(t *testing.T) {
	t.Parallel()
	h := start(t, approval.ModeAsk, llmtest.Start(t, done))
	_, err := h.Aside(t.Context(), "hello?", func(string) {})
	testkit.Must(t, err)
	id, _ := h.Conversation()
	testkit.Equal(t, id, "")
}

func TestAReadOnlyPromptHasATurnOfItsOwnInWhichNothingChanges(t *testing.T) {
	t.Parallel()
	hold := make(chan struct{})
	h := start(t, approval.ModeAll, llmtest.Start(t,
		llmtest.Reply{Text: "Wait.", Calls: []llmtest.Call{llmtest.Write("before", "1")}, Hold: hold}, done,
		writes("edit", "x"), llmtest.Calling("", llmtest.Run("touch command")),
		llmtest.Calling("", llmtest.Delegate("write")), writes("delegated", "x"), done, done,
		writes("after", "2"), done))
	h.say("work")
	h.model.Wait(1)
	h.Send(agent.Prompt{Text: "review", ReadOnly: true})
	h.say("fix it")
	close(hold)
	for range 3 {
		h.ends(agent.Completed)
	}
	for name, text := range map[string]string{"before": "1", "edit": absent, "command": absent, "delegated": absent, "after": "2"} {
		h.expect(name, text)
	}
	testkit.Equal(t, h.Planning(), false)
	testkit.Contains(t, h.model.Last().Body, "a review allows only reading")
}

func TestAnotherModelTakesOverFromOneThatWaitsOutALimit(t *testing.T) {
	t.Parallel()
	h := start(t, approval.ModeAsk, llmtest.Start(t, llmtest.Reply{Status: 429, Header: map[string]string{"Retry-After": "7200"}}))
	h.say("go")
	testkit.Equal(t, h.await(agent.Retrying).Wait, 2*time.Hour)
	h.SetModel(llmtest.Start(t, llmtest.Say("Here.")).Client())
	testkit.Equal(t, h.await(agent.Replied).Message.Text, "Here.")
	h.ends(agent.Completed)
}

package ui

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"

	"rein/agent"
	"rein/approval"
	"rein/internal/change"
	"rein/internal/llm"
	"rein/internal/testkit"
	"rein/tools"
)

// disk holds versions of files, each under its text as its hash, and counts the reads.
type disk struct{ reads int }

func (d *disk) content(_ string, version change.Version) (string, error) {
	d.reads++
	return version.Hash, nil
}

func rewritten(path, before, after string) change.Change {
	version := func(text string) change.Version {
		return change.Version{Mode: 0o644, Hash: text, Size: int64(len(text))}
	}
	return change.Change{Path: path, Before: version(before), After: version(after)}
}

func ran(number int, command string, changes ...change.Change) []agent.Event {
	call := llm.Call{Name: "run_cmd"}
	return []agent.Event{
		{Kind: agent.Replied, Step: number, Steps: []int{number}, Message: &llm.Message{Text: "Now the command.", Calls: []llm.Call{call}}},
		acted(number, call, tools.Run, command),
		{Kind: agent.Observed, Step: number, Text: "printed\n[exit 0]", Changes: changes, Outcome: &agent.Outcome{Status: agent.Succeeded, Summary: "exit 0"}},
	}
}

// happenAndRead is happen, and then does the reading that Update would leave to a command.
func (m *model) happenAndRead(events ...agent.Event) {
	m.apply(events)
	for m.layOut(); len(m.chat.unread) > 0; m.layOut() {
		m.chat.readBriefs(m.Content)().(then)()
	}
}

func TestAChangeShowsAsAShortDiffAtEveryWidth(t *testing.T) {
	same := strings.Repeat("same\n", 98)
	for _, width := range []int{80, 160} {
		files := &disk{}
		m := newScreen(width, 40, Options{Content: files.content})
		m.happenAndRead(ran(1, "make", rewritten("说明.md", same+"above\n旧的\n", same+"above\n新的\n"))...)
		wantOnScreen(t, m, "说明.md  changed · +1 −1", " 99  99   above", "100     - 旧的", "    100 + 新的", "step 1 · ctrl+o")
		wantOffScreen(t, m, "same")
	}
}

func TestAShortDiffStaysShort(t *testing.T) {
	var many []change.Change
	for n := range 500 {
		many = append(many, rewritten(fmt.Sprintf("f%03d", n), strings.Repeat("old\n", 100), strings.Repeat("new"+strings.Repeat("x", n*10)+"\n", 100)))
	}
	files := &disk{}
	m := newScreen(160, 60, Options{Content: files.content})
	m.happenAndRead(ran(1, "make", many...)...)
	wantOnScreen(t, m, "f000  changed · +100 −100", "- old", "+ new", "… 197 more lines", "… 496 more files")
	if files.reads > 20 {
		t.Errorf("%d versions were read", files.reads)
	}

	huge := rewritten("huge", "a\n", "b\n")
	huge.Before.Size, huge.After.Size, files.reads = 4<<20, 4<<20, 0
	m.happenAndRead(ran(2, "make", huge)...)
	wantOnScreen(t, m, "huge  changed · open it")
	testkit.Equal(t, files.reads, 0)
	testkit.Equal(t, strings.Count(m.screen(), "ctrl+o"), 1)
}

func TestOnlyTheChangesInViewAreReadAndNeverInUpdate(t *testing.T) {
	var past []agent.Event
	for n := 1; n <= 1000; n++ {
		past = append(past, ran(n, "make", rewritten("a", "old\n", fmt.Sprintln("new", n)))...)
	}
	files := &disk{}
	m := newScreen(120, 24, Options{Content: files.content})
	m.happen(agent.Event{Kind: agent.Loaded, Past: past})
	testkit.Equal(t, files.reads, 0)
	m.happenAndRead(agent.Event{Kind: agent.Loaded, Past: past})
	if wantOnScreen(t, m, "+ new 1000"); files.reads > 24 {
		t.Errorf("%d versions were read", files.reads)
	}
}

func TestWhatABackgroundJobChangedShowsAtTheEndOfTheTurn(t *testing.T) {
	byStep, byJob := rewritten("a", "1\n", "by the step\n"), rewritten("b", "1\n", "by the job\n")
	m := newScreen(120, 40, Options{Content: (&disk{}).content})
	m.happenAndRead(append(ran(1, "make", byStep), agent.Event{Kind: agent.Finished, Reason: agent.Completed, Changes: []change.Change{byStep, byJob}})...)
	wantOnScreen(t, m, "+ by the job", "by a background job")
	testkit.Equal(t, strings.Count(m.screen(), "by the step"), 1)
}

func TestTheWidePanesDoNotRepeatEachOther(t *testing.T) {
	m := newScreen(160, 45, Options{Content: (&disk{}).content})
	long := &llm.Message{Text: "A first paragraph.\n\nAnd a second.", Calls: []llm.Call{{Name: "glob"}}}
	m.happenAndRead(append(ran(1, "make all", rewritten("file.c", "old\n", "new\n")),
		agent.Event{Kind: agent.Replied, Step: 2, Steps: []int{2}, Message: long},
		agent.Event{Kind: agent.Replied, Step: 3, Message: &llm.Message{Text: "It builds."}})...)
	for _, text := range []string{"Now the command.", "make all", "printed", "file.c", "A first paragraph.", "It builds."} {
		if count := strings.Count(m.screen(), text); count != 1 {
			t.Errorf("%q is there %d times:\n%s", text, count, m.screen())
		}
	}
}

func TestTheStepUnderReviewIsInSightWhateverWaitsBehindIt(t *testing.T) {
	calls := make([]llm.Call, 30)
	for i := range calls {
		calls[i] = llm.Call{Name: "run_cmd", Args: fmt.Sprintf(`{"command":"make %d"}`, i+1)}
	}
	for _, height := range []int{24, 45} {
		m := newScreen(160, height, Options{})
		m.happen(proposed("", calls...), acted(1, calls[0], tools.Run, "make first"))
		wantOnScreen(t, m, "1 Action      run_cmd make first")
		m.happen(agent.Event{Kind: agent.Asking, Step: 1, Review: &agent.Review{Kind: tools.Run, Subject: tools.Subject{Command: "make"}}})
		wantOnScreen(t, m, "1 Action      run_cmd make first", "? waits for you")
	}
}

func TestNoticesAreInTheOrderInWhichTheyHappened(t *testing.T) {
	m := newScreen(80, 24, Options{Content: (&disk{}).content})
	earlier := agent.Event{Kind: agent.Noticed, Text: "first", Time: time.Now().Add(-time.Second)}
	m.chat.tell("second")
	events := ran(1, "make", rewritten("fourth", "a\n", "b\n"))
	m.happenAndRead(earlier, events[1], agent.Event{Kind: agent.Noticed, Text: "third", Time: time.Now()}, events[2])
	if !regexp.MustCompile(`(?s)first.*second.*third.*fourth`).MatchString(m.screen()) {
		t.Fatal(m.screen())
	}
}

// rehearsal puts a rehearsed command under review, and returns where its answer goes.
func rehearsal(m *model, r tools.Rehearsed, paths ...string) chan agent.Decision {
	subject, answer := tools.Subject{Command: "make fix", Rehearsed: &r}, make(chan agent.Decision, 1)
	for _, path := range paths {
		subject.Files = append(subject.Files, edited(path, "old\n", "new\n").Files...)
	}
	m.happen(agent.Event{Kind: agent.Asking, Step: 1, Review: &agent.Review{Kind: tools.Run, Subject: subject, Answer: answer, Verdict: approval.Verdict{Reason: "mode ask"}}})
	m.focus.guard.armed = true
	return answer
}

func TestARehearsedCommandIsReviewedByItsChanges(t *testing.T) {
	m := newScreen(80, 24, Options{})
	answer := rehearsal(m, tools.Rehearsed{Output: "early\n1\n2\n3\n4\n2 problems left\n", Status: 1, BuildOutput: []string{"dist"}}, "a.go", "b.go")
	wantOnScreen(t, m, "make fix", "✗ exit 1", "2 problems left", "dist will land too", "a.go", "+ new", "x drop file")
	wantOffScreen(t, m, "early")
	m.hit(letter('x'))
	wantOnScreen(t, m, "dist will not land")
	m.hit(letter('y'))
	decision := <-answer
	if !decision.Accept || len(decision.Files) != 1 || decision.Files[0].Path != "b.go" || decision.Command != "make fix" {
		t.Errorf("the decision is %+v", decision)
	}
}

func TestALoneRehearsedFileIsNamed(t *testing.T) {
	m := newScreen(80, 24, Options{})
	rehearsal(m, tools.Rehearsed{}, "lone.go")
	wantOnScreen(t, m, "lone.go", "exit 0 · no output")
}

func TestWithGitsStateNothingCanBeDropped(t *testing.T) {
	for _, paths := range [][]string{nil, {"a.go", "b.go"}} {
		m := newScreen(80, 24, Options{})
		answer := rehearsal(m, tools.Rehearsed{Git: "Commits 2 files to main: Fix it"}, paths...)
		wantOnScreen(t, m, "make fix", "Commits 2 files to main: Fix it", "y accept all of it")
		wantOffScreen(t, m, "drop", "e edit")
		for _, key := range []tea.KeyPressMsg{letter('x'), letter('e'), {Code: tea.KeySpace, Text: " "}} {
			m.hit(key)
			wantOnScreen(t, m, "whole or not at all")
		}
		m.hit(letter('y'))
		if decision := <-answer; !decision.Accept || len(decision.Files) != len(paths) {
			t.Errorf("the decision is %+v", decision)
		}
	}
}

func TestAllThatChangesInGitCanBeRead(t *testing.T) {
	m := newScreen(80, 24, Options{})
	answer := rehearsal(m, tools.Rehearsed{Git: strings.Repeat("Commits 1 file to main: Fix another of them\n", 40) + "Deletes release"}, "a.go")
	wantOffScreen(t, m, "release")
	for !strings.Contains(m.screen(), "release") && m.review().proposal.Hidden().RowsBelow > 0 {
		m.hit(tea.KeyPressMsg{Code: tea.KeyDown})
	}
	wantOnScreen(t, m, "release", "make fix")
	m.hit(letter('y'))
	if decision := <-answer; !decision.Accept || len(decision.Files) != 1 {
		t.Errorf("the decision is %+v", decision)
	}
}

func TestTheQuestionAfterAWallNamesIt(t *testing.T) {
	m := newScreen(80, 24, Options{})
	rehearsal(m, tools.Rehearsed{Wall: "it tried to reach the network", Output: "no route", Status: 7})
	wantOnScreen(t, m, "it tried to reach the network", "y runs it again for real", "$ make fix", "no route", "e edit")
}

func TestAWallIsNamedOnce(t *testing.T) {
	const wall = "it tried to reach the network"
	m := newScreen(80, 24, Options{})
	m.happen(agent.Event{Kind: agent.Asking, Step: 1, Review: &agent.Review{
		Kind: tools.Run, Subject: tools.Subject{Command: "make", Rehearsed: &tools.Rehearsed{Wall: wall}}, Verdict: approval.Verdict{Reason: wall},
	}})
	testkit.Equal(t, strings.Count(m.screen(), wall), 1)
}

func TestAStepSaysThatItIsSealedUntilItRunsForReal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // so that no second passes
		for _, width := range []int{80, 160} {
			m, events := newScreen(width, 24, Options{}), ran(1, "make")
			events[1].Action.Sealed, events[2].Outcome.Note = true, "built dist"
			m.happen(events[:2]...)
			wantOnScreen(t, m, "running 0 s · sealed")
			m.happen(ran(1, "make")[1])
			wantOffScreen(t, m, "sealed")
			m.happen(events[1:]...)
			wantOnScreen(t, m, "exit 0 · sealed", "built dist")
		}
	})
}

func TestTheHeaderSaysWhatThisMachineHasAndTheWelcomeNamesTheFix(t *testing.T) {
	missing := errors.New("install the profile")
	for want, found := range map[string]Protection{
		"ask · seal ":                          {},
		"ask · sandbox only (see rein doctor)": {Seal: missing},
		"ask · no sandbox (see rein doctor)":   {Seal: missing, Sandbox: missing},
	} {
		m := newScreen(120, 30, Options{})
		m.protection = &found
		wantOnScreen(t, m, want)
		testkit.Equal(t, strings.Contains(m.screen(), missing.Error()), found.Seal != nil)
	}
}

func TestACommitIsToldOnceAndInFull(t *testing.T) {
	m := newScreen(80, 24, Options{})
	rehearsal(m, tools.Rehearsed{Git: "Commits 2 files to main: Fix it\n  Because it broke.\n  Files: a.go, b.go"})
	wantOnScreen(t, m, "Keep this change to git", "make fix", "Because it broke.", "Files: a.go, b.go")
	wantOffScreen(t, m, "+0 −0", ".git")
	testkit.Equal(t, strings.Count(m.screen(), "Commits 2 files"), 1)
}

func TestTheKeysOfARuleShowBelowALongReview(t *testing.T) {
	m := newScreen(80, 24, Options{})
	rehearsal(m, tools.Rehearsed{}, strings.Fields("a b c d e f g h i j k l")...)
	m.review().Verdict.Rules = []string{"write(*)"}
	m.hit(letter('a'))
	wantOnScreen(t, m, "not seen", "ctrl+t only this conversation")
}

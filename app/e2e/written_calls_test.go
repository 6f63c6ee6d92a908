//go:build unix

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

const writtenWrite = `<｜DSML｜invoke name="write_file">
<｜DSML｜parameter name="path">a.txt</｜DSML｜parameter>
<｜DSML｜parameter name="content">42</｜DSML｜parameter>
</｜DSML｜invoke>`

func TestAModelThatOnlyWritesItsCallsStillDoesTheWork(t *testing.T) {
	t.Parallel()
	written := llmtest.Say(writtenWrite)
	for name, script := range map[string][]llmtest.Reply{
		"the main agent": {written, written, written, llmtest.Say("Done.")},
		"a sub-agent":    {llmtest.Calling("", llmtest.Delegate("write it")), written, written, written, llmtest.Say("Written."), llmtest.Say("Done.")},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, script...)
			out := f.run(0, "-p", "go", "--approve", "edits")
			f.expect("a.txt", "42")
			testkit.Equal(t, out.stdout, "Done.\n")
			testkit.Contains(t, out.stderr, "plain text", "text mode")
		})
	}
}

func TestACallThatNeverArrivesIsNoSuccess(t *testing.T) {
	t.Parallel()
	f := bareFixture(t).talkTo(llmtest.Serve(t, func(llmtest.Request) llmtest.Reply {
		return llmtest.Say(`{"name": "read_file", "arguments": {path: a.txt}}`)
	}))
	cmd := f.command("-p", "go")
	if answer, err := cmd.Output(); err == nil || len(answer) > 0 {
		t.Errorf("it answered %q, with the error %v", answer, err)
	}
}

func TestTheCacheKeyLastsAsLongAsTheConversation(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Say("One."), llmtest.Say("Two."), llmtest.Say("Three."))
	keyOf := func(args ...string) string {
		f.run(0, append(args, "-p", "go", "--model", "gpt-6")...)
		return regexp.MustCompile(`"prompt_cache_key":"[^"]+"`).FindString(string(f.model.Last().Body))
	}
	first := keyOf()
	testkit.Equal(t, []bool{keyOf("--continue") == first, keyOf() == first}, []bool{true, false})
}

func TestALargeFirstRequestKeepsToTheStatedWindow(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.model.SetWindow(4096, true)
	testkit.Contains(t, f.run(1, "-p", strings.Repeat("far too long ", 3000)).stderr, "context window of 4096")
	testkit.Equal(t, len(f.model.Requests()), 0)
}

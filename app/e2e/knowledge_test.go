//go:build unix

package e2e

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// typed returns the user's last words in a request.
func typed(r llmtest.Request) string { return withoutDate(r.LastUser()) }

// withoutDate drops the note of the date that opens a conversation's first message.
func withoutDate(text string) string {
	if strings.HasPrefix(text, "[rein] Today is ") {
		_, text, _ = strings.Cut(text, "\n\n")
	}
	return text
}

func TestTheDateAndTheBranchOpenTheFirstMessage(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Say("One."), llmtest.Say("Two."))
	f.run(0, "-p", "first")
	testkit.Must(t, exec.Command("git", "init", "-q", "-b", "功能", f.dir).Run())
	for _, letter := range "abcdefghijklmnopqrstuvwxyz" {
		f.write(strings.Repeat("说明", 5)+string(letter), "")
	}
	before := time.Now()
	f.run(0, "-p", "second")

	first, second := f.model.Requests()[0], f.model.Last()
	testkit.Equal(t, second.System, first.System)
	testkit.Equal(t, len(second.Messages), 1)
	testkit.Equal(t, typed(second), "second")
	testkit.Contains(t, second.LastUser(), "Git is on 功能.")
	if !second.Contains(before.Format(time.DateOnly)) && !second.Contains(time.Now().Format(time.DateOnly)) {
		t.Errorf("no date in %q", second.LastUser())
	}
	if len(second.Body) > 5500 {
		t.Errorf("the first request has %d bytes", len(second.Body))
	}
}

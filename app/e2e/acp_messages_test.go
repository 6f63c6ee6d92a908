//go:build unix

package e2e

import (
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

func TestAnEditorGetsOneDiffForARunOfEditsToOneFile(t *testing.T) {
	t.Parallel()
	for _, last := range []llmtest.Call{llmtest.Read("a.txt"), llmtest.Edit("a.txt", "missing", "so it fails")} {
		f := newFixture(t, using(llmtest.Edit("a.txt", "one", "1"), llmtest.Edit("a.txt", "two", "2"), last), llmtest.Say("Done."))
		f.write("a.txt", "one\ntwo\n")
		e := f.inEditor(directly)
		e.setMode("edits")
		e.say("edit")
		e.saw(`"step-1"`, `"completed"`)
		e.saw(`"step-2"`, `"completed"`, `"oldText":"one\ntwo\n"`, `"newText":"1\n2\n"`)
		testkit.Equal(t, strings.Count(e.seen(), `"newText"`), 1)
	}
}

func TestAnEditorsCommandAttachesWhatItsFileMentions(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Say("Done."))
	f.write(".claude/commands/fix.md", "Fix $ARGUMENTS as @style.md says.")
	f.write("style.md", "Use tabs.")
	f.write("a.txt", "the text of a")
	f.inEditor(directly).say("/fix", object{"type": "resource_link", "name": "a.txt", "uri": "file://" + f.dir + "/a.txt"})
	testkit.Equal(t, f.model.Last().Contains("Use tabs."), true)
	testkit.Equal(t, strings.Count(string(f.model.Last().Body), "the text of a"), 1)
}

func TestAnEditorSetsTheEffortBackToTheSettings(t *testing.T) {
	t.Parallel()
	e := newFixture(t).inEditor(directly)
	e.say("/reasoning High")
	e.saw("The effort is high")
	e.say("/reasoning default")
	e.saw("The effort is left to the model")
}

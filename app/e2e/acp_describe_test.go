//go:build unix

package e2e

import (
	"testing"

	"rein/internal/testkit/llmtest"
)

func TestAnEditorIsToldWhatADiffDoesNotShow(t *testing.T) {
	t.Parallel()
	f := newFixture(t, using(llmtest.Run("echo true > new.sh && chmod 755 new.sh && mkdir empty && chmod 700 old.sh")), llmtest.Say("Done."))
	f.write("old.sh", "true\n")
	e := f.inEditor(directly)
	e.setMode("all")
	e.say("go")
	e.saw("new.sh: created, executable", "empty: folder created", "old.sh: changed, mode 6", " → 700")
}

//go:build unix

package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/change"
	"rein/internal/testkit"
)

func TestAnyJobThatIsNotCommittedIsTakenBack(t *testing.T) {
	tempDir := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		m := &model{world: worldIn(t, tempDir())}
		m.put("a/a=1", "a/b/a=2", "b=3")
		edit := func() {
			for range rapid.IntRange(0, 12).Draw(t, "edits") {
				m.edit(t)
			}
		}
		edit()
		first := m.picture()
		var reversed []change.Change
		for _, c := range m.command(edit) {
			reversed = append(reversed, c.Reversed())
		}
		second := m.picture()

		job := change.Job{ID: "ID", Changes: m.store.withReadOnlyFolders(reversed), Restores: true}
		writer, failure := m.store.writer(), errors.New("not recorded")
		m.is(writer.Write(job, func([]change.Change) error { m.expect(first); return failure }), failure)
		m.expect(second)

		var note []byte // as a kill just before the commit would leave it
		testkit.Must(m, writer.Write(job, func([]change.Change) (err error) { note, err = os.ReadFile(writer.Note); return err }))
		testkit.Must(m, os.WriteFile(writer.Note, note, 0o600))
		m.store.Recover()
		m.expect(second)
	})
}

func TestAFileThatAKillLeftHalfWrittenInANewFolderGoesButNotOneOfTheUsers(t *testing.T) {
	w := newWorld(t, "src/half=old content", "src/mine=old content")
	var reversed []change.Change
	for _, c := range w.command(func() { w.remove("src") }) {
		reversed = append(reversed, c.Reversed())
	}
	var note []byte
	writer, job := w.store.writer(), change.Job{ID: "ID", Name: "undo", Changes: reversed, Restores: true}
	testkit.Must(w, writer.Write(job, func([]change.Change) (err error) { note, err = os.ReadFile(writer.Note); return err }))
	testkit.Must(w, os.WriteFile(writer.Note, note, 0o600))
	w.put("src/half=old con", "src/mine=my own")

	testkit.Contains(t, fmt.Sprint(w.store.Recover()), "stays as it is (src/mine)")
	w.holds("src/mine=my own")
}

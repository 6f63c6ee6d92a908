package rehearsal_test

import (
	"os"
	"testing"

	"rein/internal/testkit"
)

// The fixture holds the landing of this script, in a workspace where a, dist/out and .git/HEAD each held "1".
const storedScript = "echo 2 >a; echo 2 >dist/out; touch -d @2000 dist/out; echo 2 >.git/HEAD"

func TestAStoredLandingIsUndone(t *testing.T) {
	s := newSite(t, "umask 22; mkdir dist .git; "+storedScript)
	testkit.Must(t, os.CopyFS(s.state+"/undo", os.DirFS("testdata/format2")))
	s.sh("chmod 644 ../state/undo/moved/*/*/*; touch -d @1000 ../state/undo/moved/*/*/*")
	s.undo()
	s.prints("cat a dist/out .git/HEAD", "1 1 1")
	s.redo()
	s.prints("cat a dist/out .git/HEAD", "2 2 2")
}

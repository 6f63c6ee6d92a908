package secret_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/testkit"
	"rein/internal/watch"
)

// However far down it lies and however it got there, a secret file is learnt by the very next refresh.
func TestANewSecretFileIsLearntAtOnceAnywhere(t *testing.T) {
	w := newWorld(t, nil)
	var probe watch.Watcher
	defer probe.Close()
	if !probe.Add(w.Workspace, ".") {
		t.Skip("the folder for temporary files cannot be watched")
	}
	for i := range 600 { // more than a step walks
		testkit.Must(t, os.Mkdir(w.path(fmt.Sprint("a", i)), 0o755))
	}
	k, made := w.keeper(), 0
	anyFolder := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"y", "z"}), 1, 3), func(names []string) string {
		return filepath.Join(names...)
	})
	rapid.Check(t, func(r *rapid.T) {
		made++
		value, folder := fmt.Sprintf("made-up-%d-value", made), anyFolder.Draw(r, "folder")
		file := fmt.Sprintf("%s/.env.%d", folder, made)
		switch rapid.SampledFrom([]string{"written", "renamed", "moved in", "in a renamed folder"}).Draw(r, "how") {
		case "written":
			w.write(file, "TOKEN="+value)
		case "renamed":
			w.write(folder+"/draft", "TOKEN="+value)
			k.Refresh()
			testkit.Must(t, os.Rename(w.path(folder+"/draft"), w.path(file)))
		case "moved in":
			w.write("../outside/"+file, "TOKEN="+value)
			testkit.Must(t, os.RemoveAll(w.path("z")), os.Rename(w.path("../outside"), w.path("z")))
		case "in a renamed folder":
			w.write("y/"+folder+"/draft", "")
			k.Refresh()
			testkit.Must(t, os.RemoveAll(w.path("z")), os.Rename(w.path("y"), w.path("z")))
			w.write("z/"+file, "TOKEN="+value)
		}
		k.Refresh()
		if k.Mask(value) == value {
			r.Fatalf("the value in %s is not masked", file)
		}
	})
}

func TestAWorkspaceThatIsMadeAgainIsStillLearntFrom(t *testing.T) {
	w := newWorld(t, map[string]string{"a/readme": ""})
	k := w.keeper()
	testkit.Must(t, os.Rename(w.Workspace, w.Workspace+".old"))
	k.Refresh()
	w.write("a/.env", "TOKEN=made-up-value")
	k.Refresh()
	hides(t, k, "made-up-value")
}

// No watched folder hears of this.
func TestAWorkspaceWhoseParentIsMadeAgainIsStillLearntFrom(t *testing.T) {
	w := newWorld(t, map[string]string{"a/readme": ""})
	k := w.keeper()
	testkit.Must(t, os.Rename(filepath.Dir(w.Workspace), filepath.Join(t.TempDir(), "old")))
	w.write("a/.env", "TOKEN=made-up-value")
	k.Refresh()
	hides(t, k, "made-up-value")
}

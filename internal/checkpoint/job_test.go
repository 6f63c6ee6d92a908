//go:build unix

package checkpoint

import (
	"fmt"
	"testing"

	"rein/internal/testkit"
)

// startJob runs a command that goes on in the background, until exit is told whether it succeeded.
func (w *world) startJob() (job *Job, exit chan<- bool) {
	w.Helper()
	ended := make(chan bool)
	w.Cleanup(func() { close(ended) })
	step := w.begin()
	job, err := step.Follow(func() bool { return <-ended })
	testkit.Must(w, err)
	w.end(step)
	return job, ended
}

func (w *world) leave(job *Job) []string {
	w.Helper()
	changes, err := job.Leave()
	testkit.Must(w, err)
	return pathsOf(changes)
}

func TestAJobIsCoveredThroughItsTurn(t *testing.T) {
	eachDetector(t, func(t *testing.T, setUp func(*Store)) {
		w := newWorld(t, "a=1", "b=1").with(setUp)
		job, _ := w.startJob()
		w.put("a=by the job")
		w.equal("a write's changes", pathsOf(w.write("b=2")), "b")
		w.equal("a command's changes", pathsOf(w.command(func() { w.put("c=1") })), "c")
		w.put("log=by the job")
		w.equal("the job's changes", w.leave(job), "a", "log")
		testkit.Contains(t, fmt.Sprint(w.store.Warnings()), "The job from step 1 is still running")
		w.put("mine=saved after the turn")
		testkit.Contains(t, w.undo().String(), noteDuringJob+"a, log.", noteJobOutlived, "rein recover")
		w.holds("a=1", "b=1", "mine=saved after the turn")
	})
}

func TestAJobThatSucceedsSoonAfterItsTurnIsCovered(t *testing.T) {
	w := newWorld(t, "a=1")
	job, exit := w.startJob()
	w.leave(job)
	w.put("a=2", "made=1")
	exit <- true
	testkit.Eventually(w, "the job's end", func() bool {
		records, _ := w.store.journal.read()
		return records[len(records)-1].Job == jobFinished
	})
	w.equal("notes", w.undo().Notes, noteDuringJob+"a, made.")
	w.holds("a=1")
}

func TestAJobIsNotChargedWithWhatFollowsItsTurn(t *testing.T) {
	for name, meanwhile := range map[string]func(*world, *Job){
		"a long time":  func(_ *world, job *Job) { job.leftAt = job.leftAt.Add(-jobGrace) },
		"another turn": func(w *world, _ *Job) { w.store.StartScan() },
		"an undo":      func(w *world, _ *Job) { w.undo() },
	} {
		w := newWorld(t)
		job, _ := w.startJob()
		w.leave(job)
		meanwhile(w, job)
		w.put("mine=1")
		testkit.Must(w, job.recordRest())
		if changes, err := w.store.Changes("c"); err != nil || len(changes) > 0 {
			t.Errorf("after %s: %v, %v", name, changes, err)
		}
	}
}

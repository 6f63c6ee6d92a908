//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"rein/internal/testkit"
	"rein/internal/testkit/llmtest"
)

// content is a file that shows whether it was written whole.
func content(version int) string { return strings.Repeat(fmt.Sprintf("version %06d\n", version), 300) }

// Each conversation is killed ten times, and each next start must have every step that was reported finished.
func TestTwoHundredKillsLoseNothing(t *testing.T) {
	t.Parallel()
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			arrived := make(chan llmtest.Request, 1000)
			var finish atomic.Bool
			f := bareFixture(t).talkTo(llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
				if arrived <- r; finish.Load() {
					return llmtest.Say("Done.")
				}
				name := []string{"plain", "linked"}[r.N%2]
				return llmtest.Calling("", llmtest.Read(name), llmtest.Write(name, content(r.N+1)), llmtest.Run(fmt.Sprintf("echo %d >> ran; echo ran %[1]d", r.N)))
			}))
			f.write("plain", content(0))
			f.write("linked", content(0))
			testkit.Must(t, os.Link(filepath.Join(f.dir, "linked"), filepath.Join(f.dir, "twin")))
			f.configure(`approve = "all"`)

			args := []string{"-p", "--json", "go"}
			var finished []string
			for kill := range 10 {
				prompt := fmt.Sprint("round ", kill)
				args[2] = prompt
				var stdout, stderr strings.Builder
				cmd := f.command(args...)
				cmd.Stdout, cmd.Stderr = &stdout, &stderr
				testkit.Must(t, cmd.Start())
				exited := make(chan struct{})
				go func() { _ = cmd.Wait(); close(exited) }() // it is killed, or fails the test
				var first llmtest.Request
				for !strings.HasSuffix(first.LastUser(), prompt) { // the killed run may have sent more
					select {
					case first = <-arrived:
					case <-exited:
						t.Fatalf("after kill %d: %v: %s", kill, cmd.ProcessState, &stderr)
					}
				}
				for _, result := range finished {
					if !slices.Contains(first.Results(), result) {
						t.Fatalf("after kill %d, the result %q is lost", kill, result)
					}
				}
				time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond) // the random moment
				testkit.Must(t, cmd.Process.Kill())
				<-exited

				printed := stdout.String()
				for _, event := range decodeEvents(t, printed[:strings.LastIndex(printed, "\n")+1]) {
					if event.Type == "observation" {
						finished = append(finished, event.Text)
					}
				}
				args = []string{"-p", "--json", "", "-c"}
			}

			finish.Store(true)
			f.run(0, "-p", "-c", "finish")
			for _, name := range []string{"plain", "linked"} {
				var version int
				_, _ = fmt.Sscanf(f.read(name), "version %d", &version) // a failure shows in the comparison
				f.expect(name, content(version))
			}
			f.expect("twin", f.read("linked"))
			ran := strings.Fields(f.read("ran"))
			if slices.Sort(ran); len(slices.Compact(slices.Clone(ran))) != len(ran) {
				t.Errorf("a command ran twice: %v", ran)
			}
			entries, _ := os.ReadDir(f.dir)
			for _, entry := range entries {
				if !slices.Contains([]string{"plain", "linked", "twin", "ran"}, entry.Name()) {
					t.Errorf("%s was left in the workspace", entry.Name())
				}
			}
		})
	}
}

func TestAFullDiskLosesNoSavedStep(t *testing.T) {
	t.Parallel()
	f := newFixture(t, llmtest.Calling("", llmtest.Read("small")), llmtest.Calling("", llmtest.Read("large")), llmtest.Say("Still here."), llmtest.Say("Went on."))
	f.write("small", "the first result\n")
	f.write("large", content(1)+content(2))
	limited := exec.Command("bash", "-c", `trap '' XFSZ; ulimit -f 4; exec "$0" -p go`, program) // no file may pass 4 KiB
	limited.Dir, limited.Env = f.dir, f.env
	out := f.finish(1, limited)
	testkit.Contains(t, out.stdout, "Still here.")
	testkit.Contains(t, out.stderr, "cannot be saved")

	f.run(0, "-p", "-c", "go on")
	results := f.model.Last().Results()
	testkit.Contains(t, results[0], "the first result")
	testkit.Contains(t, results[1], "Interrupted")
}

func TestTwoReinsShareAWorkspace(t *testing.T) {
	t.Parallel()
	const steps = 15
	f := bareFixture(t).talkTo(llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
		if n := len(r.Results()); n < steps {
			return llmtest.Calling("", llmtest.Write(fmt.Sprint(typed(r), n), "x"))
		}
		return llmtest.Say("Done.")
	}))
	var both sync.WaitGroup
	for _, name := range []string{"left", "right"} {
		both.Go(func() {
			if out, err := f.command("-p", "--approve", "all", name).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	both.Wait()
	for line := range strings.Lines(f.run(0, "log").stdout) {
		if got := strings.Count(f.run(0, "log", strings.Fields(line)[0]).stdout, "Observation"); got != steps {
			t.Errorf("%d steps are saved in %s", got, line)
		}
	}
	for _, left := range []int{steps, 0} {
		f.run(0, "undo")
		if entries, _ := os.ReadDir(f.dir); len(entries) != left {
			t.Errorf("an undo left %d files, want %d", len(entries), left)
		}
	}
}

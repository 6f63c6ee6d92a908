//go:build unix

package shell

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"rein/internal/testkit"

	"go.uber.org/goleak"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if script := os.Getenv("SHELL_TEST_HOST"); script != "" { // stand in for rein, to be killed
		options, command := Options{Dir: "/", Env: os.Environ()}, Command{Text: script}
		if options.Seal.Dir = os.Getenv("SHELL_TEST_SEAL"); options.Seal.Dir != "" {
			options.Dir, command.Confine = os.Getenv("PWD"), Sealed
		}
		_, _ = New(options).Run(context.Background(), command, func(text string) { fmt.Print(text) })
		return
	}
	goleak.VerifyTestMain(m)
}

func open(t testing.TB, dir string, env ...string) *Shell {
	t.Helper()
	sh := New(Options{Dir: dir, Env: append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, env...)})
	t.Cleanup(sh.Close)
	return sh
}

func run(t testing.TB, sh *Shell, confine Confinement, text string) Report {
	t.Helper()
	job, err := sh.Run(t.Context(), Command{Text: text, Confine: confine}, nil)
	testkit.Must(t, err)
	return job.Report()
}

// awaitGone waits for the processes whose ids are in text to end. One that nobody has reaped yet has ended.
func awaitGone(t *testing.T, text string) {
	t.Helper()
	ids := strings.Fields(text)
	if len(ids) == 0 {
		t.Fatal("no process ids")
	}
	for _, id := range ids {
		pid, err := strconv.Atoi(id)
		testkit.Must(t, err)
		testkit.Eventually(t, "the end of process "+id, func() bool {
			stat, _ := os.ReadFile("/proc/" + id + "/stat")
			return syscall.Kill(pid, 0) != nil || bytes.Contains(stat, []byte(") Z "))
		})
	}
}

func TestRun(t *testing.T) {
	dir := t.TempDir()
	sh := open(t, dir, "PAGER=less", "KEPT=yes")
	long := strings.Repeat("x", 300_000)
	for _, c := range []struct {
		text, output string
		status       int
	}{
		{"echo out; echo err >&2; exit 3", "out\nerr\n", 3},
		{"pwd; [[ -n $BASH_VERSION ]]", dir + "\n", 0},
		{"cat; read -r line", "", 1},
		{"(: </dev/tty) 2>/dev/null || echo no terminal", "no terminal\n", 0},
		{"echo $PAGER $KEPT", "cat yes\n", 0},
		{"kill -9 $$", "", 137},
		{"cat <(echo orphan) | cat", "orphan\n", 0},
		{"-x 2>/dev/null", "", 127},
		{"text=" + long + "\ncat; echo ${#text}; exit 4", "300000\n", 4},
	} {
		if got := run(t, sh, Unconfined, c.text); got.Tail != c.output || got.Status != c.status || got.Leftovers {
			t.Errorf("%.40s: got %+v", c.text, got)
		}
	}
	for _, text := range []string{" ", "a\x00b", strings.Repeat("x", MaxCommand+1)} {
		if _, err := sh.Run(t.Context(), Command{Text: text}, nil); err == nil {
			t.Errorf("%.20q was run", text)
		}
	}
}

func TestWhatACommandLeavesRunningIsEnded(t *testing.T) {
	sh := open(t, t.TempDir())
	scripts := []string{"sleep 300 & echo $!", "sleep 300 >/dev/null 2>&1 & echo $!", "trap '' TERM; sleep 300 & echo $!"}
	if _, err := os.Stat("/proc/self"); err == nil {
		const apart = "set -m; sleep 300 >/dev/null 2>&1 & echo $!" // in a process group of its own
		scripts = append(scripts, apart, "for i in {1..300}; do (:); done; "+apart)
	}
	for _, text := range scripts {
		report := run(t, sh, Unconfined, text)
		if !report.Leftovers || report.Status != 0 {
			t.Errorf("%s: got %+v", text, report)
		}
		awaitGone(t, report.Tail)
	}
}

func TestRunReturnsAlthoughAnEscapedProcessHoldsThePipe(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip(err)
	}
	report := run(t, open(t, t.TempDir()), Unconfined, "mkfifo id; setsid sh -c 'echo $$ >id; exec sleep 300' & cat id")
	pid, err := strconv.Atoi(strings.TrimSpace(report.Tail))
	testkit.Must(t, err)
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Errorf("the process did not escape: %v", err)
	}
}

func TestCancelEndsEverythingAndKeepsTheOutput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	live := ""
	job, err := open(t, t.TempDir()).Run(ctx, Command{Text: "trap '' TERM; sleep 300 & echo $$ $!; wait"}, func(text string) { live += text; cancel() })
	testkit.Must(t, err)
	report := job.Report()
	if !report.Stopped || report.Leftovers || report.Tail != live {
		t.Errorf("got %+v after %q", report, live)
	}
	awaitGone(t, live)
}

func TestNothingOutlivesAKilledRein(t *testing.T) {
	host := exec.Command(os.Args[0])
	host.Env = append(os.Environ(), "SHELL_TEST_HOST=sleep 300 & echo $$ $!; wait")
	out, err := host.StdoutPipe()
	if err == nil {
		err = host.Start()
	}
	testkit.Must(t, err)
	ids, _ := bufio.NewReader(out).ReadString('\n')
	_ = host.Process.Kill()
	_ = host.Wait()
	awaitGone(t, ids)
}

func TestJobsAreListedLimitedAndEndWithTheShell(t *testing.T) {
	sh := open(t, t.TempDir())
	ids := ""
	for i := range maxJobs {
		job, err := sh.Background(Command{Text: "echo $$; exec sleep 300"})
		if err != nil || job.ID != i+1 {
			t.Fatal(job, err)
		}
		job.Await(t.Context(), time.Millisecond, time.Second)
		ids += job.Report().Tail
	}
	if _, err := sh.Background(Command{Text: "true"}); err == nil {
		t.Error("one job too many was started")
	}
	<-sh.JobsChanged()
	sh.Job(1).Stop()
	<-sh.JobsChanged()
	if jobs := sh.Jobs(); len(jobs) != maxJobs || jobs[0].Running || !jobs[1].Running {
		t.Errorf("got %+v", jobs)
	}
	sh.Close()
	awaitGone(t, ids)
	if _, err := sh.Run(t.Context(), Command{Text: "true"}, nil); err == nil {
		t.Error("a closed shell ran a command")
	}
}

func TestStartAndStop(t *testing.T) {
	cmd := exec.Command("sh", "-c", "sleep 300 & echo $$ $!; wait")
	out, _ := cmd.StdoutPipe()
	process, err := Start(cmd)
	testkit.Must(t, err)
	ids, _ := bufio.NewReader(out).ReadString('\n')
	process.Stop()
	if process.Wait() == nil {
		t.Error("a stopped process reported success")
	}
	awaitGone(t, ids)
}

func TestBufferKeepsTheHeadAndTheTail(t *testing.T) {
	source := []byte(strings.Repeat("一二三 abc é 😀\n", 20_000))
	rapid.Check(t, func(t *rapid.T) {
		var b buffer
		written := 0
		for _, size := range rapid.SliceOfN(rapid.IntRange(0, 70_000), 0, 6).Draw(t, "sizes") {
			b.add(source[written : written+size])
			written += size
		}
		if len(b.last.tail) > 2*tailHeld {
			t.Fatalf("holds %d bytes", len(b.last.tail))
		}
		out := b.take(true)
		if strings.HasSuffix(strings.ToValidUTF8(out.Tail, "?"), "?") {
			t.Fatal("ends with half a character")
		}
		tail := out.Tail + b.take(false).Tail
		if len(out.Head)+int(out.Omitted)+len(tail) != written || !bytes.HasPrefix(source, []byte(out.Head)) ||
			!bytes.HasSuffix(source[:written], []byte(tail)) || len(out.Head)+len(tail) != min(written, headSize+tailSize) {
			t.Fatalf("%d bytes became %d, %d and %d", written, len(out.Head), out.Omitted, len(tail))
		}
	})
}

func TestBufferKeepsTheLastStateOfALineUnlessThereIsNoNewline(t *testing.T) {
	pieces := []string{"a", "bc", "\r", "\n", "\r\n", strings.Repeat("x", 5000), strings.Repeat("y", 50_000)}
	rapid.Check(t, func(t *rapid.T) {
		var b buffer
		written := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces")
		for _, piece := range written {
			b.add([]byte(piece))
		}
		all, want := strings.Join(written, ""), ""
		for line := range strings.Lines(all) {
			want += line[max(0, strings.LastIndexByte(strings.TrimRight(line, "\r\n"), '\r')):]
		}
		if !strings.Contains(all, "\n") {
			want = all
		}
		out := b.take(false)
		testkit.Equal(t, int(out.Overwritten), len(all)-len(want))
		if len(out.Head)+int(out.Omitted)+len(out.Tail) != len(want) ||
			!strings.HasPrefix(want, out.Head) || !strings.HasSuffix(want, out.Tail) {
			t.Fatalf("%d bytes became %d, %d and %d", len(want), len(out.Head), out.Omitted, len(out.Tail))
		}
	})
}

func BenchmarkCommand(b *testing.B) {
	sh := open(b, b.TempDir())
	b.Run("bare bash", func(b *testing.B) {
		bash, _ := sh.bash()
		for b.Loop() {
			cmd := exec.Command(bash, "-c", "echo hello")
			cmd.Env = sh.env
			if _, err := cmd.CombinedOutput(); err != nil {
				b.Fatal(err)
			}
		}
	})
	for confine, name := range []string{"unconfined", "in workspace", "read-only"} {
		b.Run(name, func(b *testing.B) {
			if confine > 0 && Sandbox() != nil {
				b.Skip(Sandbox())
			}
			b.ReportAllocs()
			for b.Loop() {
				run(b, sh, Confinement(confine), "echo hello")
			}
		})
	}
}

func BenchmarkFlood(b *testing.B) {
	sh := open(b, b.TempDir())
	b.SetBytes(2 << 30)
	b.ReportAllocs()
	for b.Loop() {
		run(b, sh, Unconfined, "dd if=/dev/zero bs=65536 count=32768")
	}
}

func TestGitShowsChineseNamesUnlessTheUserChoseOtherwise(t *testing.T) {
	dir := t.TempDir()
	const list = "git config user.name; git ls-files --others"
	run(t, open(t, dir), Unconfined, "git init -q; touch 说明.md")
	for want, env := range map[string][]string{
		"Li\n说明.md": {"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=user.name", "GIT_CONFIG_VALUE_0=Li"},
		"Wu\n说明.md": {"GIT_CONFIG_PARAMETERS='user.name=Wu'"},
		`\350\257`:  {"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.quotePath", "GIT_CONFIG_VALUE_0=true"},
	} {
		testkit.Contains(t, run(t, open(t, dir, env...), Unconfined, list).Tail, want)
	}
}

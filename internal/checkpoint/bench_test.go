//go:build unix

package checkpoint

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"rein/internal/testkit"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// measure reports the time and CPU time of job, without those of prepare, and the heap that stays.
func measure(b *testing.B, name string, prepare, job func()) {
	b.Run(name, func(b *testing.B) {
		var wall, cpu time.Duration
		for b.Loop() {
			prepare()
			start, startCPU := time.Now(), cpuTime()
			job()
			wall, cpu = wall+time.Since(start), cpu+cpuTime()-startCPU
		}
		b.ReportMetric(float64(wall)/float64(b.N), "ns/op")
		b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "heap-MB")
	})
}

// BenchmarkWorkspace measures each job in trees of distinct 2 KB files, 20 to a folder.
// It leaves out the commands' own work, which can cost more than their checkpoints.
func BenchmarkWorkspace(b *testing.B) {
	for _, files := range []int{11_500, 100_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			w := newWorld(b)
			for i := range files {
				w.put(fmt.Sprintf("src/%d/%d/file%d.go=%d%s", i/1000, i/20, i, i, strings.Repeat("x", 2000)))
			}
			var step *Step
			begin := func() { w.mark.Turn++; step = w.begin() }
			end := func() { w.end(step) }
			nothing := func() { begin(); end() }
			edit := func() { begin(); w.put(fmt.Sprint("src/0/0/file0.go=", w.mark.Turn)) }
			undo := func() { w.undo() }

			measure(b, "first snapshot", func() { w.store.Close(); testkit.Must(w, os.RemoveAll(w.state)); w.restart() }, nothing)
			nothing()
			measure(b, "later start", w.restart, nothing)
			measure(b, "no change", nothing, nothing)
			measure(b, "record one change", edit, end)
			measure(b, "undo one change", func() { edit(); end() }, undo)
			measure(b, "undo deleting all", func() { begin(); w.remove("src"); end() }, undo)
			w.with(func(s *Store) { s.unwatched = true })
			nothing()
			measure(b, "no change without inotify", nothing, nothing)
			think := func() { w.put(fmt.Sprint("src/0/0/file1.go=", w.mark.Turn)); w.store.StartScan(); <-w.store.ScanDone() }
			measure(b, "one change without inotify after thinking", think, func() { edit(); end() })
		})
	}
}

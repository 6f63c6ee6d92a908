//go:build unix

package checkpoint

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkWorkspace measures each job in trees of distinct 2 KB files, 20 to a folder.
func BenchmarkWorkspace(b *testing.B) {
	for _, files := range []int{11_500, 100_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			w, edits := newWorld(b), 0
			for i := range files {
				w.put(fmt.Sprintf("src/%d/%d/file%d.go=%d%s", i/1000, i/20, i, i, strings.Repeat("x", 2000)))
			}
			nothing := func() { w.command(func() {}) }
			edit := func() { edits++; w.command(func() { w.put(fmt.Sprint("src/0/0/file0.go=", edits)) }) }
			run := func(name string, job func()) {
				b.Run(name, func(b *testing.B) {
					start := cpuTime()
					for b.Loop() {
						job()
					}
					b.ReportMetric((cpuTime()-start).Seconds()*1000/float64(b.N), "cpu-ms/op")
					var memory runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&memory)
					b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "heap-MB")
				})
			}
			run("first snapshot", func() { w.state = b.TempDir(); w.restart(); nothing() })
			w.state = b.TempDir()
			w.restart()
			nothing()
			run("later start", func() { w.restart(); nothing() })
			run("no change", nothing)
			run("one change", edit)
			run("undo one file", func() { w.mark.Turn++; edit(); w.undo() })
			run("delete all and undo", func() { w.mark.Turn++; w.command(func() { w.remove("src") }); w.undo() })
			w.with(func(s *Store) { s.unwatched = true })
			nothing()
			run("no change without inotify", nothing)
		})
	}
}

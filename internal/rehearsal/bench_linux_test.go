package rehearsal_test

import (
	"testing"
	"time"
)

// BenchmarkLanding reports the time to read and land what a command did, and to undo it, without the command's own.
func BenchmarkLanding(b *testing.B) {
	const many = "echo node_modules >.gitignore; for i in {1..200}; do mkdir -p node_modules/$i; touch node_modules/$i/{1..100}; done"
	for name, scripts := range map[string][2]string{
		"one file among 20,000": {many + "; echo 1 >a", "echo 2 >a"},
		"rm 20,000 files":       {many, "rm -r node_modules"},
		"a build of 1 GB":       {"echo dist >.gitignore", "mkdir dist; for i in {1..100}; do fallocate -l 10M dist/$i; done"},
	} {
		b.Run(name, func(b *testing.B) {
			s := newSite(b, scripts[0])
			spent := map[string]time.Duration{}
			for b.Loop() {
				copied, start := s.sealed(scripts[1]), time.Now()
				r := s.read(copied)
				read := time.Now()
				r.land()
				landed := time.Now()
				s.undo()
				spent["read"] += read.Sub(start)
				spent["land"] += landed.Sub(read)
				spent["undo"] += time.Since(landed)
			}
			for part, total := range spent {
				b.ReportMetric(total.Seconds()*1000/float64(b.N), "ms/"+part)
			}
		})
	}
}

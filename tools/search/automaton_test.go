package search

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rein/internal/testkit"
)

// BenchmarkAgainstRegexp shows what the needles and the automaton save, on the Go files in REIN_BENCH_TREE or this repository.
func BenchmarkAgainstRegexp(b *testing.B) {
	root, err := filepath.Abs(cmp.Or(os.Getenv("REIN_BENCH_TREE"), "../.."))
	testkit.Must(b, err)
	var text []byte
	_, err = Tree{Dir: root}.Walk(b.Context(), func(file File, _ Skipped) bool {
		if strings.HasSuffix(file.Rel, ".go") {
			content, _ := os.ReadFile(file.Path)
			text = append(text, content...)
		}
		return len(text) < 4<<20
	})
	testkit.Must(b, err)
	for _, source := range []string{`ErrShortWrite`, `(?i)errshortwrite`, `TODO|FIXME`, `func \w+Reader\(`, `\b[A-Z]{4,}_[0-9]+\b`, `\p{Han}`, `\s+$`} {
		pattern, err := Compile(source)
		testkit.Must(b, err)
		finder, reference := pattern.finder(b.Context()), regexp.MustCompile(source)
		run := func(name string, search func()) {
			b.Run(source+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					search()
				}
			})
		}
		run("rein", func() {
			for range finder.lines(text) {
			}
		})
		run("regexp", func() {
			for line := range bytes.Lines(text) {
				reference.Match(line)
			}
		})
	}
}

package textfile_test

import (
	"strings"
	"testing"

	"rein/internal/testkit"
	"rein/internal/textfile"
)

func BenchmarkScan(b *testing.B) {
	for name, piece := range map[string]string{"short lines": strings.Repeat("x", 63) + "\n", "one line": strings.Repeat("x", 64)} {
		b.Run(name, func(b *testing.B) {
			content := strings.Repeat(piece, 2<<20)
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				testkit.Must(b, new(textfile.Scanner).Scan(strings.NewReader(content), func([]byte, bool) bool { return true }))
			}
		})
	}
}

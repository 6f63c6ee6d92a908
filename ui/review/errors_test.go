package review_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/testkit"
	"rein/tools/lsp"
)

func TestAnErrorStandsUnderItsLineWhateverIsDropped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := numbered(40, "old%d;\n")
		after := strings.NewReplacer("old3;\n", "new1;\nnew2;\nnew3;\n", "old15;\nold16;\n", "", "old30;\n", "new4;\n").Replace(before)
		v := diffOf("a.go", before, after)
		if rapid.Bool().Draw(t, "side by side") {
			v.SideBySide()
		}
		for range 3 {
			if shown(v, 80, 100); rapid.Bool().Draw(t, "drop") {
				v.Toggle()
			}
			v.Next()
		}
		plain, kept := shown(v, 80, 100), strings.Fields(v.Text())
		line := rapid.IntRange(1, len(kept)).Draw(t, "line")
		v.SetErrors([]lsp.Error{{Path: "a.go", Line: line, Message: "wrong"}, {Path: "b.go", Line: 1, Message: "another's"}})
		above, _, found := strings.Cut(shown(v, 80, 100), "▲ wrong")
		rows := strings.Split(above, "\n")
		testkit.Equal(t, found, true)
		testkit.Contains(t, rows[len(rows)-2], kept[line-1])

		v.SetErrors(nil)
		testkit.Equal(t, shown(v, 80, 100), plain)
	})
}

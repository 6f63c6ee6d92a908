package list

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The model is a plain slice of all lines and an offset into it.
func TestScrollsLikeOneLongText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var items [][]string
		l := List{Tail: true, Count: func() int { return len(items) }, Item: func(i int) Item { return Lines(items[i]) }}
		height, offset, following := rapid.IntRange(1, 8).Draw(t, "height"), 0, true
		last := func() int { return max(len(slices.Concat(items...))-height, 0) }
		l.Rows(height)
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				var lines []string
				for line := range rapid.IntRange(0, 10).Draw(t, "lines") {
					lines = append(lines, fmt.Sprint(len(items), ".", line))
				}
				if items = append(items, lines); following {
					offset = last()
				}
			},
			"scroll": func(t *rapid.T) {
				n := rapid.IntRange(-12, 12).Draw(t, "by")
				l.Scroll(n)
				offset = max(min(offset+n, last()), 0)
				following = offset == last()
			},
			"": func(t *rapid.T) {
				var got []string
				for _, row := range l.Rows(height) {
					got = append(got, row.Text)
				}
				all := slices.Concat(items...)
				if want := all[offset:min(offset+height, len(all))]; !slices.Equal(got, want) || l.More() != (offset < last()) {
					t.Fatalf("shows %v with more=%v, want %v", got, l.More(), want)
				}
			},
		})
	})
}

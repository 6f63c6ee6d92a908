package safetext_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"rein/internal/safetext"
)

func TestACutKeepsAllWholeCharactersThatFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, size := rapid.StringOf(rapid.RuneFrom([]rune("aé中😀"))).Draw(t, "text"), rapid.IntRange(0, 30).Draw(t, "size")
		head, tail := safetext.Head(text, size), safetext.Tail(text, size)
		for _, part := range []string{head, tail} {
			if !utf8.ValidString(part) || len(part) > size || len(part) <= min(size, len(text))-utf8.UTFMax {
				t.Fatalf("kept %q", part)
			}
		}
		if !strings.HasPrefix(text, head) || !strings.HasSuffix(text, tail) {
			t.Fatalf("kept %q and %q", head, tail)
		}
	})
}

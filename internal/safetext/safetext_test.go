package safetext_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"rein/internal/safetext"
)

func TestCleanAndVisible(t *testing.T) {
	for _, c := range []struct{ text, clean, visible string }{
		{"plain\t中文\n", "plain\t中文\n", "plain\t中文\n"},
		{"\x1b[1;31mred\x1b[0m", "red", "␛[1;31mred␛[0m"},
		{"a\x1b]52;c;aGk=\ab", "ab", "a␛]52;c;aGk=␇b"},
		{"\x1b]8;;u\x1b\\link", "link", `␛]8;;u␛\link`},
		{"a\x1b]0;never closed\nnext", "a\nnext", "a␛]0;never closed\nnext"},
		{"a\x1b(Bb\x1b", "ab", "a␛(Bb␛"},
		{"ls\rcat\b\x00\x7f", "lscat", "ls␍cat␈␀␡"},
		{"a\u009b2J", "a2J", "a<U+009B>2J"},
		{"a\u202eb\u2066c\u2028", "abc", "a<U+202E>b<U+2066>c<U+2028>"},
		{"a\u200bb\u00a0c\u3164", "a\u200bb\u00a0c\u3164", "a<U+200B>b<U+00A0>c<U+3164>"},
		{"\U000e0041\ufe0f", "\U000e0041\ufe0f", "<U+E0041><U+FE0F>"},
		{"\xd6\xd0\ufffd", "\ufffd\ufffd\ufffd", "<D6><D0>\ufffd"},
	} {
		if got := safetext.Clean(c.text); got != c.clean {
			t.Errorf("Clean(%q) = %q, want %q", c.text, got, c.clean)
		}
		if got := safetext.Visible(c.text); got != c.visible {
			t.Errorf("Visible(%q) = %q, want %q", c.text, got, c.visible)
		}
	}
}

func TestNoControlCodePasses(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"\x1b", "[", "]", "P", "\n", "\xc2", "\x9b", "\xe2\x80", "\xae", "m"}))
	acts := func(r rune) bool {
		return r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		for _, got := range []string{safetext.Clean(text), safetext.Visible(text)} {
			if !utf8.ValidString(got) || strings.ContainsFunc(got, acts) || strings.Count(got, "\n") != strings.Count(text, "\n") {
				t.Fatalf("%q became %q", text, got)
			}
		}
	})
}

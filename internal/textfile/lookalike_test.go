package textfile

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAMissNamesTheCharactersThatOnlyLookAlike(t *testing.T) {
	for _, c := range []struct{ text, wanted, says string }{
		{"a\r\nb\r\nit’s, it’s\r\n", "b\nit's, it's", "Line 3 has ’ (U+2019) where your text has ' (U+0027)."},
		{"it's", "it’s", "Line 1 has ' (U+0027) where your text has ’ (U+2019)."},
		{"x =\u00a01", "x = 1", "Line 1 has a special space (U+00A0) where your text has a space (U+0020)."},
		{"a\n\u3000\u3000b", "a\n  b", "Line 2 has a special space (U+3000) where your text has a space (U+0020)."},
		{"user\u200bname", "username", "Line 1 has an invisible character (U+200B) where your text has nothing."},
		{"a\x00b", "ab", "Line 1 has an invisible character (U+0000) where your text has nothing."},
		{"cafe\u0301!", "café!", "Line 1 has e\u0301 (U+0065 U+0301) where your text has é (U+00E9)."},
		{"café!", "cafe\u0301!", "Line 1 has é (U+00E9) where your text has e\u0301 (U+0065 U+0301)."},
		{"wait…", "wait...", "Line 1 has … (U+2026) where your text has ... (U+002E)."},
		{"你好，世界\n1–2", "好,世界\n1-2", "Line 1 has ， (U+FF0C) where your text has , (U+002C). Line 2 has – (U+2013) where your text has - (U+002D)."},
		{"a  -b\na — b", "a - b", "Line 2 has — (U+2014) where your text has - (U+002D)."},
		{"\u00a0a  b\u00a0", "a b", ""},
		{"it’s", "it is", ""},
		{"a", " ", ""},
	} {
		if got := Lookalike(1, c.text, c.wanted); got != c.says {
			t.Errorf("%q in %q: got %q, want %q", c.wanted, c.text, got, c.says)
		}
	}
}

func TestEverySwapForALookalikeIsExplained(t *testing.T) {
	pairs := [][2]string{{"'", "’"}, {" x", "\u00a0x"}, {"...", "…"}, {"é", "e\u0301"}, {"(", "（"}, {"fi", "ﬁ"}, {"한", "\u1112\u1161\u11ab"}, {"中", "中"}, {"\n.", "\n."}}
	rapid.Check(t, func(t *rapid.T) {
		var text, wanted strings.Builder
		for _, pair := range rapid.SliceOf(rapid.SampledFrom(pairs)).Draw(t, "pairs") {
			text.WriteString(pair[rapid.IntRange(0, 1).Draw(t, "has")])
			wanted.WriteString(pair[rapid.IntRange(0, 1).Draw(t, "yours")])
		}
		if got := Lookalike(1, "start<"+text.String()+">end", "<"+wanted.String()+">"); (got == "") != (text.String() == wanted.String()) {
			t.Fatalf("%q for %q: got %q", text.String(), wanted.String(), got)
		}
		Lookalike(1, text.String(), rapid.SampledFrom([]string{".", "..", "i", "e", "\u0301", ". ."}).Draw(t, "part of a character"))
	})
}

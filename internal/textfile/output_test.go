package textfile

import "testing"

func TestMixedText(t *testing.T) {
	for _, c := range []struct{ encoding, raw, want string }{
		{"gbk", "中文\n\xD6\xD0\n\xC4\xBF\xC2\xBC", "中文\n中\n目录"},
		{"gbk", "café", "café"},
		{"windows-1252", "café\ncaf\xE9", "café\ncafé"},
		{"", "\xD6\xD0", "\xD6\xD0"},
	} {
		if codec, err := NewCodec(c.encoding); err != nil || codec.Mixed(c.raw) != c.want {
			t.Errorf("%+v: got %q, %v", c, codec.Mixed(c.raw), err)
		}
	}
}

func TestTextThatComesInTwoPiecesReadsTheSame(t *testing.T) {
	codec, _ := NewCodec("gbk")
	for _, raw := range []string{"a中文\n中文\n", "a\xD6\xD0\xCE\xC4\n\xD6\xD0\xCE\xC4\n"} {
		for i := range len(raw) {
			whole := codec.WholeCharacters(raw[:i])
			if got := codec.Mixed(whole) + codec.Mixed(raw[len(whole):]); got != "a中文\n中文\n" {
				t.Errorf("%q cut at %d: got %q", raw, i, got)
			}
		}
	}
}

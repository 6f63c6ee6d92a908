package textfile_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/testkit"
	"rein/internal/textfile"
)

// TestNoOtherByteChanges builds a file from known bytes, changes some lines, and expects the same bytes around them.
func TestNoOtherByteChanges(t *testing.T) {
	same := func(s string) string { return s }
	utf16 := func(s string) string { return strings.Join(strings.Split(s, ""), "\x00") + "\x00" }
	forms := []struct {
		legacy, start string
		ascii         func(string) string
		pieces        []string
	}{
		{"", "", same, []string{"é", "中", " ", "\t", "\r ", "$1"}},
		{"gbk", "\xEF\xBB\xBF", same, []string{"中", "\xFF", "\uFEFF"}},
		{"", "\xFF;", same, []string{"\xD6\xD0", "\x81\x5C", "\xE9"}},
		{"gbk", "\xD6\xD0\xFF;", same, []string{"\x81\x5C", "\xA2\xE3", "\x80", "\xA1\xA1", "\xA3\xA0", "\xFF", "\x81 "}},
		{"shift_jis", "\x82\xA0\xFF;", same, []string{"\x81\xE0", "\x87\x90", "\x95\x5C", "\xB1"}},
		{"", "\xFF\xFE", utf16, []string{"\x2D\x4E", "\x3D\xD8\x00\xDE", "\x00\xD8 \x00", "\xFD\xFF"}},
	}
	rapid.Check(t, func(t *rapid.T) {
		form := rapid.SampledFrom(forms).Draw(t, "form")
		before, want := form.start, form.start
		lines := rapid.IntRange(1, 8).Draw(t, "lines")
		for i := range lines {
			line := strings.Join(rapid.SliceOfN(rapid.SampledFrom(form.pieces), 0, 4).Draw(t, "pieces"), "") + form.ascii(fmt.Sprintf(" %d ", i))
			end := form.ascii(rapid.SampledFrom([]string{";\n", ";\r\n"}).Draw(t, "end"))
			if i == lines-1 && rapid.Bool().Draw(t, "unended") {
				end = form.ascii(";")
			}
			if before, want = before+line, want+line; i == 0 || rapid.Bool().Draw(t, "edited") {
				before, want = before+form.ascii("old"), want+form.ascii("newer")
			}
			before, want = before+end, want+end
		}
		codec, err := textfile.NewCodec(form.legacy)
		testkit.Must(t, err)
		doc, err := codec.Decode([]byte(before))
		testkit.Must(t, err)
		edited, err := textfile.Replace(doc.Text, "old", "newer", true)
		testkit.Must(t, err)
		rewritten := textfile.Rewrite(doc.Text, strings.TrimSuffix(strings.ReplaceAll(edited, "\r\n", "\n"), "\n")+"\n")
		for _, text := range []string{edited, rewritten} {
			if got, err := doc.Encode(text); err != nil || string(got) != want {
				t.Fatalf("%q became\n%q, %v; want\n%q", before, got, err, want)
			}
		}
	})
}

func TestReplace(t *testing.T) {
	for _, c := range []struct{ name, text, old, new, want, failure string }{
		{"LF for CRLF", "a\r\nb\r\nc\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\nc\r\n", ""},
		{"CRLF for LF", "a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n", ""},
		{"a new line ends like its neighbour", "a\nb\r\nc\n", "b", "b\nx", "a\nb\r\nx\r\nc\n", ""},
		{"after the last line", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc", ""},
		{"from a line's end", "a\r\nb\r\n", "\nb", "", "a\r\n", ""},
		{"mixed", "a\r\nb\nc\r\n", "a\nb\nc\n", "x\na\nb\ny\n", "x\r\na\r\nb\ny\r\n", ""},
		{"trailing spaces stay", "a  \nb\nc \n", "a\nb\n", "a\nx\n", "a  \nx\nc \n", ""},
		{"indentation follows the file", "  if a:\n    b\n", "if a:\n  b", "if a:\n  b\n  if c:\n    d", "  if a:\n    b\n    if c:\n      d\n", ""},
		{"tabs stay tabs", "\ta\n", "    a", "    b", "\tb\n", ""},
		{"tabs are not mixed with spaces", "\ta\n", "    a", "    a\n        b", "", "Indent both as the file does"},
		{"blank lines around", "a\nb", "\n\nb\n", "\n\nc\n", "a\nc", ""},
		{"a whole line goes", "a\n\tb\nc\n", "  b\n", "", "a\nc\n", ""},
		{"no part of a word", "max = 10\n", "  x = 1\n", "y", "", "not found"},
		{"inner spaces count", "a  b\n", "a b", "c", "", "not found"},
		{"quotes count", "“a”\n", `"a"`, "c", "", "not found"},
		{"several", "a\nb\na\n", "a", "c", "", "lines 1, 3"},
		{"several, loosely", "\ta\n\t\ta\n", " a", " c", "", "lines 1, 2"},
		{"overlapping", "aaa", "aa", "b", "", "more than once"},
	} {
		got, err := textfile.Replace(c.text, c.old, c.new, false)
		if got != c.want || (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}

func TestEncodeRefusesToDamage(t *testing.T) {
	for _, c := range []struct{ legacy, content, old, new, failure string }{
		{"", "\xD6\xD0 a", "a", "文", "legacy_encoding"},
		{"", "\xD6\xD0 a", "\xD6\xD0", "", "legacy_encoding"},
		{"", "\x81\x5C a", `\`, "/", "legacy_encoding"},
		{"", "a", "a", "\xD6\xD0", "not UTF-8"},
		{"", "这是一个很长的中文句子，有一个坏字节\xFF", "\xFF", "\uFFFD", "not UTF-8"},
		{"gbk", "\xD6\xD0 a", "a", "😀", "cannot be written in gbk"},
		{"gbk", "\xD6\xD0 a \xFF", "a", "\xFF", "gbk"},
	} {
		codec, _ := textfile.NewCodec(c.legacy)
		doc, _ := codec.Decode([]byte(c.content))
		if got, err := doc.Encode(strings.Replace(doc.Text, c.old, c.new, 1)); err == nil || !strings.Contains(err.Error(), c.failure) {
			t.Errorf("%q: got %q, %v", c, got, err)
		}
	}
}

func TestNewCodec(t *testing.T) {
	for name, valid := range map[string]bool{"GB2312": true, "latin1": true, "gbkk": false, "utf-16": false, "iso-2022-jp": false} {
		if _, err := textfile.NewCodec(name); (err == nil) != valid {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestScanGivesTheWholeTextInWholeLines(t *testing.T) {
	codec, _ := textfile.NewCodec("gbk")
	scanner := textfile.Scanner{Codec: codec}
	long := strings.Repeat("x", 700_000)
	for _, content := range []string{
		"", "\uFEFFa\nb", long + "\n" + long, "a\n" + long + "\nb\n", strings.Repeat("\xD6\xD0\xCE\xC4\n", 150_000),
		"\xFF\xFE" + strings.Repeat("\x2D\x4E\n\x00", 150_000),
	} {
		var got []byte
		err := scanner.Scan(strings.NewReader(content), func(block []byte, last bool) bool {
			got = slices.Concat(got, block)
			return last || bytes.HasSuffix(block, []byte("\n"))
		})
		if want, _ := codec.Text([]byte(content)); err != nil || string(got) != want {
			t.Errorf("%.20q: got %d bytes of %d, %v", content, len(got), len(want), err)
		}
	}
}

func TestScanSplitsOnlyALineLongerThanMaxSize(t *testing.T) {
	var sizes []int
	content := "a\n" + strings.Repeat("x", textfile.MaxSize+10) + "\nb"
	testkit.Must(t, new(textfile.Scanner).Scan(strings.NewReader(content), func(block []byte, _ bool) bool {
		sizes = append(sizes, len(block))
		return true
	}))
	testkit.Equal(t, sizes, []int{2, textfile.MaxSize, 12})
}

package composer

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/testkit"
)

func droppedPaths(paste string) (paths []string) {
	for _, drop := range Drops(paste) {
		paths = append(paths, drop.Path)
	}
	return paths
}

func TestDropsAsTerminalsPasteThem(t *testing.T) {
	for paste, want := range map[string][]string{
		`/a/b.png `:                             {"/a/b.png"},
		`'/a/it'\''s 图.png' `:                   {"/a/it's 图.png"},
		`"/a/b c.png" '/d.png'`:                 {"/a/b c.png", "/d.png"},
		`/a/b\ \(1\).png ~/c.png`:               {"/a/b (1).png", "~/c.png"},
		"/a/Shot\\ 1\u202fPM.png":               {"/a/Shot 1\u202fPM.png"},
		"/a/it's not quoted.png":                {"/a/it's not quoted.png"},
		"file:///a/%E5%9B%BE%201.png\r\n/b\r\n": {"/a/图 1.png", "/b"},
		"file://localhost/a/100%.png":           {"/a/100%.png"},
		`"C:\My Files\a.png" file:///D:/b.png`:  {`C:\My Files\a.png`, "D:/b.png"},
	} {
		for _, path := range want {
			if got := droppedPaths(paste); !slices.Contains(got, path) {
				t.Errorf("%q gives %q, without %q", paste, got, path)
			}
		}
	}
	for _, paste := range []string{"", "a.png", "look at /a.png", "/a.png\nis missing", "https://example.com/a.png", strings.Repeat("/a.png\n", 50)} {
		testkit.Equal(t, droppedPaths(paste), nil)
	}
}

func TestAnyQuotedPathIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		path := "/" + rapid.StringOf(rapid.RuneFrom([]rune(`a图 '"\$%`))).Draw(t, "name")
		testkit.Equal(t, droppedPaths(Quote(path)), []string{path})
	})
}

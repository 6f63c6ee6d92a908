package mention

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestMentions(t *testing.T) {
	exists := func(path string) bool {
		return slices.Contains([]string{"a.go", "src/", "my notes.txt", "说明.md", "example.com", ".", "at:2"}, path)
	}
	for text, want := range map[string]string{
		"@a.go and @a.go":                                      "a.go",
		"see (@a.go), then @src/.":                             "a.go|src/",
		`read @"my notes.txt" now`:                             "my notes.txt",
		"请看@a.go里的函数和@说明.md。":                                  "a.go|说明.md",
		"me@example.com, @decorator @":                         "",
		"@a.go:2-3, @a.go:7 and @a.go:9-":                      "a.go 2+2|a.go 7+1|a.go 9+0",
		"@a.go#L2-3 @a.go#L4-L6 @a.go#L8.":                     "a.go 2+2|a.go 4+3|a.go 8+1",
		"@a.go:5-3 @a.go:0-2 @a.go:7:14:":                      "a.go 3+3|a.go 1+2|a.go 7+1",
		"@at:2 @at:2:5-6 @gone:2":                              "at:2|at:2 5+2",
		"看@说明.md:2-3里的和@a.go：4。":                               "说明.md 2+2|a.go 4+1",
		`@"my notes.txt":2 @"my notes.txt:3" @my\ notes.txt:4`: "my notes.txt 2+1|my notes.txt 3+1|my notes.txt 4+1",
		"@a.gopher @... @.hidden":                              "",
	} {
		var named []string
		for _, file := range All(text, exists) {
			named = append(named, strings.TrimSuffix(fmt.Sprintf("%s %d+%d", file.Path, file.First, file.Count), " 0+0"))
		}
		if got := strings.Join(named, "|"); got != want {
			t.Errorf("%q names %q, want %q", text, got, want)
		}
	}
}

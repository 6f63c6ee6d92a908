package approval

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"rein/tools"
)

// listed reports whether name is one of the words of list.
func listed(name, list string) bool {
	for each := range strings.FieldsSeq(list) {
		if each == name {
			return true
		}
	}
	return false
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// wildcard matches a pattern in which * also stands for slashes.
func wildcard(pattern, text string) bool {
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x01"), strings.ReplaceAll(text, "/", "\x01"))
	return ok
}

func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// brief makes a word fit in a reason.
func brief(text string) string {
	const most = 60
	text = strings.Join(strings.Fields(strings.ReplaceAll(text[:min(len(text), 8*most)], unknown, "…")), " ")
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most/2]) + "…" + string(runes[len(runes)-most/2:])
	}
	return text
}

func exists(path tools.Path) bool {
	_, err := os.Lstat(path.Real)
	return err == nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func isLink(name string) bool {
	_, err := os.Readlink(name)
	return err == nil
}

package tools

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"rein/internal/change/diff"
)

// maxPlaceholder is the length, in bytes, past which a comment is no placeholder.
const maxPlaceholder = 200

// placeholder matches a line that stands for code which a model did not trouble to repeat.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	const (
		// A comment, on its own or after code that holds no string; or a line in brackets.
		comment = `(?:^[^"'` + "`" + `]*?(?:#|//|/\*|<!--|--)|^(?:[;%*(\[（<]|"""|rem\s))[\s*/#;]*`
		closing = `[\s*/>})\]）"-]*$`
		dots    = `(?:\.\.\.+|…+|。。。)`
		others  = `(?:rest of|remainder of|remaining|existing|previous|original|other)`
		code    = `(?:code|file|module|script|functions?|methods?|class(?:es)?|implementations?|contents?|imports|tests|` +
			`logic|components?|config\w*|lines|routes|handlers|styles|sections?|document)`
		left    = `(?:unchanged|unmodified|the same|as before|as is|remains?|omitted|goes here|here|truncated)`
		chinese = `(?:(?:其余|其餘|其他|其它|剩余|剩下|原有|现有|已有|以下|以上|后面|前面|中间).{0,12}(?:不变|不變|省略|同上|未改|原样)|此处省略|省略.{0,8}(?:代码|内容|部分))`
		hint    = `(?:\b(?:` + others + `|` + left + `|rest|same|keep|more code)\b|其余|其他|其它|剩余|原有|现有|不变|省略|同上)`
	)
	return regexp.MustCompile(`(?i)` + strings.Join([]string{
		comment + dots + closing,                              // # ...
		`(?:` + comment + dots + `|^` + dots + `\s).*` + hint, // // ... existing code ...
		comment + `.*` + hint + `.*` + dots + closing,         // # other methods...
		comment + `[(<\[]?(?:the |all )?` + others + `\b.{0,30}\b` + code + `\b.{0,20}\b` + left + `\W*$`, // /* rest of the file is unchanged */
		comment + `[(<\[]?(?:(?:the )?rest of|keep(?: the)? ` + others + `|existing) (?:the |your )?` + code + `\W*$`,
		comment + `[(<\[]?(?:` + code + ` )?(?:unchanged|same as before)\W*$`,
		comment + `.*for brevity`,
		`(?:` + comment + `|^` + dots + `).*` + chinese,
	}, "|"))
})

// Every placeholder holds one of these clues, so few lines cost a match.
var clues = []string{
	"...", "…", "。。。", "rest of", "remain", "existing", "previous", "original", "other", "unchanged", "same as", "brevity",
	"不变", "不變", "省略", "同上", "未改", "原样",
}

// checkPlaceholders refuses a change that puts a line such as "# ... rest of the file unchanged ..." in place of
// at least some lines of code. Such a line that was in the file before, or that replaces nothing, is ordinary text.
func checkPlaceholders(before, after string, least int) error {
	d := diff.Compare(before, after)
	for _, hunk := range d.Hunks {
		var added, removed []string
		for _, edit := range hunk {
			added = append(added, d.New[edit.New.Start:edit.New.End]...)
			removed = append(removed, d.Old[edit.Old.Start:edit.Old.End]...)
		}
		if len(removed) < least {
			continue
		}
		for _, line := range added {
			line = strings.TrimSpace(line)
			if !isPlaceholder(line) || strings.Count(after, line) <= strings.Count(before, line) || countCode(removed) < least {
				continue
			}
			const text = "the line %q is a placeholder, and would be written in place of the real code that it stands for. " +
				"Send that code in full, or edit only the lines that change. If the line itself is wanted, add it in an edit that removes nothing"
			return fmt.Errorf(text, line)
		}
	}
	return nil
}

func isPlaceholder(line string) bool {
	lower := strings.ToLower(line)
	hasClue := slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(lower, clue) })
	return len(line) <= maxPlaceholder && hasClue && placeholder().MatchString(line)
}

func countCode(lines []string) (count int) {
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" && !isPlaceholder(line) {
			count++
		}
	}
	return count
}

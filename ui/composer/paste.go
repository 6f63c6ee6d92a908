package composer

import (
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"rein/internal/lazy"
)

// A paste beyond either size is a listing, and no drop.
const maxDropped, maxDropBytes = 20, 16 << 10

// keyReport matches a key in the CSI u form, with its code first, or in xterm's modifyOtherKeys form, with its code last.
var keyReport = lazy.Regexp(`\x1b\[(?:(\d+)[\d:]*(?:;(\d+)[\d:;]*)?u|27;(\d+);(\d+)~)`)

// Pasted returns the text of a paste. With extended keys on, tmux and some terminals send the
// line breaks and tabs in it as keys: a line feed as Ctrl+J is "\x1b[106;5u" or "\x1b[27;5;106~".
func Pasted(text string) string {
	if !strings.Contains(text, "\x1b[") {
		return text
	}
	return keyReport().ReplaceAllStringFunc(text, func(report string) string {
		const ctrl = 4
		match := keyReport().FindStringSubmatch(report)
		code, _ := strconv.Atoi(match[1] + match[4])
		modifiers, _ := strconv.Atoi(match[2] + match[3]) // their bits, plus one
		key := rune(code)
		if modifiers > 0 && (modifiers-1)&ctrl != 0 && key < unicode.MaxASCII && unicode.IsLetter(key) {
			key &= 0x1f
		}
		if key == '\n' || key == '\r' || key == '\t' {
			return string(key)
		}
		return report
	})
}

// A Drop is a path as a terminal pastes it for a file that is dropped on its window.
type Drop struct{ Written, Path string }

// Drops returns what a paste may name, if it holds nothing but whole paths. Terminals quote them, put backslashes
// in them or make URLs of them. Some do nothing, so a line with spaces may also be one path.
func Drops(paste string) (drops []Drop) {
	if len(paste) > maxDropBytes {
		return nil
	}
	for _, line := range strings.FieldsFunc(paste, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if line = strings.Trim(line, " \t"); line == "" {
			continue
		}
		words := pathWords(line)
		if path, ok := wholePath(line); ok && (len(words) != 1 || words[0].Path != path) {
			words = append(words, Drop{line, path})
		}
		if len(words) == 0 {
			return nil
		}
		drops = append(drops, words...)
	}
	if len(drops) > maxDropped+1 { // the whole line is one more
		return nil
	}
	return drops
}

// pathWords splits a line as a shell would, and returns nothing unless each word is a whole path.
func pathWords(line string) (drops []Drop) {
	for ; line != ""; line = strings.TrimLeft(line, " \t") {
		word, size := shellWord(line)
		path, ok := wholePath(word)
		if !ok {
			return nil
		}
		drops, line = append(drops, Drop{line[:size], path}), line[size:]
	}
	return drops
}

// shellWord returns the first word of a line without its quotes and backslashes, and how many bytes it took.
func shellWord(line string) (word string, size int) {
	escapes := !onWindows(strings.TrimLeft(line, `"'`))
	var text []byte
	var quote byte
	for ; size < len(line); size++ {
		switch c := line[size]; {
		case quote == 0 && (c == ' ' || c == '\t'):
			return string(text), size
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == quote:
			quote = 0
		case c == '\\' && escapes && quote != '\'' && size+1 < len(line):
			size++
			text = append(text, line[size])
		default:
			text = append(text, c)
		}
	}
	return string(text), size
}

func onWindows(path string) bool {
	return strings.HasPrefix(path, `\\`) || len(path) > 2 && path[1] == ':' && (path[2] == '\\' || path[2] == '/')
}

// wholePath returns the path that a word stands for, unless it is a relative one.
func wholePath(word string) (path string, ok bool) {
	if rest, ok := strings.CutPrefix(word, "file://"); ok {
		word = strings.TrimPrefix(rest, "localhost")
		if plain, err := url.PathUnescape(word); err == nil {
			word = plain
		}
		if drive := strings.TrimPrefix(word, "/"); onWindows(drive) {
			word = drive
		}
	}
	return word, strings.HasPrefix(word, "/") || strings.HasPrefix(word, "~/") || onWindows(word)
}

// Quote writes a path so that [Drops] reads it back.
func Quote(path string) string { return "'" + strings.ReplaceAll(path, "'", `'"'"'`) + "'" }

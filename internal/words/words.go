// Package words puts counts and lists into English.
package words

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Count writes n and a noun, which gets an "s" unless n is one or a plural is given.
func Count(n int, noun string, plural ...string) string {
	switch {
	case n == 1:
	case len(plural) > 0:
		noun = plural[0]
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Some lists at most the first few names, and counts the rest.
func Some(names []string, few int) string {
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}

// Either lists two or more choices as "a, b or c".
func Either[T ~string](choices []T) string {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// Capital gives a text a capital letter.
func Capital(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// Size writes a number of bytes in the largest unit of which it has ten: "9000 bytes", "31 MB".
func Size(bytes int64) string {
	unit := "bytes"
	for _, larger := range []string{"KB", "MB", "GB"} {
		if bytes >= 10<<10 {
			bytes, unit = bytes>>10, larger
		}
	}
	return fmt.Sprint(bytes, " ", unit)
}

package tools

import (
	"strings"

	"rein/internal/safetext"
)

// Clip returns the start of text, in at most room bytes. Where it can, it cuts after a line or a word.
func Clip(text string, room int) string {
	if len(text) <= room {
		return text
	}
	for _, breaks := range []string{"\n", " \"'"} {
		if end := strings.LastIndexAny(text[:room], breaks); end > room*3/4 {
			return text[:end+1]
		}
	}
	return safetext.Head(text, room)
}

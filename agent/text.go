package agent

import "unicode/utf8"

// tail returns at most the last size bytes of text, in whole characters.
func tail(text string, size int) string {
	if len(text) <= size {
		return text
	}
	text = text[len(text)-size:]
	for text != "" && !utf8.RuneStart(text[0]) {
		text = text[1:]
	}
	return text
}

// clip shortens text to about size bytes by leaving out its middle.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	end := size / 2
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "\n[…]\n" + tail(text, size/2)
}

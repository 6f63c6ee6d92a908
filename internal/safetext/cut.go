package safetext

import "unicode/utf8"

// Head returns at most the first size bytes of text, in whole characters.
func Head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	end := size
	for end > max(size-utf8.UTFMax, 0) && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// Tail returns at most the last size bytes of text, in whole characters.
func Tail(text string, size int) string {
	if len(text) <= size {
		return text
	}
	text = text[len(text)-size:]
	for i := 0; i < utf8.UTFMax && text != "" && !utf8.RuneStart(text[0]); i++ {
		text = text[1:]
	}
	return text
}

// WholeCharacters returns text without a last character of which only the first bytes have arrived.
func WholeCharacters(text string) string {
	for start := len(text) - 1; start >= max(len(text)-utf8.UTFMax, 0); start-- {
		if !utf8.FullRuneInString(text[start:]) {
			return text[:start]
		}
	}
	return text
}

// Ends shortens text to about size bytes by leaving out its middle.
func Ends(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return Head(text, size/2) + "\n[…]\n" + Tail(text, size/2)
}

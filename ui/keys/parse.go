package keys

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// parse returns Bubble Tea's name for a key as people write it: "Shift + Ctrl + PageUp" is ctrl+shift+pgup, and "shift+a" is A.
func parse(written string) (string, error) {
	modifiers, key := split(written)
	var name string
	for _, modifier := range []string{"ctrl", "alt", "shift", "super"} { // in Bubble Tea's order
		if i := slices.Index(modifiers, modifier); i >= 0 {
			name, modifiers = name+modifier+"+", slices.Delete(modifiers, i, i+1)
		}
	}
	r, size := utf8.DecodeRuneInString(key)
	character := size > 0 && size == len(key) && unicode.IsGraphic(r)
	switch {
	case len(modifiers) > 0 || !character && !isNamed(usualName(key)):
		return "", errors.New(`there is no such key; write one such as "y", "enter", "f2" or "ctrl+s", and several as a list`)
	case character && name == "":
		return key, nil
	case character && name == "shift+" && unicode.ToUpper(r) == unicode.ToLower(r):
		return "", errors.New("write the character that it types")
	case character && name == "shift+":
		return strings.ToUpper(key), nil
	}
	name += usualName(key)
	if same, ok := map[string]string{"ctrl+m": "enter", "ctrl+i": "tab", "ctrl+[": "esc"}[name]; ok {
		return "", fmt.Errorf("most terminals send that as %s", same)
	}
	return name, nil
}

// split cuts at each + or -, but for one that is the key itself.
func split(written string) (modifiers []string, key string) {
	key = strings.NewReplacer("↑", "up", "↓", "down").Replace(strings.TrimSpace(written)) // as the help shows them
	for {
		at := strings.IndexAny(key, "+-")
		if at <= 0 {
			return modifiers, key
		}
		modifiers, key = append(modifiers, usualName(key[:at])), strings.TrimSpace(key[at+1:])
	}
}

func usualName(word string) string {
	word = strings.ToLower(strings.TrimSpace(word))
	return cmp.Or(map[string]string{
		"control": "ctrl", "option": "alt", "opt": "alt", "meta": "alt", "cmd": "super", "command": "super",
		"return": "enter", "escape": "esc", "del": "delete", "pageup": "pgup", "pagedown": "pgdown", "pgdn": "pgdown",
	}[word], word)
}

func isNamed(key string) bool {
	number, _ := strconv.Atoi(strings.TrimPrefix(key, "f"))
	named := strings.Fields("enter tab space esc backspace delete insert up down left right home end pgup pgdown")
	return slices.Contains(named, key) || key == "f"+strconv.Itoa(number) && number >= 1 && number <= 24
}

package ignore

import (
	"slices"
	"strings"
)

// pattern is one line of a .gitignore. Glob libraries differ from git in classes, braces and runs of stars,
// and match characters where git matches bytes, so this file follows git's own rules.
type pattern struct {
	text        string // without a ! before it or a slash at either end
	head, tail  string // the plain text that a match starts and ends with, which rules out most entries at once
	names       []glob // the parts between its slashes
	anchored    bool   // matches the path from the rules' folder, not just the last name
	foldersOnly bool
	negated     bool
}

// A glob matches one name. Each element lists the bytes that fit at its place: "[a-c]x*" is {"abc", "x", star}.
type glob []string

const star = ""

func parse(line string) (p pattern, ok bool) {
	line, _, _ = strings.Cut(line, "\x00") // git reads no further, so a file in UTF-16 leaves out nothing
	text := strings.TrimRight(line, " ")
	if escapes := len(text) - len(strings.TrimRight(text, `\`)); escapes%2 == 1 && text != line {
		text += " " // a space after a backslash counts
	}
	if text == "" || text[0] == '#' {
		return p, false
	}
	text, p.negated = strings.CutPrefix(text, "!")
	text, p.foldersOnly = strings.CutSuffix(text, "/")
	p.anchored = strings.Contains(text, "/")
	p.text = strings.TrimPrefix(text, "/")
	p.head = p.text[:strings.IndexAny(p.text+"*", `*?[\`)]
	p.tail = p.text[strings.LastIndexAny(p.text, `*?]\/`)+1:]
	p.names, ok = splitNames(p.text)
	return p, ok
}

func splitNames(text string) (names []glob, ok bool) {
	var name glob
	for text != "" {
		element, rest, ok := cutElement(text)
		switch {
		case !ok:
			return nil, false
		case element == "/" && text[0] != '[':
			names, name = append(names, name), nil
		default:
			name = append(name, element)
		}
		text = rest
	}
	if name.isFolders() { // a/** is all that is inside a, but not a itself
		return append(names, name, glob{star}), true
	}
	return append(names, name), true
}

// cutElement reads the first element of a glob. It fails at one that can match nothing, such as a class with no end.
func cutElement(text string) (element, rest string, ok bool) {
	switch text[0] {
	case '*':
		return star, text[1:], true
	case '?':
		return anyByte, text[1:], true
	case '[':
		return cutClass(text[1:])
	}
	return cutByte(text)
}

// cutByte reads a byte that stands for itself, perhaps after a backslash.
func cutByte(text string) (char, rest string, ok bool) {
	if text = strings.TrimPrefix(text, `\`); text == "" {
		return "", "", false
	}
	return text[:1], text[1:], true
}

// cutClass reads what follows a [, such as "!a-z[:digit:]]". A ] in first place stands for itself.
func cutClass(text string) (element, rest string, ok bool) {
	negated := strings.HasPrefix(text, "!") || strings.HasPrefix(text, "^")
	if negated {
		text = text[1:]
	}
	var members strings.Builder
	for members.Len() == 0 || !strings.HasPrefix(text, "]") {
		more, rest, ok := cutMembers(text)
		if !ok {
			return "", "", false
		}
		members.WriteString(more)
		text = rest
	}
	element = bytesThat(func(b byte) bool { return (strings.IndexByte(members.String(), b) >= 0) != negated })
	return element, text[1:], element != ""
}

// cutMembers reads one part of a class: a name such as [:digit:], a range, or a byte.
func cutMembers(text string) (members, rest string, ok bool) {
	if inside, opens := strings.CutPrefix(text, "[:"); opens {
		inside, rest, _ = strings.Cut(inside, "]")
		if name, closes := strings.CutSuffix(inside, ":"); closes {
			members, _, ok = cutClass(namedClasses[name] + "]")
			return members, rest, ok
		}
	}
	first, rest, ok := cutByte(text)
	if !ok || !strings.HasPrefix(rest, "-") || strings.HasPrefix(rest, "-]") {
		return first, rest, ok
	}
	last, rest, ok := cutByte(rest[1:])
	return first + bytesThat(func(b byte) bool { return ok && first[0] < b && b <= last[0] }), rest, ok
}

var namedClasses = map[string]string{
	"alnum": "a-zA-Z0-9", "alpha": "a-zA-Z", "digit": "0-9", "xdigit": "0-9a-fA-F", "lower": "a-z", "upper": "A-Z",
	"blank": " \t", "space": " \t-\r", "cntrl": "\x00-\x1f\x7f", "print": " -~", "graph": "0-~!-/", "punct": ":-@[-`{-~!-/",
}

var anyByte = bytesThat(func(byte) bool { return true })

func bytesThat(fit func(byte) bool) string {
	var list []byte
	for b := range 256 {
		if fit(byte(b)) {
			list = append(list, byte(b))
		}
	}
	return string(list)
}

// isFolders reports whether the glob is **, which stands for any number of names.
func (g glob) isFolders() bool {
	return len(g) > 1 && !slices.ContainsFunc(g, func(element string) bool { return element != star })
}

func (g glob) matches(name string) bool {
	isStar := func(i int) bool { return g[i] == star }
	return fits(len(g), len(name), isStar, func(i, at int) bool { return strings.IndexByte(g[i], name[at]) >= 0 })
}

func (p *pattern) matches(path string) bool {
	if !strings.HasSuffix(path, p.tail) || !strings.HasPrefix(path, p.head) {
		return false
	}
	if !p.anchored {
		return p.names[0].matches(path)
	}
	names := strings.Split(path, "/")
	isFolders := func(i int) bool { return p.names[i].isFolders() }
	return fits(len(p.names), len(names), isFolders, func(i, at int) bool { return p.names[i].matches(names[at]) })
}

// fits matches a row of elements against a row of items. A wild element takes any number of items, and each other takes one.
// After a miss only the last wild element needs to take more, so the time is at most the product of the two lengths.
func fits(elements, items int, isWild func(i int) bool, takes func(i, at int) bool) bool {
	i, at := 0, 0
	wild, wildEnd := -1, 0
	for i < elements || at < items {
		switch {
		case i < elements && isWild(i):
			wild, wildEnd, i = i, at, i+1
		case i < elements && at < items && takes(i, at):
			i, at = i+1, at+1
		case wild >= 0 && wildEnd < items:
			wildEnd++
			i, at = wild+1, wildEnd
		default:
			return false
		}
	}
	return true
}

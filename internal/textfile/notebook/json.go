package notebook

import (
	"bytes"
	"encoding/json"
	"strings"
)

// A value is a piece of valid JSON as the file spells it, and its place there.
type value struct {
	key   string // in an object
	text  string // empty if there is no such value
	start int
}

func (v value) end() int { return v.start + len(v.text) }

// joined reads a string, or the list of lines in which notebooks keep one.
func (v value) joined() (text string, ok bool) {
	var lines []string
	if strings.HasPrefix(v.text, "[") {
		err := json.Unmarshal([]byte(v.text), &lines)
		return strings.Join(lines, ""), err == nil
	}
	err := json.Unmarshal([]byte(v.text), &text)
	return text, err == nil && v.text != "null"
}

// A container is an object or a list, with its members.
type container struct {
	value
	items []value
}

// open finds the members of a value. One that is no object or list has none.
// It skips over them, where a json.Decoder would read a picture's megabytes again at each level of nesting.
func open(v value) container {
	c := container{value: v}
	depth, from, key := 0, 0, ""
	for at := 0; at < len(v.text); at++ {
		switch sign := v.text[at]; {
		case sign == '"':
			at = closingQuote(v.text, at)
		case sign == '{' || sign == '[':
			if depth++; depth == 1 {
				from = at + 1
			}
		case sign == ':' && depth == 1:
			key, _ = value{text: v.text[from:at]}.joined()
			from = at + 1
		case sign == ',' || sign == '}' || sign == ']':
			if depth == 1 {
				if text := strings.TrimSpace(v.text[from:at]); text != "" {
					c.items = append(c.items, value{key, text, v.start + from + strings.IndexByte(v.text[from:], text[0])})
				}
				from = at + 1
			}
			if sign != ',' {
				depth--
			}
		}
	}
	return c
}

// closingQuote returns where the string ends that opens at a place in valid JSON: at a quote after an even number of backslashes.
func closingQuote(text string, at int) int {
	for {
		at += 1 + strings.IndexByte(text[at+1:], '"')
		if backslashes := at - len(strings.TrimRight(text[:at], `\`)); backslashes%2 == 0 {
			return at
		}
	}
}

func (c container) get(key string) (found value) {
	for _, item := range c.items {
		if item.key == key {
			found = item
		}
	}
	return found
}

// with returns the container's text with other values for some keys.
func (c container) with(values map[string]string) string {
	var text strings.Builder
	at := 0
	for _, item := range c.items {
		if replacement, ok := values[item.key]; ok {
			text.WriteString(c.text[at:item.start-c.start] + replacement)
			at = item.end() - c.start
		}
	}
	return text.String() + c.text[at:]
}

// relist returns a list of the file with other items, spaced as its own were.
func (n *Notebook) relist(old container, items []string) string {
	if len(old.items) == 0 || len(items) == 0 {
		return n.layOut("["+strings.Join(items, ",")+"]", old.start)
	}
	opening := n.file[old.start:old.items[0].start]
	var text strings.Builder
	gap := opening
	for i, item := range items {
		text.WriteString(gap + item)
		if i+1 < len(old.items) {
			gap = n.file[old.items[i].end():old.items[i+1].start]
		} else if i == 0 {
			gap = "," + opening[1:]
		}
	}
	return text.String() + n.file[old.items[len(old.items)-1].end():old.end()]
}

// layOut indents new JSON as the file does, for the line that holds a place in it.
func (n *Notebook) layOut(text string, at int) string {
	margin := func(at int) string {
		line := n.file[strings.LastIndexByte(n.file[:at], '\n')+1 : at]
		return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	}
	first := n.top.items[0].start
	var out bytes.Buffer
	if !strings.Contains(n.file[:first], "\n") || json.Indent(&out, []byte(text), margin(at), margin(first)) != nil {
		return text
	}
	if strings.Contains(n.file[:first], "\r\n") {
		return strings.ReplaceAll(out.String(), "\n", "\r\n")
	}
	return out.String()
}

// quote writes a string as Jupyter does, which leaves <, > and & alone.
func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string and a builder cannot fail
	return strings.TrimSuffix(out.String(), "\n")
}

package knowledge

import (
	"cmp"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"rein/tools"
)

// frontMatter holds the source of each top-level entry by its lower-case key. Entries are parsed one by one,
// because real skills often have a line that is not YAML, such as a description with a colon in it.
type frontMatter map[string]string

func splitFrontMatter(text string) (matter frontMatter, body string, err error) {
	first, rest, _ := strings.Cut(text, "\n")
	if strings.TrimSpace(first) != "---" {
		return nil, text, nil
	}
	matter = frontMatter{}
	key, margin := "", -1
	for line := range strings.Lines(rest) {
		rest = rest[len(line):]
		bare := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if margin < 0 && bare != "" {
			margin = indent
		}
		colon := strings.IndexAny(line, ":：") // a Chinese keyboard types the wide one
		switch {
		case indent > margin:
			matter[key] += line
		case bare == "---" || bare == "...":
			return matter, strings.TrimSpace(rest), nil
		case colon >= 0:
			key = strings.ToLower(strings.Trim(line[:colon], " \t\"'"))
			matter[key] = strings.TrimLeft(line[colon:], ":：")
		case !strings.HasPrefix(bare, "#"):
			matter[key] += " " + line
		}
	}
	return nil, "", errors.New("its front matter has no closing --- line")
}

// description is by default the first line of the body.
func (m frontMatter) description(body string) string {
	firstLine, _, _ := strings.Cut(body, "\n")
	return tools.Clip(cmp.Or(m.get("description"), strings.Trim(firstLine, "# \t")), maxDescription)
}

// get returns a value on one line. What YAML cannot read as a string is taken as it is written.
func (m frontMatter) get(key string) string {
	source, ok := m[key]
	if !ok {
		return ""
	}
	var entry struct{ Value string }
	if yaml.Unmarshal([]byte("value: "+source), &entry) != nil {
		entry.Value = source
	}
	return strings.Join(strings.Fields(entry.Value), " ")
}

package secret

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// This file reads names and values without knowing the format. A parser for each format would refuse a file
// with one bad line, and would pass over a key that is commented out.

// setting is a name and its value as written, without quotes.
type setting struct{ name, value string }

// settingsIn reads one line of .env, INI, TOML, YAML, JSON, XML, PHP, .netrc or .pgpass.
func settingsIn(line string) []setting {
	if found := positionalSettings(line); found != nil {
		return found
	}
	return assignments(line, func(rest string) int {
		if strings.HasPrefix(line, "<") {
			return indexOrEnd(rest, "<")
		}
		if strings.HasPrefix(line, "{") || strings.HasPrefix(line, "[") {
			return indexOrEnd(rest, ",}")
		}
		return lengthBeforeComment(rest)
	})
}

// nameOpenedBy returns the name whose value starts on the next line, as after `keys = [`, `token: >-` or `name: TOKEN`; or "".
func nameOpenedBy(line string) string {
	if name, ok := strings.CutPrefix(strings.TrimPrefix(line, "- "), "name: "); ok {
		return strings.Trim(name, `"'`)
	}
	sign := strings.LastIndexAny(line, "=:")
	if sign < 0 {
		return ""
	}
	rest := strings.TrimSpace(line[sign+1:])
	if slices.Contains([]string{"[", "{", "|", "|-", ">", ">-", `"""`, "'''"}, rest) || strings.HasPrefix(rest, "<<") || rest == "" && line[sign] == ':' {
		return lastName(line[:sign])
	}
	return ""
}

// settingsWithin reads the settings inside a value: a query, a connection string, flags or JSON.
func settingsWithin(value string) []setting {
	return assignments(value, func(rest string) int { return indexOrEnd(rest, ";&, ?\n") })
}

// positionalSettings reads the formats that have no sign between a name and its value.
func positionalSettings(line string) []setting {
	if words := strings.Fields(line); len(words) >= 2 && !strings.ContainsAny(words[1][:1], "=:") &&
		(words[0] == "machine" || words[0] == "default" || words[0] == "login" || words[0] == "password") {
		var found []setting
		for i := 1; i < len(words); i++ {
			if words[i-1] == "password" {
				found = append(found, setting{"password", strings.Trim(words[i], `"`)})
			}
		}
		return found
	}
	// host:port:database:user:password
	if fields := strings.SplitN(line, ":", 5); len(fields) == 5 && fields[1] != "" && strings.Trim(fields[1], "0123456789*") == "" &&
		!strings.ContainsAny(fields[0], "= ") {
		return []setting{{"user", fields[3]}, {"password", strings.NewReplacer(`\:`, ":", `\\`, `\`).Replace(fields[4])}}
	}
	if rest, ok := strings.CutPrefix(line, "define("); ok {
		return settingsWithin(strings.Replace(rest, ",", "=", 1))
	}
	return nil
}

// assignments finds each name that a sign follows. length says how far a value without quotes reaches.
func assignments(text string, length func(rest string) int) (found []setting) {
	for {
		sign := nextSign(text)
		if sign < 0 {
			return found
		}
		name := lastName(text[:sign])
		rest := strings.TrimLeft(strings.TrimPrefix(text[sign+1:], ">"), " \t")
		if name == "" || rest == "" || rest == "=" { // the padding of base64 assigns nothing
			text = text[sign+1:]
			continue
		}
		var values []string
		values, text = cutValues(rest, length)
		// <add key="Password" value="…"/>, and Kubernetes' name and value
		if last := len(found) - 1; name == "value" && last >= 0 && (found[last].name == "key" || found[last].name == "name") {
			name, found = found[last].value, found[:last]
		}
		for _, value := range values {
			found = append(found, setting{name, value})
		}
	}
}

// nextSign finds the next sign of an assignment, or returns -1. A colon in a URL is none, nor in npm's //host:4873/:_authToken=….
func nextSign(text string) int {
	inURL := false
	for i := range len(text) {
		switch {
		case text[i] == ' ' || text[i] == '"':
			inURL = false
		case hasStart(text[i:], "//", "://"):
			inURL = true
		case text[i] == '=' || text[i] == '>' || text[i] == ':' && !inURL:
			return i
		}
	}
	return -1
}

// cutValues reads the value that text starts with, or a list of quoted ones.
func cutValues(text string, length func(rest string) int) (values []string, rest string) {
	list := strings.HasPrefix(text, "[")
	if inner := strings.TrimLeft(text, "[ "); hasStart(inner, `{"`, "{ ", "{'") || inner == "{" {
		return nil, inner
	} else if list && hasStart(inner, `"`, "'") {
		text = inner
	}
	if !hasStart(text, `"`, "'", "`") {
		end := length(text)
		return []string{strings.TrimSpace(text[:end])}, text[end:]
	}
	for hasStart(text, `"`, "'", "`") {
		end := 1
		for ; end < len(text) && text[end] != text[0]; end++ {
			if text[end] == '\\' && end+1 < len(text) {
				end++
			}
		}
		values, text = append(values, text[1:end]), text[min(end+1, len(text)):]
		if !list {
			break
		}
		text = strings.TrimLeft(text, ", ")
	}
	return values, text
}

// lastName returns the name that text ends with.
func lastName(text string) string {
	text = strings.TrimRight(text, " \t\"']")
	start := len(text)
	for start > 0 && (isAlphanumeric(text[start-1]) || text[start-1] >= utf8.RuneSelf || strings.IndexByte("_-.", text[start-1]) >= 0) {
		start--
	}
	return text[start:]
}

// lengthBeforeComment measures a value. A # starts a comment only after a space, so a#b is whole.
func lengthBeforeComment(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '#' && (text[i-1] == ' ' || text[i-1] == '\t') {
			return i
		}
	}
	return len(text)
}

func indexOrEnd(text, marks string) int {
	if at := strings.IndexAny(text, marks); at >= 0 {
		return at
	}
	return len(text)
}

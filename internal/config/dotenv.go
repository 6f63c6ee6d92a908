package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// parseDotenv never fails. The file belongs to the project's own program, so a line that means nothing here
// is skipped, where a dotenv library would refuse the whole file.
func parseDotenv(file string, text []byte) (layer, error) {
	l := layer{vars: map[string]value{}}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
	for i := 0; i < len(lines); i++ {
		name, rest, ok := cutAssignment(lines[i])
		if !ok {
			continue
		}
		v := value{where: file + ":" + strconv.Itoa(i+1) + " " + name}
		switch quote := rest[:min(1, len(rest))]; {
		case quote != `"` && quote != "'" && quote != "`":
			v.text = uncommented(rest)
		case closingQuote(rest[1:], quote) >= 0:
			v.text, v.literal = rest[1:1+closingQuote(rest[1:], quote)], quote == "'"
		default:
			v.text = rest[1:]
			i += continuation(lines[i+1:], quote)
		}
		if v.text = strings.TrimSpace(v.text); !v.literal {
			v.text = braced(v.text)
		}
		l.vars[name] = v
		if v.text == "" {
			delete(l.vars, name)
		}
	}
	return l, nil
}

// cutAssignment reads NAME=value, also as sh, cmd and PowerShell write it.
func cutAssignment(line string) (name, rest string, ok bool) {
	for _, sign := range []string{"=", ":"} {
		name, rest, found := strings.Cut(line, sign)
		words := strings.Fields(strings.ToUpper(name))
		if len(words) == 2 && (words[0] == "EXPORT" || words[0] == "SET") {
			words = words[1:]
		}
		if name = strings.TrimPrefix(strings.Join(words, " "), "$ENV:"); found && isName(name) {
			return name, strings.TrimSpace(rest), true
		}
	}
	return "", "", false
}

func uncommented(text string) string {
	for i := range len(text) {
		if text[i] == '#' && (i == 0 || text[i-1] == ' ' || text[i-1] == '\t') {
			return text[:i]
		}
	}
	return text
}

func closingQuote(text, quote string) int {
	return strings.Index(strings.ReplaceAll(text, `\`+quote, "  "), quote)
}

// continuation counts the further lines of a quoted value. They end in a line that closes the quote;
// if the next such quote opens another value, this one was never closed and has none.
func continuation(lines []string, quote string) int {
	for i, line := range lines {
		if at := closingQuote(line, quote); at >= 0 {
			if strings.TrimSpace(uncommented(line[at+1:])) != "" {
				return 0
			}
			return i + 1
		}
	}
	return 0
}

// keepOwnVariables forgets the lines of .env that no setting could use, and reports misspelt ones.
func (f *files) keepOwnVariables() (notices []string) {
	all, known := f.dotenv.vars, knownVars()
	wanted := slices.Concat(known, referenced(slices.Concat(f.project.entries, f.mcp.entries, f.user.entries)))
	f.dotenv.vars = reach(all, wanted)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if _, kept := f.dotenv.vars[name]; !kept && strings.HasPrefix(name, "REIN_") {
			notices = append(notices, fmt.Sprintf("%s is not a setting; did you mean %s?", all[name].where, nearest(name, known[:len(reinVars)])))
		}
	}
	f.dotenv = f.dotenv.withReinVars()
	return notices
}

// reach returns the named variables and those that they refer to.
func reach(all map[string]value, names []string) map[string]value {
	found := map[string]value{}
	for i := 0; i < len(names); i++ {
		name := strings.ToUpper(names[i])
		if v, ok := all[name]; ok && found[name].text == "" {
			found[name] = v
			names = append(names, referenced([]entry{{values: []value{v}}})...)
		}
	}
	return found
}

// referenced lists the variables that the entries' values name.
func referenced(entries []entry) []string {
	var names []string
	for _, e := range entries {
		for _, v := range e.values {
			for _, r := range v.references() {
				names = append(names, r.name)
			}
		}
	}
	return names
}

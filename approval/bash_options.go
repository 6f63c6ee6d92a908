package approval

import (
	"slices"
	"strings"
)

// option is an option of a command, by its name without dashes.
type option struct {
	name  string
	value word
}

// call is a command's arguments, sorted out.
type call struct {
	options  []option
	operands []word
	stray    string // the first option that is not in the table
}

// parseOptions sorts args by a table: its first word lists the short options, where # stands for digits, and the
// rest are long ones. A colon follows each that takes a value; any long one may be given one with =.
// With inOrder, options end at the first operand.
func parseOptions(args []word, table string, inOrder bool) (c call) {
	short, long, _ := strings.Cut(table, " ")
	for ; len(args) > 0; args = args[1:] {
		arg := args[0]
		if arg.text == "--" {
			args = args[1:]
			break
		}
		if !arg.isOption() {
			if inOrder {
				break
			}
			c.operands = append(c.operands, arg)
			continue
		}
		// add reports whether the option takes the rest of the word as its value.
		add := func(name, rest string, known, valued bool) bool {
			value := word{text: rest}
			if valued && rest == "" && !strings.HasSuffix(arg.text, "=") && len(args) > 1 {
				args = args[1:]
				value = args[0]
				known = len(value.matches) < 2 && (name == "e" || !strings.HasPrefix(value.text, "--"))
			}
			if c.options = append(c.options, option{name, value}); !known && c.stray == "" {
				c.stray = arg.text
			}
			return valued
		}
		if name, ok := strings.CutPrefix(arg.text, "--"); ok {
			name, value, _ := strings.Cut(name, "=")
			valued := listed(name+":", long)
			add(name, value, valued || listed(name, long), valued)
			continue
		}
		for i := 1; i < min(len(arg.text), 100); i++ {
			letter := arg.text[i : i+1]
			known := letter != ":" && strings.Contains(short, letter) || "0" <= letter && letter <= "9" && strings.Contains(short, "#")
			if add(letter, arg.text[i+1:], known && len(arg.text) < 100, strings.Contains(short, letter+":")) {
				break
			}
		}
	}
	c.operands = append(c.operands, args...)
	return c
}

// values returns the values of the options with any of these names.
func (c call) values(names string) (values []word) {
	for _, o := range c.options {
		if listed(o.name, names) {
			values = append(values, o.value)
		}
	}
	return values
}

func (c call) has(names string) bool { return len(c.values(names)) > 0 }

// hasOption reports whether args hold a long option, perhaps shortened, or all the letters of short ones in any grouping.
func hasOption(args []word, wanted string) bool {
	if strings.HasPrefix(wanted, "--") {
		return slices.ContainsFunc(args, func(arg word) bool {
			name, _, _ := strings.Cut(arg.text, "=")
			return len(name) > 2 && strings.HasPrefix(wanted, name) && !strings.Contains(wanted, "=")
		})
	}
	return !strings.ContainsFunc(wanted[1:], func(letter rune) bool {
		return !slices.ContainsFunc(args, func(arg word) bool {
			return arg.isOption() && arg.text[1] != '-' && strings.ContainsRune(arg.text, letter)
		})
	})
}

func hasAnyOption(args []word, wanted ...string) bool {
	return slices.ContainsFunc(wanted, func(each string) bool { return hasOption(args, each) })
}

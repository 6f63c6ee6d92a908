package argv

import (
	"slices"
	"strings"
)

// maxCluster is the longest word that is read as a run of short options.
const maxCluster = 100

// Spec lists the options that a program is known to have, as in "#vn: verbose lines:". Its first word holds the
// short ones, where # stands for any digit, and the rest are long ones. A colon follows each that takes a value;
// any long one may be given one with =.
type Spec string

// Parsed is a command's arguments, sorted out.
type Parsed struct {
	Options  []Option
	Operands []Word
	Unlisted string // the first option that is not in the spec
	Literal  int    // how many of Operands follow "--"
}

// Option is an option of a command, by its name without dashes.
type Option struct {
	Name  string
	Value Word
}

// Parse sorts out arguments among which options may stand anywhere.
func Parse(args []Word, spec Spec) Parsed { return parse(args, spec, false) }

// ParseLeading sorts out arguments whose options end at the first operand.
func ParseLeading(args []Word, spec Spec) Parsed { return parse(args, spec, true) }

// Operands returns the arguments that do not look like options.
func Operands(args []Word) []Word { return Parse(args, "").Operands }

func parse(args []Word, spec Spec, leading bool) Parsed {
	short, long, _ := strings.Cut(string(spec), " ")
	p := parser{rest: args}
	for len(p.rest) > 0 && (!leading || p.rest[0].IsOption()) {
		arg := p.next()
		if arg.Text == "--" {
			p.Literal = len(p.rest)
			break
		}
		switch {
		case !arg.IsOption():
			p.Operands = append(p.Operands, arg)
		case strings.HasPrefix(arg.Text, "--"):
			p.long(arg.Text, long)
		default:
			p.cluster(arg.Text, short)
		}
	}
	p.Operands = append(p.Operands, p.rest...)
	return p.Parsed
}

type parser struct {
	Parsed
	rest []Word
}

func (p *parser) next() Word {
	arg := p.rest[0]
	p.rest = p.rest[1:]
	return arg
}

func (p *parser) long(arg, names string) {
	name, value, _ := strings.Cut(arg[2:], "=")
	takesValue := In(name+":", names)
	p.add(arg, name, value, takesValue || In(name, names), takesValue)
}

func (p *parser) cluster(arg, letters string) {
	for i := 1; i < min(len(arg), maxCluster); i++ {
		letter := arg[i : i+1]
		isDigit := "0" <= letter && letter <= "9"
		known := letter != ":" && strings.Contains(letters, letter) || isDigit && strings.Contains(letters, "#")
		takesValue := strings.Contains(letters, letter+":")
		p.add(arg, letter, arg[i+1:], known && len(arg) < maxCluster, takesValue)
		if takesValue {
			return
		}
	}
}

// add records an option of the word arg, in which attached follows its name.
func (p *parser) add(arg, name, attached string, known, takesValue bool) {
	value := Word{Text: attached}
	if takesValue && attached == "" && !strings.HasSuffix(arg, "=") && len(p.rest) > 0 {
		value = p.next()
		// In -n *.txt the later matches are operands, and in --format --output=x some programs see two options.
		known = len(value.Matches) < 2 && (name == "e" || !strings.HasPrefix(value.Text, "--"))
	}
	p.Options = append(p.Options, Option{name, value})
	if !known && p.Unlisted == "" {
		p.Unlisted = arg
	}
}

// Values returns the values of the options with any of these names.
func (p Parsed) Values(names string) (values []Word) {
	for _, option := range p.Options {
		if In(option.Name, names) {
			values = append(values, option.Value)
		}
	}
	return values
}

// Has reports whether there is an option with any of these names.
func (p Parsed) Has(names string) bool {
	return slices.ContainsFunc(p.Options, func(option Option) bool { return In(option.Name, names) })
}

// HasOption looks, with no spec, for any of the wanted: a long option, perhaps shortened, or all the letters
// of short ones in any grouping.
func HasOption(args []Word, wanted ...string) bool {
	return slices.ContainsFunc(wanted, func(option string) bool {
		if strings.HasPrefix(option, "--") {
			return hasLong(args, option)
		}
		return hasLetters(args, option[1:])
	})
}

func hasLong(args []Word, option string) bool {
	return !strings.Contains(option, "=") && slices.ContainsFunc(args, func(arg Word) bool {
		name, _, _ := strings.Cut(arg.Text, "=")
		return len(name) > 2 && strings.HasPrefix(option, name)
	})
}

func hasLetters(args []Word, letters string) bool {
	for _, letter := range letters {
		holds := func(arg Word) bool {
			return arg.IsOption() && arg.Text[1] != '-' && strings.ContainsRune(arg.Text, letter)
		}
		if !slices.ContainsFunc(args, holds) {
			return false
		}
	}
	return true
}

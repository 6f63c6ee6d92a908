package program

import (
	"cmp"
	"strings"

	"rein/approval/argv"
)

// ThroughFind is why a find that runs a command is not read-only.
const ThroughFind = "it runs a command through find"

// The parts of find's expression that only read: those that stand alone, and those that take a value.
const (
	findBare = "( ) ! , -P -E -x -a -o -and -or -not -print -print0 -ls -prune -quit -empty -readable -writable -executable " +
		"-true -false -depth -xdev -mount -daystart -nouser -nogroup"
	findValued = "-name -iname -path -ipath -wholename -regex -iregex -regextype -lname -type -xtype -maxdepth -mindepth " +
		"-size -perm -user -group -links -inum -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -printf"
)

// Find is a call of find.
type Find struct {
	Why      string // leaving aside what Commands do
	Roots    []argv.Word
	Sought   []argv.Word   // the values of its tests, but for negated ones
	Name     string        // a pattern that the name of all that it finds must match, or ""
	Commands [][]argv.Word // of -exec and its like
	Outputs  []argv.Word   // of -fprint and its like
	Deletes  bool
	Formats  bool // it may print more than paths
}

// ParseFind describes a call of find.
func ParseFind(args []argv.Word) (f Find) {
	var rest []argv.Word
	f.Roots, rest = findRoots(args)
	acted := false    // an action has come, which later tests do not narrow
	branches := false // a test may not hold for all that is found
	for i := 0; i < len(rest); i++ {
		part, hasNext := rest[i].Text, i+1 < len(rest)
		f.Formats = f.Formats || argv.In(part, "-ls -printf -exec")
		acted = acted || f.Formats || argv.In(part, "-print -print0")
		branches = branches || argv.In(part, "( , -o -or")
		switch {
		case argv.In(part, findValued) && hasNext && len(rest[i+1].Matches) < 2:
			negated := i > 0 && argv.In(rest[i-1].Text, "! -not")
			i++
			if negated {
				continue
			}
			f.Sought = append(f.Sought, argv.Word{Text: rest[i].Text, Pattern: rest[i].Text})
			if part == "-name" && !acted {
				f.Name = rest[i].Text
			}
		case argv.In(part, "-exec -execdir -ok -okdir"):
			command := execCommand(rest[i+1:])
			i += len(command) + 1
			f.Commands = append(f.Commands, command)
			if part != "-exec" || !StartsReader(command) {
				f.Why = ThroughFind
			}
		case !argv.In(part, findBare):
			f.Why = cmp.Or(f.Why, unlistedUse("find", part))
			f.Deletes = f.Deletes || part == "-delete"
			if strings.HasPrefix(part, "-f") && part != "-follow" && hasNext {
				f.Outputs = append(f.Outputs, rest[i+1])
			}
		}
	}
	if argv.AnyUnsure(args) {
		f.Why = cmp.Or(f.Why, NotKnown)
	}
	if branches || f.Why != "" {
		f.Name = ""
	}
	return f
}

// findRoots splits find's arguments into where it looks and its expression.
func findRoots(args []argv.Word) (roots, expression []argv.Word) {
	for len(args) > 0 && argv.In(args[0].Text, "-H -L -P -E -x --") {
		expression, args = append(expression, args[0]), args[1:]
	}
	for len(args) > 0 && !args[0].IsOption() && !argv.In(args[0].Text, "( !") {
		roots, args = append(roots, args[0]), args[1:]
	}
	if len(roots) == 0 {
		roots = []argv.Word{{Text: "."}}
	}
	return roots, append(expression, args...)
}

// execCommand returns the words before the ";" or the "+" that ends an -exec.
func execCommand(words []argv.Word) []argv.Word {
	for i, w := range words {
		if w.Text == ";" || w.Text == "+" && i > 0 && words[i-1].Text == "{}" {
			return words[:i]
		}
	}
	return words
}

package program

import (
	"cmp"
	"slices"
	"strings"

	"rein/approval/argv"
)

// The parts of find's expression that only read: those that stand alone, and those that take a value.
const (
	findBare = "( ) ! , -P -E -x -a -o -and -or -not -print -print0 -ls -prune -quit -empty -readable -writable -executable " +
		"-true -false -depth -xdev -mount -daystart -nouser -nogroup"
	findValued = "-name -iname -path -ipath -wholename -regex -iregex -regextype -lname -type -xtype -maxdepth -mindepth " +
		"-size -perm -user -group -links -inum -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -printf"
)

// findCall is a call of find: where it looks, and its expression part by part, as in [-name *.go] [-o] [-exec rm {}].
type findCall struct {
	roots []argv.Word
	parts []findPart
}

type findPart struct {
	name    string
	values  []argv.Word
	negated bool
}

func parseFind(args []argv.Word) (f findCall) {
	for ; len(args) > 0 && argv.In(args[0].Text, "-H -L -P -E -x --"); args = args[1:] {
		f.parts = append(f.parts, findPart{name: args[0].Text})
	}
	for ; len(args) > 0 && !args[0].IsOption() && !argv.In(args[0].Text, "( !"); args = args[1:] {
		f.roots = append(f.roots, args[0])
	}
	if len(f.roots) == 0 {
		f.roots = []argv.Word{{Text: "."}}
	}
	for i := 0; i < len(args); i++ {
		part, rest := findPart{name: args[i].Text, negated: i > 0 && argv.In(args[i-1].Text, "! -not")}, args[i+1:]
		if argv.In(part.name, "-exec -execdir -ok -okdir") {
			part.values = execCommand(rest)
			i += len(part.values) + 1
		} else if argv.In(part.name, findValued+" -fprint -fprint0 -fprintf -fls") && len(rest) > 0 && len(rest[0].Matches) < 2 {
			part.values = rest[:1]
			i++
		}
		f.parts = append(f.parts, part)
	}
	return f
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

func (p findPart) onlyReads() bool {
	return argv.In(p.name, findBare) || argv.In(p.name, findValued) && p.values != nil
}

func (f findCall) has(names string) bool {
	return slices.ContainsFunc(f.parts, func(p findPart) bool { return argv.In(p.name, names) })
}

// names returns patterns, one of which matches each file that find acts on; its other tests only narrow them.
// "-name a -o -name b" gives a and b. "-name a -o -type f" and "-print -name a" give *.
func (f findCall) names() (names []string) {
	named, acted := false, false // in this alternative; in any so far
	for _, part := range append(slices.Clip(f.parts), findPart{name: "-o"}) {
		switch {
		case part.name == "(" && part.negated, argv.In(part.name, "-o -or ,") && !named:
			return []string{"*"}
		case argv.In(part.name, "-o -or ,"):
			named = false
		case !part.onlyReads() || argv.In(part.name, "-print -print0 -printf -ls"):
			acted = acted || !named
		case argv.In(part.name, "-name -iname") && !part.negated && !acted && !strings.ContainsAny(part.values[0].Text, "?[{\\"+argv.Unknown):
			names, named = append(names, part.values[0].Values()[0]), true
		}
	}
	return names
}

// files returns a word for what find finds below each root.
func (f findCall) files() (files []argv.Word) {
	for _, root := range argv.Values(f.roots) {
		files = append(files, argv.Word{Text: strings.TrimSuffix(root, "/") + "/" + argv.Unknown, Names: f.names()})
	}
	return files
}

func (f findCall) output() Stream {
	if f.has("-ls -printf -exec -execdir") {
		return UnknownStream
	}
	return Stream{Text: argv.Unknown, Files: f.files()}
}

func describeFind(args []argv.Word) Effects {
	f := parseFind(args)
	e := Effects{Lists: f.roots, Sweep: &Sweep{Only: f.names()}, HidesCommand: argv.AnySplit(args)}
	for _, part := range f.parts {
		switch {
		case part.onlyReads():
			if part.values != nil && !part.negated {
				e.Texts = append(e.Texts, argv.Word{Text: part.values[0].Text, Pattern: part.values[0].Text})
			}
			continue
		case argv.In(part.name, "-exec -execdir -ok -okdir"):
			e.Commands = append(e.Commands, fillIn(part.values, "{}", f.files())...)
			if part.name == "-exec" && startsReader(part.values) {
				continue
			}
		case part.name == "-delete":
			e.Writes = append(e.Writes, f.roots...)
			if !f.has("-empty") || f.has("-o -or , ! -not") {
				e.Deletes = f.files()
			}
		default: // -fprint and its like
			e.Writes = append(e.Writes, part.values...)
		}
		e.Concern = cmp.Or(e.Concern, unlistedUse("find", part.name))
	}
	if argv.AnyIn(args, "-delete rm /bin/rm /usr/bin/rm shred") && !argv.AnyIn(args, "-name -iname -path -regex -empty -mtime -mmin -newer -size") {
		e.Wipes = f.roots
	}
	if argv.AnyUnsure(args) {
		e.Concern = cmp.Or(e.Concern, NotKnown)
	}
	return e
}

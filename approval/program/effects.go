// Package program says what common programs do with their arguments. It is tables and pure functions: it looks
// at no file, and knows neither the state of the shell nor the user's rules. [Describe] is the way in.
//
//	readers.go       programs that only read, and the options that keep them so; git.go and find.go for those two
//	writers.go       programs that write, delete or wipe the files that they are given
//	wrappers.go      programs that run another command
//	irreversible.go  calls that stop the machine, or that nothing takes back, such as a forced push
//	outside.go       calls that need the network, other processes or more of the machine
package program

import (
	"slices"

	"rein/approval/argv"
)

// Concern tells the user why a call is not read-only. Of several, cmp.Or picks the first.
type Concern string

// The concerns that need no detail.
const (
	ReadOnly  Concern = "" // there is none
	NotKnown  Concern = "part of it is not known until it runs"
	CutsMasks Concern = "it could reshape a secret, which then would not be masked"
)

// Unlisted is the concern about a program that no table lists.
func Unlisted(name string) Concern {
	return Concern(argv.Brief(name) + " is not a known read-only command")
}

func unlistedUse(name, arg string) Concern {
	return Concern(name + " " + argv.Brief(arg) + " is not known to be read-only")
}

// Effects are what a call does, as far as the tables know.
type Effects struct {
	Concern Concern     // leaving aside what it finds on disk, and what its Commands and Scripts do
	Unseen  string      // why it could be on the deny-list for all that can be seen, if it could
	Folders []argv.Word // it goes to these first, as with git -C

	Reads  []argv.Word // it shows their content
	Lists  []argv.Word // it shows their names
	Sweep  *Sweep      // how it descends into Reads and Lists; nil if it does not
	Others []argv.Word // it may open these too, if it is not read-only
	Texts  []argv.Word // it may print these, but does not open them
	Git    *Git

	Writes   []argv.Word
	MayWrite []argv.Word // it writes those of these that are paths, as in sed -i SCRIPT FILE
	Removes  []argv.Word // it writes these and all that lies below them
	Deletes  []argv.Word // their content is lost, and that of all below them
	Wipes    []argv.Word // the machine is broken if one of these is the root or the home folder
	MayWipe  []argv.Word // the same, if a word that is not known is an option, as in rm $FLAGS ~

	Commands     [][]argv.Word // each with any assignments before it
	Scripts      []Script
	Scope        Scope // where those two run
	TakesInput   bool  // the call itself reads the input, so they get none of it
	HidesCommand bool  // one of its own arguments may split into a command, as in timeout $REST
	WideGlobs    bool  // its options may change what globs match
}

// RunsCode reports whether the call runs any commands or scripts.
func (e Effects) RunsCode() bool { return e.Commands != nil || e.Scripts != nil }

// Describe looks a call up in the tables.
func Describe(name string, args []argv.Word, input Stream) Effects {
	e, wraps := describeWrapper(name, args, input)
	switch {
	case wraps:
		return e
	case name == "find":
		return describeFind(args)
	case name == "git":
		e = describeGit(args)
	default:
		e = describeReader(name, args, input.Text != "")
	}
	e.addWrites(name, args)
	if !readers[name].namesOnly && !argv.In(name, textOnly) && !argv.In(name, showsNoFile) {
		e.Others = args
	}
	if IsInterpreter(name) && input.Text != argv.Unknown {
		e.Others = append(slices.Clip(args), argv.Word{Text: input.Text})
	}
	return e
}

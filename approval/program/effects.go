// Package program says what common programs do with their arguments. It is tables and pure functions: it looks
// at no file, and knows neither the state of the shell nor the user's rules. [Describe] is the way in.
//
//	readers.go       programs that only read, and the options that keep them so; git.go and find.go for those two
//	writers.go       programs that write or delete the files that they are given
//	wrappers.go      programs that run another command
//	hazards.go       calls that can stop the machine or wipe it
//	irreversible.go  calls that nothing takes back, such as a forced push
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
	ReadOnly Concern = "" // there is none
	NotKnown Concern = "part of it is not known until it runs"
)

// Unlisted is the concern about a program, option or operand that no table lists.
func Unlisted(name string) Concern {
	return Concern(argv.Brief(name) + " is not a known read-only command")
}

func unlistedUse(name, arg string) Concern {
	return Concern(name + " " + argv.Brief(arg) + " is not known to be read-only")
}

// Effects are what a call does, as far as the tables know.
type Effects struct {
	Concern Concern     // leaving aside what it finds on disk, and what its Commands and Scripts do
	Unseen  string      // why it may run code that cannot be seen, if it may
	Folders []argv.Word // it goes to these first, as with git -C

	Reads     []argv.Word // it shows their content
	Lists     []argv.Word // it shows their names
	Sweep     *Sweep      // how it descends into Reads and Lists; nil if it does not
	Writes    []Target
	Deletes   []argv.Word // with all that lies below them
	Others    []argv.Word // it may open these too, if it is not read-only
	Texts     []argv.Word // it may print these, but does not open them
	Variables []argv.Word // bash may take these for the names of variables
	Git       *Git

	Commands     [][]argv.Word // each with any assignments before it
	Scripts      []Script
	Scope        Scope // where those two run
	TakesInput   bool  // so that they get none of it
	HidesCommand bool  // one of its own arguments may split into a command, as in timeout $REST
	WideGlobs    bool  // its options may change what globs match
}

// Describe looks a call up in the tables.
func Describe(name string, args []argv.Word, input Stream) Effects {
	if e, wraps := describeWrapper(name, args, input); wraps {
		return e
	}
	var e Effects
	switch name {
	case "find":
		return describeFind(args)
	case "git":
		e = describeGit(args)
	default:
		e = describeReader(name, args, input.Text != "")
	}
	writer := writers[name]
	if writer.targets != nil {
		e.Writes, e.Deletes = writer.targets(args), deleted(name, args)
	}
	if !writer.readsNothing && !opensNoFile(name) {
		e.Others = args
	}
	if IsInterpreter(name) && input.Text != argv.Unknown {
		e.Others = append(slices.Clip(args), argv.Word{Text: input.Text})
	}
	return e
}

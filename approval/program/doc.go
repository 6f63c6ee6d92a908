// Package program says what common programs do with their arguments. It is tables and pure functions: it looks
// at no file, and knows neither the state of the shell nor the user's rules.
//
//	readers.go   programs that only read, and the options that keep them so
//	git.go       the same for git's subcommands; gitoutput.go finds the files that they print
//	writers.go   programs that write the files that they are given
//	wrappers.go  programs that run another command
//	hazards.go   programs that can stop the machine or wipe it
//
// The other files each read one harder kind of program, such as find.go and shells.go.
//
// A field or result named why is the reason, in words for the user, why a call is not read-only. It is empty if
// the call is read-only.
package program

import "rein/approval/argv"

// NotKnown is why a call with an unsure word is not read-only.
const NotKnown = "part of it is not known until it runs"

// Unlisted is why a program that no table vouches for is not read-only.
func Unlisted(name string) string { return argv.Brief(name) + " is not a known read-only command" }

// unlistedUse is the same for an option or operand of a known program.
func unlistedUse(name, arg string) string {
	return name + " " + argv.Brief(arg) + " is not known to be read-only"
}

package bash

import (
	"rein/approval/argv"
	"rein/approval/program"
	"rein/tools"
)

// Judge is told the facts of a command, in the order in which bash would come to them.
type Judge interface {
	Call(*Call)
	Change(Change)
	Access(Access)
	// Deletion is told the paths whose content a call destroys, and the arguments that make it so.
	Deletion(by *Call, words []argv.Word, paths []string)
	// Mention is told a word that nothing opens here, but that may flow to a program that does.
	Mention(argv.Word)
	// Encounter is told a Ruled file that a recursive program or git may come upon.
	Encounter(path string)
	// Unnamed is told that the command may run a program, or read a file, that no other fact names.
	Unnamed(tools.Kind)
	// Unseen is told of code, or the target of a wipe, that cannot be seen and so could be forbidden.
	Unseen(reason string)
	// Forbidden is told of what is on the deny-list or past a limit.
	Forbidden(reason string)
}

// Call is a program that the command may start.
type Call struct {
	Name    string       // without its folder, in lower case
	Args    []argv.Word  // after the name
	Words   []argv.Word  // the whole call as written, from the variables that could change what it does
	Paths   []tools.Path // where the program lies, if it is named by a path
	Outer   *Call        // the wrapper that starts it, or nil
	Outside bool         // it may run in a folder outside the workspace
}

// Change is a part of the command that is not read-only.
type Change struct {
	Concern   program.Concern
	Env, Args []argv.Word // the call or assignment; Args is empty if it cannot be spelt out
	Wrapped   bool        // a wrapper around it has been reported as a Change already
	Outside   bool        // it may run in a folder outside the workspace
	Scripted  bool        // its input may be its program, as in python3 - <<EOF, so its words do not say what it does
}

// Use is what a program does with a file.
type Use int

// The uses.
const (
	Lists      Use = iota // it shows the name, or enters the folder
	Reads                 // it shows the content
	MayRead               // nothing is known of the program, and the word may be no path at all
	Writes                // as part of a call that is a Change
	Removes               // the same, with all that lies below it
	RedirectTo            // the shell writes it, whatever the program
)

// Access is a word that is used as a path.
type Access struct {
	Use   Use
	Word  argv.Word
	Paths []tools.Path // all that the word is known to name
	Vague bool         // it may name others
	By    *Call        // nil outside any
}

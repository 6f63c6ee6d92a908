package bash

import (
	"rein/approval/argv"
	"rein/approval/program"
	"rein/tools"
)

// Fact is one of the types in this file.
type Fact interface{ fact() }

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
	RedirectTo            // the shell writes it, whatever the program
)

// Access is a word that is used as a path.
type Access struct {
	Use   Use
	Word  argv.Word
	Paths []tools.Path // all that the word is known to name
	Vague bool         // it may name others
	Trees []tools.Path // those of Paths that are written with all that lies below them
	By    *Call        // nil outside any
}

// Mention is a word that nothing opens here, but that may flow to a program that does.
type Mention struct{ Word argv.Word }

// Encounter is a file under a deny or ask rule, which a recursive program or git may come upon.
type Encounter struct{ Path string }

// UnseenUse says that the command may run a program, or read a file, that no other fact names.
type UnseenUse struct{ Kind tools.Kind }

// Deletion is a set of paths whose content a call destroys.
type Deletion struct {
	Paths []string
	By    *Call
	Words []argv.Word // the arguments that make it so
}

// Unseen is code, or the target of a wipe, that cannot be seen. It could be a Destruction.
type Unseen struct{ Reason string }

// Destruction is one of the few things that are never right for an assistant to do.
type Destruction struct{ What string }

// Overrun says that the command is past a limit, and was not followed to its end.
type Overrun struct{ Reason string }

func (*Call) fact()       {}
func (Change) fact()      {}
func (Access) fact()      {}
func (Mention) fact()     {}
func (Encounter) fact()   {}
func (Deletion) fact()    {}
func (UnseenUse) fact()   {}
func (Unseen) fact()      {}
func (Destruction) fact() {}
func (Overrun) fact()     {}

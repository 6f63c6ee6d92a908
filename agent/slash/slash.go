// Package slash has what the screen and an editor share of rein's own slash commands: how they are offered, and how
// a message is read as one. Each front has its own table, since it asks and answers in its own way.
package slash

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

// Usage is how a command is offered. One with no Argument takes none.
type Usage struct{ Name, Argument, Does string }

// The commands that mean the same in every front.
var (
	Plan      = Usage{"plan", "[TASK]", "Turn plan mode on or off, or plan a task"}
	Review    = Usage{"review", "[BRANCH]", "Review the uncommitted changes or a branch, and change nothing"}
	Aside     = Usage{"btw", "QUESTION", "Ask a side question, which the conversation does not keep"}
	Reasoning = Usage{"reasoning", "[EFFORT]", "Set how hard the model thinks"}
	Diff      = Usage{"diff", "", "Show all that this conversation changed"}
	Undo      = Usage{"undo", "", "Take back the file changes of the last turn"}
	Redo      = Usage{"redo", "", "Apply again what was undone"}
	Compact   = Usage{"compact", "", "Summarise the conversation to free the context"}
	Init      = Usage{"init", "", "Draft an AGENTS.md for this project"}
)

// Command is a row of a front's table. Run is the function by which that front carries it out.
type Command[Run any] struct {
	Usage
	Run Run
}

// Shared makes the row of a command that every front has.
func Shared[Run any](usage Usage, run Run) Command[Run] { return Command[Run]{usage, run} }

// Own makes the row of a command that is one front's own.
func Own[Run any](name, argument, does string, run Run) Command[Run] {
	return Shared(Usage{name, argument, does}, run)
}

// Table is a front's commands, in the order in which it lists them.
type Table[Run any] []Command[Run]

// Has reports whether a name is a command's, in any case.
func (t Table[Run]) Has(name string) bool { return t.index(name) >= 0 }

func (t Table[Run]) index(name string) int {
	return slices.IndexFunc(t, func(c Command[Run]) bool { return strings.EqualFold(c.Name, name) })
}

// Find returns the command that a call names, or nil.
func (t Table[Run]) Find(call Call) (*Command[Run], error) {
	switch at := t.index(call.Name); {
	case at < 0:
		return nil, nil
	case call.Argument != "" && t[at].Argument == "":
		return nil, errors.New("/" + call.Name + " takes no argument")
	default:
		return &t[at], nil
	}
}

// Call is a message that starts with a slash.
type Call struct{ Name, Argument string }

// Read returns the call in a message: "/plan  add a filter" has the name "plan" and the argument "add a filter".
func Read(message string) (call Call, slashed bool) {
	rest, slashed := strings.CutPrefix(strings.TrimSpace(message), "/")
	if !slashed {
		return Call{}, false
	}
	end := strings.IndexFunc(rest+" ", unicode.IsSpace)
	return Call{rest[:end], strings.TrimSpace(rest[end:])}, true
}

// Mistyped reports whether a call that names nothing was meant as a command, as "/udno" is.
// "/etc/hosts" and "/tmp is full" are words for the model.
func (c Call) Mistyped() bool { return c.Argument == "" && !strings.ContainsAny(c.Name, "/.") }

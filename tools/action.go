package tools

import (
	"context"
	"slices"
	"strings"

	"rein/internal/change"
	"rein/internal/llm"
	"rein/internal/rehearsal"
	"rein/internal/secret"
	"rein/internal/shell"
	"rein/internal/shell/seal"
	"rein/tools/patch"
)

// Kind is what an action does, as far as the gate cares.
type Kind string

// The kinds of action.
const (
	Read     Kind = "read"     // reads its one path, a file or a folder
	Write    Kind = "write"    // changes the files at Paths
	Run      Kind = "run"      // runs Command in a shell
	Fetch    Kind = "fetch"    // requests the URL in Title from Host
	MCP      Kind = "mcp"      // calls Title, "server/tool", with Arguments
	Proposal Kind = "proposal" // proposes Plan
	Internal Kind = "internal" // touches nothing outside rein, or only through further actions
)

// Changes reports whether an action of this kind can change files.
func (k Kind) Changes() bool { return k == Write || k == Run || k == MCP }

// Action says what a call would do. Preparing one reads no content and changes nothing.
type Action struct {
	Kind  Kind
	Title string // the target in a few words: a path, a command, a URL
	Subject
	// Understood is the call's arguments under their real names and types, which is how they are shown.
	Understood string

	Paths       []Path             // Read, Write
	Patch       []patch.Operation  // Write: set for a patch; Paths has each one's path, and then where it moves to
	Dir         string             // Run: the real, absolute folder in which it starts; empty for the workspace
	Background  bool               // Run: it goes on as a job
	Unsandboxed bool               // Run
	Changed     *rehearsal.Outcome // Run: what its rehearsal changed, which is then what the gate judges
	Host, Port  string             // Fetch: in lower case and plain digits
	Private     bool               // Fetch: Host is a loopback or private address

	Alters bool // Internal: it starts or stops work, or changes the plan

	// A Write has Edit, which is called only once its paths are judged. It reads the files, and changes them in the draft alone.
	Edit func(*Draft) error
	// Every other kind has Run.
	Run func(context.Context, Grant) (Result, error)
}

// Subject is what the user reviews and may edit. The action's kind says which field is set.
type Subject struct {
	Files     []change.File // Write, and Run once it is rehearsed
	Command   string        // Run
	Rehearsed *Rehearsed    // Run: set if it has already run in the seal, and then Command cannot be edited but for a Wall
	Folder    string        // Run: Dir as the user sees it, which no edit changes; empty for the workspace
	Plan      string        // Proposal: the design, if any, and then one step a line
	Arguments string        // MCP: a JSON object
}

// Rehearsed is what a command did in the seal, besides changing Files.
type Rehearsed struct {
	Output      string // its end, masked
	Status      int
	Git         string        // what it changed in git's own state, in words; then it lands whole or not at all
	GitFiles    []change.File // what goes into the index or into new commits
	BuildOutput []string      // folders that land with it, unless something is dropped
	Wall        string        // what stood in its way; then there are no Files, and the question is whether to run it for real
}

// AsksToKeep reports whether the question is to keep what a rehearsal made, and not to run a command.
func (s Subject) AsksToKeep() bool { return s.Rehearsed != nil && s.Rehearsed.Wall == "" }

// MetWall reports whether the question is to run for real a command whose rehearsal gave no answer.
func (s Subject) MetWall() bool { return s.Rehearsed != nil && s.Rehearsed.Wall != "" }

// GitInShort is Git without its indented lines, which hold the body of a commit's message and its files.
func (r *Rehearsed) GitInShort() string {
	lines := slices.DeleteFunc(strings.Split(r.Git, "\n"), func(line string) bool { return strings.HasPrefix(line, " ") })
	return strings.Join(lines, "\n")
}

// Grant is the permission to run an action.
type Grant struct {
	Subject  // exactly what was approved
	Confine  shell.Confinement
	Step     int
	Progress func(output string) // shows live output; it never blocks for long
	// Ask waits for the user's answer, or fails with [ErrNobodyThere].
	Ask func(context.Context, Question) (answer string, err error)
	// Secrets is for a tool that cuts a text itself, and so masks it first. Every result is masked anyway.
	Secrets *secret.Keeper
}

// Sealed is what a command left in the seal. Whoever ran it discards the copy.
type Sealed struct {
	Copy     *seal.Copy
	End      string // of its output
	Status   int
	Stopped  bool     // before it finished
	Withheld []string // the variables that it ran without
}

// Result is what the model observes. An error from Run becomes a failed Result.
type Result struct {
	Text    string
	Summary string // a few words for the step's line, such as "84 lines" or "exit 1"
	Failed  bool
	Images  []llm.Image
	Job     *shell.Job // a command that the action left running in the background
	Sealed  *Sealed    // how a command ended that ran in the seal
	// Next continues the work with an action that needs a verdict of its own, such as a redirect to another host.
	Next *Action
}

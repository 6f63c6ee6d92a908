package bash

import (
	"cmp"
	"context"
	"path/filepath"

	"mvdan.cc/sh/v3/syntax"

	"rein/approval/argv"
	"rein/tools"
)

// Past these limits a command is an Overrun.
const (
	maxNesting = 100     // commands within commands
	maxWork    = 100_000 // about one for each command, word and path

	tooDeep = "the command is nested too deeply to judge: simplify it, or write it to a script"
	tooLong = "the command has too many parts to judge: split it up, or write it to a script"
)

// Past these, what is left counts as unknown.
const (
	maxAlternatives = 256     // words of a brace expansion, or turns of a loop
	maxMatches      = 5000    // of a glob
	maxEntries      = 300_000 // of folders, over the whole command
)

// Protection says whether a file may be read unasked.
type Protection int

// The protections.
const (
	Open   Protection = iota
	Secret            // its content may not
	Ruled             // a deny or ask rule covers even its name
)

// Options are all that the reader knows beyond the command. It needs the protections so that a search
// through a large tree can stop at the first secret, and a listing needs no search at all.
type Options struct {
	Workspace  tools.Workspace
	Dir        string // where the command starts; empty for the workspace
	Protection func(path string) Protection
	AnyRuled   bool // some path is Ruled
}

// Read reports the facts of a command in the order in which bash would come to them.
// It returns the first reason why the command is not read-only, or "" if it is.
func Read(ctx context.Context, text string, options Options, report func(Fact)) (why string) {
	r := &reader{
		ctx: ctx, options: options, report: report, turns: 1,
		shell:       state{variables: map[string]*string{}, folders: []string{options.Workspace.Root}},
		functions:   map[string][]*syntax.Stmt{},
		resolved:    map[string]tools.Path{},
		gitPrograms: map[string]string{},
	}
	r.shell.set("HOME", filepath.ToSlash(options.Workspace.Home))
	r.shell.set("IFS", defaultIFS)
	r.shell.set("RANDOM", "0")
	if options.Dir != "" {
		r.enter(argv.Word{Text: filepath.ToSlash(options.Dir)}, true)
	}
	r.script(text)
	return r.why
}

type reader struct {
	ctx     context.Context
	options Options
	report  func(Fact)
	why     string // the first reason why the command is not read-only

	// What has been used of the limits.
	depth, work, entries int
	turns                int // how often the enclosing loops are followed

	// What the command has done so far. A subshell's end undoes only the first.
	shell     state
	functions map[string][]*syntax.Stmt
	removes   bool // something has been removed or moved
	wideGlobs bool // shell options may have changed what globs match

	// What lies around the current command.
	call    *Call
	wrapped bool           // a call that is a Change
	calling []*syntax.Stmt // the bodies of functions
	forking bool           // a pipe, or the background
	bounded bool           // a condition or a loop, which may end a recursion

	// What flows from one command to the next.
	input, printed string            // what the current command reads, and what has been printed for another to read
	found, piped   func() *argv.Word // the files that the last find prints, and those that it pipes to the current xargs

	// Answers that cost a system call or a process.
	resolved    map[string]tools.Path
	gitPrograms map[string]string // by folder
}

func (r *reader) refuse(reason string) {
	r.report(Overrun{reason})
	r.work = maxWork + 1
}

// spend counts work, and reports whether reading goes on.
func (r *reader) spend(work int) bool {
	r.work += work
	if r.work > maxWork || r.ctx.Err() != nil {
		r.refuse(tooLong)
	}
	return r.work <= maxWork
}

func (r *reader) nest(body func()) {
	r.depth++
	if r.depth > maxNesting {
		r.refuse(tooDeep)
	}
	if r.spend(1) {
		body()
	}
	r.depth--
}

func (r *reader) notReadOnly(reason string) { r.why = cmp.Or(r.why, reason) }

// uncertain reports a Change that cannot be spelt out.
func (r *reader) uncertain(reason string) {
	r.notReadOnly(reason)
	r.report(Change{Reason: reason})
}

// conceals reports something Unseen.
func (r *reader) conceals(reason string) {
	r.notReadOnly(reason)
	r.report(Unseen{reason})
}

func (r *reader) mention(w argv.Word) { r.report(Mention{w}) }

// Package bash follows a command as bash would, without running any of it, and tells a [Judge] the programs that
// it runs, the files that it touches, and what cannot be known. It gives no verdict. It has four parts:
//
//	interpreter  follows statements and calls: parse.go, statement.go, redirect.go, call.go, builtin.go, function.go
//	expander     turns syntax into words: expand.go, builder.go, document.go
//	inspector    reports what one call does to files: files.go, sweep.go, git.go, deletion.go
//	disk         finds what names lead to, from the shell's state: disk.go, glob.go, state.go
package bash

import (
	"cmp"
	"context"
	"path/filepath"

	"mvdan.cc/sh/v3/syntax"

	"rein/approval/argv"
	"rein/approval/program"
	"rein/internal/secret"
	"rein/tools"
)

// Protection says whether a file may be read unasked.
type Protection int

// The protections.
const (
	Open   Protection = iota
	Secret            // its content may not
	Ruled             // a deny or ask rule covers even its name
)

// Options are all that [Read] knows beyond the command.
type Options struct {
	Workspace  tools.Workspace
	Dir        string // where the command starts; empty for the workspace
	Protection func(path string) Protection
	AnyRuled   bool     // some path is Ruled
	Private    []string // rein's own folders, which are Secret
	Secrets    *secret.Keeper
	Tracked    *Tracked
}

// Read tells a judge the facts of a command, and returns the first concern.
func Read(ctx context.Context, text string, options Options, judge Judge) program.Concern {
	shell := &state{variables: map[string]*string{}, folders: []string{options.Workspace.Root}}
	shell.set("HOME", filepath.ToSlash(options.Workspace.Home))
	shell.set("IFS", defaultIFS)
	files := &disk{
		Options: options, shell: shell, found: &findings{Judge: judge}, limit: &budget{ctx: ctx, judge: judge},
		resolved: map[string]tools.Path{}, gitPrograms: map[string]string{},
	}
	r := &interpreter{disk: files, functions: map[string][]*syntax.Stmt{}, turns: 1}
	r.words = &expander{disk: files, run: r.substitution}
	if options.Dir != "" {
		r.inspector().enter(argv.Word{Text: filepath.ToSlash(options.Dir)}, true)
	}
	r.script(text)
	return r.found.concern
}

// findings passes facts on, and keeps the first concern.
type findings struct {
	Judge
	concern program.Concern
	// maskedReads counts the reads of what only a mask protects: what git stores, or a token in .git/config.
	// If it grows while some code is followed, the output of that code may hold such a secret.
	maskedReads int
}

func (f *findings) notReadOnly(concern program.Concern) { f.concern = cmp.Or(f.concern, concern) }

// uncertain reports a Change that no rule could spell out.
func (f *findings) uncertain(concern program.Concern) {
	f.notReadOnly(concern)
	f.Change(Change{Concern: concern})
}

func (f *findings) unseen(reason string) {
	f.notReadOnly(program.Concern(reason))
	f.Unseen(reason)
}

func (f *findings) destroys(what string) { f.Forbidden("built-in deny-list: " + what) }

// Past these limits a command is forbidden.
const (
	maxNesting = 100     // commands within commands
	maxWork    = 100_000 // about one for each command, word and path

	tooDeep = "the command is nested too deeply to judge: simplify it, or write it to a script"
	tooLong = "the command has too many parts to judge: split it up, or write it to a script"
)

// Past these, what is left counts as unknown.
const (
	maxAlternatives = 256      // words of a brace expansion, or turns of a loop
	maxMatches      = 5000     // of a glob
	maxOutput       = 64 << 10 // bytes that a command is known to print
	maxEntries      = 300_000  // of folders, over the whole command
)

// budget is what has been used of the limits.
type budget struct {
	ctx                  context.Context
	judge                Judge
	depth, work, entries int
}

func (b *budget) refuse(reason string) {
	b.judge.Forbidden(reason)
	b.work = maxWork + 1
}

// spend counts work, and reports whether reading goes on.
func (b *budget) spend(work int) bool {
	b.work += work
	if b.work > maxWork || b.ctx.Err() != nil {
		b.refuse(tooLong)
	}
	return b.work <= maxWork
}

func (b *budget) nest(body func()) {
	b.depth++
	if b.depth > maxNesting {
		b.refuse(tooDeep)
	}
	if b.spend(1) {
		body()
	}
	b.depth--
}

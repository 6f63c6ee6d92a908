package program

import (
	"slices"
	"strings"

	"rein/approval/argv"
)

// Target is an argument that a program writes.
type Target struct {
	Word     argv.Word
	Tree     bool     // and all that lies below it
	Moves    bool     // its content goes on under another name
	IfExists bool     // it is a target only if there is such a file
	Sources  []string // if it is a folder, these are put in it
}

// writer describes a program that writes files named in its arguments.
type writer struct {
	targets      func(args []argv.Word) []Target
	readsNothing bool
}

var writers = map[string]writer{
	"rm":       {targets: operandTrees, readsNothing: true},
	"rimraf":   {targets: operandTrees, readsNothing: true},
	"rmdir":    {targets: operands, readsNothing: true},
	"chmod":    {targets: operands, readsNothing: true},
	"chown":    {targets: operands, readsNothing: true},
	"chgrp":    {targets: operands, readsNothing: true},
	"unlink":   {targets: operands, readsNothing: true},
	"shred":    {targets: operands, readsNothing: true},
	"truncate": {targets: operands, readsNothing: true},
	"touch":    {targets: operands, readsNothing: true},
	"mkdir":    {targets: operands, readsNothing: true},
	"tee":      {targets: operands, readsNothing: true},
	"cp":       {targets: copies},
	"install":  {targets: copies},
	"rsync":    {targets: copies},
	"mv":       {targets: moves},
	"ln":       {targets: links},
	"sed":      {targets: editsInPlace},
	"perl":     {targets: editsInPlace},
	"dd":       {targets: ddOutput},
	"sort":     {targets: outputOption("o", "output")},
	"curl":     {targets: outputOption("o", "output")},
	"wget":     {targets: outputOption("O", "output-document")},
}

// ClosesFolders reports whether a program can leave a folder gone or closed, so that a later cd may fail.
func ClosesFolders(name string) bool { return argv.In(name, "rm rimraf rmdir chmod mv ln") }

// deleted returns the arguments whose content a call destroys.
func deleted(name string, args []argv.Word) (words []argv.Word) {
	switch name {
	case "rm", "rimraf", "unlink":
		return argv.Operands(args)
	case "shred", "truncate":
		parsed := argv.Parse(args, "n:s:r: iterations: size: reference:")
		if name == "shred" || argv.AnyIn(parsed.Values("s size"), "0") {
			return parsed.Operands
		}
	case "rsync":
		if all := argv.Operands(args); len(all) > 1 && argv.HasOption(args, "--delete-before", "--delete-during", "--delete-after", "--delete-excluded") {
			return all[len(all)-1:]
		}
	}
	return nil
}

// each makes a target like model of each word.
func each(words []argv.Word, model Target) (targets []Target) {
	for _, w := range words {
		model.Word = w
		targets = append(targets, model)
	}
	return targets
}

func operands(args []argv.Word) []Target     { return each(argv.Operands(args), Target{}) }
func operandTrees(args []argv.Word) []Target { return each(argv.Operands(args), Target{Tree: true}) }

func copies(args []argv.Word) []Target {
	_, destinations := transfer(args)
	return destinations
}

func moves(args []argv.Word) []Target {
	sources, destinations := transfer(args)
	return append(each(sources, Target{Tree: true, Moves: true}), destinations...)
}

// links counts the sources too, since a link is a way to write one later.
func links(args []argv.Word) []Target {
	sources, destinations := transfer(args)
	return append(each(sources, Target{}), destinations...)
}

// transfer sorts out the arguments of cp and its like.
func transfer(args []argv.Word) (sources []argv.Word, destinations []Target) {
	parsed := argv.Parse(args, "t: target-directory:")
	sources, to := parsed.Operands, parsed.Values("t target-directory")
	if last := len(sources) - 1; len(to) == 0 && last > 0 {
		sources, to = sources[:last], sources[last:]
	}
	return sources, each(to, Target{Sources: argv.Values(sources)})
}

func editsInPlace(args []argv.Word) []Target {
	if !argv.HasOption(args, "-i", "--in-place") && !argv.AnyIn(args, "-I") {
		return nil
	}
	return each(slices.DeleteFunc(slices.Clone(args), func(w argv.Word) bool { return w.Text == "" }), Target{IfExists: true})
}

// withoutBackupSuffix drops the suffix of sed's -i, which GNU joins to it and BSD takes from the next word:
// "-i.bak SCRIPT" and "-i .bak SCRIPT" both become "-i SCRIPT". No script is empty or starts with a dot.
func withoutBackupSuffix(args []argv.Word) []argv.Word {
	for i, arg := range args {
		flags := strings.TrimLeft(arg.Text, "-nErsuz")
		if !arg.IsOption() || arg.Text[1] == '-' || flags == "" || flags[0] != 'i' && flags[0] != 'I' {
			continue
		}
		rest := args[i+1:]
		if len(flags) == 1 && len(rest) > 1 && (rest[0].Text == "" || strings.ContainsAny(rest[0].Text[:1], ".~") && !strings.Contains(rest[0].Text, "/")) {
			rest = rest[1:]
		}
		return slices.Concat(args[:i], []argv.Word{{Text: "-i"}}, rest)
	}
	return args
}

func ddOutput(args []argv.Word) (targets []Target) {
	for _, arg := range args {
		if name, ok := strings.CutPrefix(arg.Text, "of="); ok {
			targets = append(targets, Target{Word: argv.Word{Text: name}})
		}
	}
	return targets
}

func outputOption(short, long string) func([]argv.Word) []Target {
	return func(args []argv.Word) []Target {
		return each(argv.Parse(args, argv.Spec(short+": "+long+":")).Values(short+" "+long), Target{})
	}
}

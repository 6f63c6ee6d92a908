package bash

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/program"
)

// maxGuesses is the most parts of one argument that are tried as paths.
const maxGuesses = 2000

func (r *reader) access(use Use, w argv.Word) Access {
	return Access{Use: use, Word: w, Paths: r.paths(w), Blind: r.blind(w), By: r.call}
}

// knownReads reports the files that a program is known to read. It returns why the call is not read-only, or "".
func (r *reader) knownReads(name string, args []argv.Word) string {
	reading := program.Reads(name, args, r.input != "")
	for _, text := range reading.Texts {
		r.mention(text)
	}
	for _, variable := range reading.Variables {
		r.evaluates(variable)
	}
	if sweep := reading.Sweep; sweep != nil && sweep.Content {
		for _, only := range sweep.Only {
			r.report(Access{Use: MayRead, Word: argv.Word{Text: only.Text, Pattern: only.Text}})
		}
	}
	use, why := Reads, reading.Why
	if reading.NamesOnly {
		use = Lists
	}
	for _, file := range reading.Files {
		r.reads(use, file)
		if reading.Sweep != nil {
			why = cmp.Or(why, r.descend(file, reading.Sweep))
		}
	}
	return why
}

// otherAccess reports what a call that is not read-only is known to write, and all that it may read.
func (r *reader) otherAccess(name string, args []argv.Word) {
	writing := program.Writes(name, args)
	r.removes = r.removes || writing.Removes
	for _, target := range writing.Targets {
		if target.IfExists && !r.namesFile(target.Word) {
			continue
		}
		r.writes(Writes, target.Word, target.Tree)
		if len(target.Sources) > 0 && r.namesFolder(target.Word) {
			for _, source := range target.Sources {
				r.writes(Writes, argv.Word{Text: target.Word.Text + "/" + path.Base(source)}, false)
			}
		}
	}
	if writing.ReadsNothing || program.OpensNoFile(name) {
		return
	}
	interprets := program.IsInterpreter(name)
	for _, arg := range args {
		r.mayRead(arg, interprets)
	}
	if interprets && r.input != argv.Unknown {
		r.mayRead(argv.Word{Text: r.input}, true)
	}
}

// reads reports a word that a program is known to read or list.
func (r *reader) reads(use Use, w argv.Word) {
	switch {
	case w.IsStream() || w.Text == "-":
		return
	case strings.HasPrefix(w.Text, "/dev/tcp/") || strings.HasPrefix(w.Text, "/dev/udp/"):
		r.uncertain("it opens a connection")
	case r.blind(w) || len(w.Text) > argv.MaxPath:
		r.uncertain(program.NotKnown)
	}
	r.report(r.access(use, w))
}

// writes reports a word that is known to be written; with tree, what lies below it too.
func (r *reader) writes(use Use, w argv.Word, tree bool) {
	if w.IsStream() {
		return
	}
	if r.blind(w) || len(w.Text) > argv.MaxPath {
		r.uncertain(program.NotKnown)
	}
	access := r.access(use, w)
	for _, path := range access.Paths {
		if isDisk(path) {
			r.report(Destruction{"writing to " + path.Given})
		}
		if tree && exists(path) {
			access.Trees = append(access.Trees, path)
		}
	}
	r.report(access)
}

// mayRead reports the paths in an argument of a program that may do anything with it. In code, any part may be one.
func (r *reader) mayRead(w argv.Word, code bool) {
	if w.Pattern != "" || w.HasUnknown() {
		r.report(r.access(MayRead, w))
		return
	}
	for _, name := range possiblePaths(w, code) {
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			name = r.shell.variable("HOME") + "/" + rest
		}
		// "process.env" and "user.key" look like secrets, so a bare name counts only if there is such a file.
		surelyPath := strings.Contains(name, "/") && !code || argv.In(path.Base(name), ".env id_rsa id_ed25519")
		if part := (argv.Word{Text: name}); name != "" && (surelyPath || r.namesFile(part)) {
			r.report(r.access(MayRead, part))
		}
	}
}

func possiblePaths(w argv.Word, code bool) []string {
	separators := "=:@,<"
	if code {
		separators += " \t\n\"'`()[]{};>|&"
	}
	names := strings.FieldsFunc(w.Text, func(c rune) bool { return strings.ContainsRune(separators, c) })
	names = append(names, w.Text)
	if w.IsOption() && len(w.Text) > 2 { // -f.env
		names = append(names, w.Text[2:])
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return names[:min(len(names), maxGuesses)]
}

package bash

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rein/approval/argv"
	"rein/approval/program"
	"rein/internal/secret"
	"rein/tools"
)

// maxGuesses is the most parts of one argument that are tried as paths.
const maxGuesses = 2000

// inspector reports what one call does to files.
type inspector struct {
	*disk
	call *Call // nil outside any
}

func (i inspector) access(use Use, w argv.Word) {
	i.found.Access(Access{Use: use, Word: w, Paths: i.paths(w), Vague: i.vague(w), By: i.call})
}

// files reports the files of a call, and returns its concern in the light of what is on disk.
func (i inspector) files(e program.Effects) program.Concern {
	mayRead := func() {
		for _, w := range e.Others {
			i.mayRead(w, program.IsInterpreter(i.call.Name))
		}
	}
	if e.Folders != nil && e.Concern != program.ReadOnly { // some are read before it goes there
		mayRead()
	}
	for _, folder := range e.Folders {
		i.enter(folder, true)
	}
	concern := cmp.Or(e.Concern, i.shows(e))
	if e.Git != nil && e.Git.Discards != nil {
		i.gitDiscards(e.Git)
	} else if e.Git != nil && (concern == program.ReadOnly || e.Git.Prints) {
		concern = cmp.Or(concern, i.gitReads(e.Git))
	}
	i.changes(e)
	if concern != program.ReadOnly {
		mayRead()
	}
	return concern
}

// shows reports the files whose content or names a call prints.
func (i inspector) shows(e program.Effects) (concern program.Concern) {
	for _, text := range e.Texts {
		i.found.Mention(text)
	}
	for _, file := range e.Reads {
		i.reads(Reads, file)
	}
	for _, file := range e.Lists {
		i.reads(Lists, file)
	}
	if e.Sweep == nil {
		return program.ReadOnly
	}
	for _, pattern := range e.Sweep.Only {
		if e.Sweep.Content { // grep -r --include=.env names a secret
			i.found.Access(Access{Use: MayRead, Word: argv.Word{Text: pattern, Pattern: pattern}})
		}
	}
	for _, root := range slices.Concat(e.Reads, e.Lists) {
		concern = cmp.Or(concern, i.sweep(root, e.Sweep))
	}
	return concern
}

// changes reports the files that a call writes and deletes.
func (i inspector) changes(e program.Effects) {
	i.foldersMayBeGone = i.foldersMayBeGone || e.Removes != nil || argv.In(i.call.Name, "rmdir chmod ln")
	for _, w := range e.Wipes {
		i.wipes(w, true)
	}
	for _, w := range e.MayWipe {
		i.wipes(w, false)
	}
	for _, w := range e.Deletes {
		i.deletes(w)
	}
	for _, w := range e.Writes {
		i.writes(Writes, w)
	}
	for _, w := range e.Removes {
		i.writes(Removes, w)
		if i.call.Name == "mv" {
			for _, from := range i.paths(w) {
				i.moved = append(i.moved, from.Real)
			}
		}
	}
	for _, w := range e.MayWrite { // s/a/b/ is no path, since there is no folder s/a
		if dir, _ := path.Split(w.Text); i.namesFile(w) || i.namesFolder(argv.Word{Text: dir}) {
			i.writes(Writes, w)
		}
	}
}

// enter follows a change of folder. Unless that is physical, link/.. is where the link lies, and not above its target.
func (i inspector) enter(target argv.Word, physical bool) {
	var folders []string
	entered := Access{Use: Lists, By: i.call}
	for _, path := range i.paths(target) {
		logical := i.Workspace.Resolve(path.Given)
		if !physical {
			folders, entered.Paths = append(folders, path.Given), append(entered.Paths, logical)
		}
		if physical || logical.Real != path.Real {
			folders, entered.Paths = append(folders, path.Real), append(entered.Paths, path)
		}
	}
	i.found.Access(entered)
	if i.vague(target) || len(folders) == 0 {
		folders = append(folders, argv.Unknown)
	}
	i.shell.moveTo(folders, !i.foldersMayBeGone)
}

// reads reports a word that a program is known to read or list.
func (i inspector) reads(use Use, w argv.Word) {
	switch {
	case w.IsStream() || w.Text == "-":
		return
	case strings.HasPrefix(w.Text, "/dev/tcp/") || strings.HasPrefix(w.Text, "/dev/udp/"):
		i.found.uncertain("it opens a connection")
	case i.vague(w) || len(w.Text) > argv.MaxPath:
		i.found.uncertain(program.NotKnown)
	}
	if use == Reads && slices.ContainsFunc(i.paths(w), func(p tools.Path) bool { return secret.IsMaskedFile(p.Real) }) {
		i.found.maskedReads++
	}
	i.access(use, w)
}

// writes reports a word that is known to be written.
func (i inspector) writes(use Use, w argv.Word) {
	if w.IsStream() {
		return
	}
	if i.vague(w) || len(w.Text) > argv.MaxPath {
		i.found.uncertain(program.NotKnown)
	}
	if slices.ContainsFunc(i.paths(w), isDisk) {
		i.found.destroys("writing to " + argv.Brief(w.Text))
	}
	i.access(use, w)
}

// mayRead reports the paths in an argument of a program that may do anything with it. In code, any part may be one.
func (i inspector) mayRead(w argv.Word, code bool) {
	if w.Pattern != "" || w.HasUnknown() {
		i.access(MayRead, w)
		return
	}
	for _, name := range possiblePaths(w, code) {
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			name = i.shell.variable("HOME") + "/" + rest
		}
		// "process.env" and "user.key" look like secrets, so a bare name counts only if there is such a file.
		inRealFolder := func() bool { return path.IsAbs(name) && path.Dir(name) != "/" && isFolder(path.Dir(name)) }
		surelyPath := strings.Contains(name, "/") && (!code || inRealFolder()) || argv.In(path.Base(name), ".env id_rsa id_ed25519")
		if part := (argv.Word{Text: name}); name != "" && (surelyPath || i.namesFile(part)) {
			i.access(MayRead, part)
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

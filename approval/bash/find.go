package bash

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"rein/approval/argv"
	"rein/approval/program"
)

// find is as [reader.unwrap]: find lists, and it may delete or run commands.
func (r *reader) find(args []argv.Word) (inner func(), why string) {
	r.couldHoldCommand(args)
	f := program.ParseFind(args)
	for _, sought := range f.Sought {
		r.mention(sought)
	}
	for _, output := range f.Outputs {
		r.writes(Writes, output, false)
	}
	files := sync.OnceValue(func() *argv.Word { return r.filesNamed(f.Roots, f.Name) })
	r.found = nil
	if !f.Formats {
		r.found = files
	}
	why = f.Why
	if len(f.Commands) > 0 && files() == nil {
		why = cmp.Or(why, program.ThroughFind)
	}
	return func() {
		for _, root := range f.Roots {
			r.findBelow(root, f, files)
		}
	}, why
}

func (r *reader) findBelow(root argv.Word, f program.Find, files func() *argv.Word) {
	r.reads(Lists, root)
	if r.options.AnyRuled && files() == nil {
		r.descend(root, &program.Sweep{})
	}
	anyFile := strings.TrimSuffix(root.Text, "/") + "/" + argv.Unknown
	r.print(anyFile + "\n")
	if f.Deletes {
		r.writes(Writes, root, false)
	}
	for _, command := range f.Commands {
		filled := fillIn(command, "{}", anyFile)
		for i, w := range command {
			if w.Text == "{}" && files() != nil {
				filled[i] = *files()
			}
		}
		r.shell.subshell(func() { r.command(nil, filled) })
	}
}

// filesNamed returns, as if a glob had found them, the files below roots that have a name: find's other tests only
// narrow them. It returns nil if they cannot be known, if one is protected, or if xargs would split one.
func (r *reader) filesNamed(roots []argv.Word, name string) *argv.Word {
	if name == "" || strings.ContainsAny(name, `?[\`) || r.why != "" || len(r.shell.folders) != 1 {
		return nil
	}
	found, usable := &argv.Word{Text: "./" + name, Pattern: name}, true
	var visit func(given, onDisk string, isDir bool)
	visit = func(given, onDisk string, isDir bool) {
		if argv.Wildcard(name, path.Base(given)) {
			found.Matches = append(found.Matches, given)
			plainName := !strings.ContainsAny(given, " \t\n\r\v\f\"'\\") && given[0] != '-'
			usable = usable && plainName && len(found.Matches) <= maxMatches && r.options.Protection(onDisk) == Open
		}
		if isDir && usable {
			for _, entry := range r.readFolder(onDisk) {
				visit(strings.TrimSuffix(given, "/")+"/"+entry.Name(), filepath.Join(onDisk, entry.Name()), entry.IsDir())
			}
		}
	}
	for _, root := range roots {
		for _, given := range root.Values() {
			at := r.resolve(given)
			if len(at) != 1 || given == "" {
				return nil
			}
			visit(given, at[0].Real, true)
		}
	}
	if !usable || r.entries > maxEntries {
		return nil
	}
	return found
}

// calls reports whether a statement is just a call of a program, with its input and output left alone.
func calls(stmt *syntax.Stmt, name string) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	diverts := func(rd *syntax.Redirect) bool { return rd.N == nil || rd.N.Value != "2" }
	return ok && len(call.Args) > 0 && call.Args[0].Lit() == name && !slices.ContainsFunc(stmt.Redirs, diverts)
}

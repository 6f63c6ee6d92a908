package approval

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"rein/tools"
)

const throughFind = "it runs a command through find"

// findRoots splits find's arguments into where it looks and its expression.
func findRoots(args []word) (roots, expression []word) {
	for len(args) > 0 && listed(args[0].text, "-H -L -P -E -x --") {
		expression, args = append(expression, args[0]), args[1:]
	}
	for len(args) > 0 && !args[0].isOption() && !listed(args[0].text, "( !") {
		roots, args = append(roots, args[0]), args[1:]
	}
	if len(roots) == 0 {
		roots = []word{{text: "."}}
	}
	return roots, append(expression, args...)
}

// findCommand judges all of find: it lists, and it may delete or run commands.
func (j *judge) findCommand(args []word) (inner func(), why string) {
	const (
		bare   = "( ) ! , -P -E -x -a -o -and -or -not -print -print0 -ls -prune -quit -empty -readable -writable -executable -true -false -depth -xdev -mount -daystart -nouser -nogroup"
		valued = "-name -iname -path -ipath -wholename -regex -iregex -regextype -lname -type -xtype -maxdepth -mindepth -size -perm -user -group -links -inum -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -printf"
	)
	j.couldRun(args)
	roots, rest := findRoots(args)
	var commands [][]word
	deletes := false
	name, acted, formats, branches := "", false, false, false // the name that all it finds must have, and what could undo that
	for i := 0; i < len(rest); i++ {
		arg := rest[i]
		formats = formats || listed(arg.text, "-ls -printf -exec")
		acted = acted || formats || listed(arg.text, "-print -print0")
		branches = branches || listed(arg.text, "( , -o -or")
		switch {
		case listed(arg.text, valued) && i+1 < len(rest) && len(rest[i+1].matches) < 2:
			i++
			if i < 2 || !listed(rest[i-2].text, "! -not") {
				j.mention(word{text: rest[i].text, pattern: rest[i].text})
				if arg.text == "-name" && !acted {
					name = rest[i].text
				}
			}
		case listed(arg.text, "-exec -execdir -ok -okdir"):
			start := i + 1
			for i < len(rest) && rest[i].text != ";" && (rest[i].text != "+" || rest[i-1].text != "{}") {
				i++
			}
			if commands = append(commands, rest[start:i]); arg.text != "-exec" || !isReader(rest[start:i]) {
				why = throughFind
			}
		case !listed(arg.text, bare):
			why, deletes = cmp.Or(why, strayOption("find", arg.text)), deletes || arg.text == "-delete"
			if strings.HasPrefix(arg.text, "-f") && i+1 < len(rest) && arg.text != "-follow" {
				j.writes(rest[i+1], false)
			}
		}
	}
	if slices.ContainsFunc(args, word.isUnsure) {
		why = cmp.Or(why, notKnown)
	}
	if branches || why != "" {
		name = ""
	}
	files := sync.OnceValue(func() *word { return j.filesNamed(roots, name) })
	if j.found = nil; !formats {
		j.found = files
	}
	known := len(commands) > 0 && files() != nil
	if len(commands) > 0 && !known {
		why = cmp.Or(why, throughFind)
	}
	return func() {
		for _, root := range roots {
			if j.reads(root, listing); j.anyRule(tools.Read) != nil && files() == nil {
				j.descends(root, sweep{})
			}
			found := strings.TrimSuffix(root.text, "/") + "/" + unknown
			if j.print(found + "\n"); deletes {
				j.writes(root, false)
			}
			for _, words := range commands {
				filled := fillIn(words, "{}", found)
				for i, w := range words {
					if known && w.text == "{}" {
						filled[i] = *files()
					}
				}
				j.subshell(func() { j.command(nil, filled) })
			}
		}
	}, why
}

// isReader reports whether a command starts a program that may be read-only once its files are known.
func isReader(words []word) bool {
	if len(words) == 0 {
		return false
	}
	_, known := readers[words[0].text]
	return known
}

// filesNamed returns, as if a glob had found them, the files below roots that have a name: find's other tests only narrow them.
// It returns nil if they cannot be known, if one is hidden, or if xargs would split one.
func (j *judge) filesNamed(roots []word, name string) *word {
	if name == "" || strings.ContainsAny(name, `?[\`) || j.change != "" || len(j.folders) != 1 {
		return nil
	}
	found, plain := &word{text: "./" + name, pattern: name}, true
	var visit func(given, onDisk string, isDir bool)
	visit = func(given, onDisk string, isDir bool) {
		if wildcard(name, path.Base(given)) {
			found.matches = append(found.matches, given)
			plain = plain && len(found.matches) <= maxMatches && !j.hidden(onDisk) && !strings.ContainsAny(given, " \t\n\r\v\f\"'\\") && given[0] != '-'
		}
		if isDir && plain {
			for _, entry := range j.readFolder(onDisk) {
				visit(strings.TrimSuffix(given, "/")+"/"+entry.Name(), filepath.Join(onDisk, entry.Name()), entry.IsDir())
			}
		}
	}
	for _, root := range roots {
		for _, given := range root.values() {
			at := j.resolve(given)
			if len(at) != 1 || given == "" {
				return nil
			}
			visit(given, at[0].Real, true)
		}
	}
	if !plain || j.entries > maxEntries {
		return nil
	}
	return found
}

// calls reports whether a statement is just a call of a program, with its input and output left alone.
func calls(stmt *syntax.Stmt, program string) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && call.Args[0].Lit() == program && !slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool {
		return r.N == nil || r.N.Value != "2"
	})
}

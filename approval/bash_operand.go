package approval

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"rein/tools"
)

// maxPath is the longest word that can be a path.
const maxPath = 4096

// use is how much of a file a program shows.
type use bool

const (
	listing use = false
	content use = true
)

func isStream(text string) bool {
	return listed(text, "/dev/null /dev/stdin /dev/stdout /dev/stderr /dev/fd/0 /dev/fd/1 /dev/fd/2 /dev/fd/63")
}

// resolve returns where a name leads from each folder that the shell is known to be in.
func (j *judge) resolve(name string) (paths []tools.Path) {
	if len(name) > maxPath || strings.Contains(name, unknown) {
		return nil
	}
	if rest, ok := strings.CutPrefix(path.Clean(name), "/proc/self/cwd"); ok { // rein's own is another
		name = "." + rest
	}
	if runtime.GOOS == "windows" {
		name = fromGitBash(name)
	}
	folders := j.folders
	if filepath.IsAbs(name) {
		folders = []string{""}
	}
	for _, dir := range folders {
		full := name
		if dir != "" {
			full = dir + "/" + name
		}
		path, known := j.resolved[full]
		if !known && dir != unknown && j.spend(1+strings.Count(name, "/")/4) {
			path, known = j.workspace.Resolve(full), true
			j.resolved[full] = path
		}
		if known {
			paths = append(paths, path)
		}
	}
	return paths
}

// fromGitBash turns /c/Users into C:/Users. Its other absolute paths get a drive that stands for bash's own root.
func fromGitBash(name string) string {
	switch {
	case !strings.HasPrefix(name, "/") || strings.HasPrefix(name, "//"):
		return name
	case len(name) == 2 || len(name) > 2 && name[2] == '/':
		return strings.ToUpper(name[1:2]) + ":/" + strings.TrimPrefix(name[2:], "/")
	}
	return "A:" + name
}

// paths returns all that a word is known to name.
func (j *judge) paths(w word) (paths []tools.Path) {
	for _, name := range w.values() {
		paths = append(paths, j.resolve(name)...)
	}
	return paths
}

// blind reports whether a word may name a path that is not known.
func (j *judge) blind(w word) bool {
	return w.hasUnknown() || slices.Contains(j.folders, unknown) && !filepath.IsAbs(w.text)
}

func (j *judge) anyRule(kind tools.Kind) *Rule {
	return first(j.strict, kind, func(*Rule) bool { return true })
}

// namesSecret reports whether a word spells out a secret, or enough of one to be meant for it, existing or not.
func namesSecret(w word) bool {
	if len(w.text) > maxPath {
		return false
	}
	name := foldCase(strings.ReplaceAll(w.text, unknown, "*"))
	if secretName("/" + name) {
		return true
	}
	base := path.Base(name)
	prefix := base[:max(0, strings.IndexAny(base, "*?["))]
	return (w.pattern != "" || w.hasUnknown()) && (len(prefix) >= 3 || strings.HasPrefix(prefix, ".")) &&
		slices.ContainsFunc([]string{".env", ".env.local", "id_rsa", "id_ed25519"}, func(sample string) bool { return wildcard(base, sample) })
}

// mention notes a secret's name where it does no harm, unless it then flows to a program that reads it.
func (j *judge) mention(w word) {
	for _, name := range w.values() {
		if j.mentioned == "" && namesSecret(word{text: name, pattern: w.pattern}) {
			j.mentioned = name
		}
	}
}

// namedByRule reports whether the allow rule that matched the command names this word itself.
func (j *judge) namedByRule(w word) bool {
	spells := func(own word) bool { return own.pattern == "" && own.fits(w.text, j.workspace.Home) }
	return j.coveringRule != nil && w.pattern == "" && slices.ContainsFunc(j.coveringRule.words, spells)
}

// guardWord applies the rules for paths to a word that is, or may be, one. It returns those that it is known to name.
func (j *judge) guardWord(kind tools.Kind, w word) []tools.Path {
	if j.blind(w) {
		j.readsBlind = j.readsBlind || kind == tools.Read
		j.couldMatch(j.anyRule(kind))
	}
	if (j.blind(w) || w.pattern != "") && (namesSecret(w) || kind == tools.Write && j.control("/"+foldCase(w.text))) {
		j.ask(sensitive, brief(w.text)+" could name a sensitive file", "", "")
	}
	paths := j.paths(w)
	for _, path := range paths {
		if j.guardRules(kind, path); !j.namedByRule(w) {
			j.guardSensitive(kind, path)
		}
	}
	return paths
}

// reads judges a word that a program is known to read.
func (j *judge) reads(w word, use use) {
	switch {
	case isStream(w.text) || w.text == "-":
		return
	case strings.HasPrefix(w.text, "/dev/tcp/") || strings.HasPrefix(w.text, "/dev/udp/"):
		j.uncertain("it opens a connection")
	case j.blind(w) || len(w.text) > maxPath:
		j.uncertain(notKnown)
	}
	if use == content {
		j.guardWord(tools.Read, w)
	} else {
		j.mention(w)
	}
	for _, path := range j.paths(w) {
		j.readsPath(path)
	}
}

func (j *judge) readsPath(path tools.Path) {
	j.guardRules(tools.Read, path)
	if !j.open(path.Real) && !j.allowRule(j.coveringRule) {
		j.permitRead(path)
	}
}

// guess judges an argument of a program that may do anything with it. With code, any part of it may be a path.
func (j *judge) guess(w word, code bool) {
	if w.pattern != "" || w.hasUnknown() {
		j.guardWord(tools.Read, w)
		return
	}
	separators := "=:@,<"
	if code {
		separators += " \t\n\"'`()[]{};>|&"
	}
	names := strings.FieldsFunc(w.text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	if names = append(names, w.text); w.isOption() && len(w.text) > 2 { // -f.env
		names = append(names, w.text[2:])
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, name := range names[:min(len(names), 2000)] {
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			name = j.variable("HOME") + "/" + rest
		}
		w := word{text: name}
		// "process.env" and "user.key" look like secrets, so a bare name counts only if there is such a file.
		surelyPath := strings.Contains(name, "/") && !code || listed(path.Base(name), ".env id_rsa id_ed25519")
		if name != "" && (surelyPath || slices.ContainsFunc(j.resolve(name), exists)) {
			j.guardWord(tools.Read, w)
		}
	}
}

// writes judges a word that a program is known to write; with all, what lies below it too.
func (j *judge) writes(w word, all bool) []tools.Path {
	if isStream(w.text) {
		return nil
	}
	if j.blind(w) || len(w.text) > maxPath {
		j.uncertain(notKnown)
	}
	paths := j.guardWord(tools.Write, w)
	for _, path := range paths {
		if isDisk(path) {
			j.note(forbidden, builtIn+"writing to "+path.Given)
		}
		if all && exists(path) {
			j.strictRule(first(j.strict, tools.Write, func(rule *Rule) bool {
				_, inside := under(fold(path.Given), rule.places[0].base)
				return inside
			}))
		}
	}
	return paths
}

// changesFiles judges the operands of the common programs that write them, and reports whether that is all they do with them.
func (j *judge) changesFiles(name string, args []word) bool {
	switch {
	case listed(name, "rm rmdir unlink shred truncate touch mkdir tee chmod chown chgrp"):
		j.removes = j.removes || listed(name, "rm rmdir chmod")
		for _, operand := range parseOptions(args, "", false).operands {
			j.writes(operand, name == "rm")
		}
		return true
	case listed(name, "cp mv ln install rsync"):
		c := parseOptions(args, "t: target-directory:", false)
		sources, targets := c.operands, c.values("t target-directory")
		if len(targets) == 0 && len(sources) > 1 {
			sources, targets = sources[:len(sources)-1], sources[len(sources)-1:]
		}
		for _, source := range sources {
			if name == "mv" || name == "ln" { // a link is a way to write it later
				j.removes = true
				j.writes(source, name == "mv")
			}
			for _, target := range targets {
				j.writes(target, false)
				if slices.ContainsFunc(j.paths(target), func(p tools.Path) bool { return isFolder(p.Real) }) {
					for _, each := range source.values() {
						j.writes(word{text: target.text + "/" + path.Base(each)}, false)
					}
				}
			}
		}
	case listed(name, "sed perl") && hasAnyOption(args, "-i", "--in-place"):
		for _, arg := range args {
			if slices.ContainsFunc(j.paths(arg), exists) {
				j.writes(arg, false)
			}
		}
	case listed(name, "dd sort curl wget"):
		for _, arg := range args {
			if target, ok := strings.CutPrefix(arg.text, "of="); ok {
				j.writes(word{text: target}, false)
			}
		}
		outputs := map[string]string{"sort": "o output", "curl": "o output", "wget": "O output-document"}[name]
		for _, target := range parseOptions(args, strings.ReplaceAll(outputs, " ", ": ")+":", false).values(outputs) {
			j.writes(target, false)
		}
	}
	return false
}

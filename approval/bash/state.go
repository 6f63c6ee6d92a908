package bash

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"rein/approval/argv"
)

const (
	defaultIFS   = " \t\n"
	maxVariables = 64 // that are followed; further ones are unknown
	maxFolders   = 16 // that the shell may be in, before it counts as being anywhere
)

// state is what is known of the shell at one point of a command.
type state struct {
	variables map[string]*string // each assignment makes a new pointer; one that is missing is unknown
	arguments []argv.Word        // $0, $1 and so on; empty if unknown
	folders   []string           // it is in one of these
	stranded  []string           // or in one of these, if the last cd failed
	untracked bool               // an assignment may no longer mean what it says
	visited   []string           // where each cd so far has led
}

func (s *state) variable(name string) string {
	if value := s.variables[name]; value != nil {
		return *value
	}
	if name == "PWD" && len(s.folders) == 1 {
		return filepath.ToSlash(s.folders[0])
	}
	return argv.Unknown
}

// argument returns $n. Its place is not known after a word that may split.
func (s *state) argument(n int) string {
	if n < 0 || n >= len(s.arguments) || s.arguments[n].Pattern != "" || slices.ContainsFunc(s.arguments[:n+1], splits) {
		return argv.Unknown
	}
	return s.arguments[n].Text
}

func splits(w argv.Word) bool { return w.Split }

func (s *state) set(name, value string) {
	delete(s.variables, name)
	if len(s.variables) < maxVariables && !s.untracked {
		s.variables[name] = &value
	}
}

// save returns the function that gives a variable its present value back.
func (s *state) save(name string) (restore func()) {
	before := s.variables[name]
	return func() {
		delete(s.variables, name)
		if before != nil {
			s.variables[name] = before
		}
	}
}

func (s *state) clone() state {
	saved := *s
	saved.variables, saved.visited = maps.Clone(s.variables), slices.Clip(s.visited)
	return saved
}

// forget keeps only what a new shell would know too.
func (s *state) forget() {
	maps.DeleteFunc(s.variables, func(name string, _ *string) bool { return name != "HOME" && name != "IFS" })
	s.arguments = nil
}

// subshell follows body, whose effect on the shell does not last.
func (s *state) subshell(body func()) {
	saved := s.clone()
	body()
	*s = saved
}

// maybe follows body, which may run in part or not at all.
func (s *state) maybe(body func()) {
	before := s.clone()
	body()
	maps.DeleteFunc(s.variables, func(name string, value *string) bool { return before.variables[name] != value })
	if len(s.arguments) != len(before.arguments) {
		s.arguments = nil
	}
	s.folders = union(before.folders, s.visited[len(before.visited):])
}

// loop follows body, and once more if a second turn would start from something else.
func (s *state) loop(body func()) {
	for {
		variables, arguments, folders := len(s.variables), len(s.arguments), len(s.folders)
		anywhere := slices.Contains(s.folders, argv.Unknown)
		s.maybe(body)
		if len(s.folders) != folders && !anywhere {
			s.folders = union(s.folders, []string{argv.Unknown})
		} else if len(s.variables) == variables && len(s.arguments) == arguments {
			return
		}
	}
}

// settle goes on to a command that runs whether or not the last one failed.
func (s *state) settle() { s.folders, s.stranded = union(s.folders, s.stranded), nil }

// moveTo follows a cd. It counts as sure to succeed only if the folders exist and are trusted to stay.
func (s *state) moveTo(folders []string, trusted bool) {
	if !trusted || slices.ContainsFunc(folders, func(dir string) bool { return !isFolder(dir) }) {
		s.stranded = union(s.stranded, s.folders)
	}
	s.folders = union(nil, folders)
	s.visited = append(s.visited, s.folders...)
	delete(s.variables, "PWD")
}

// union joins two sets of folders.
func union(a, b []string) []string {
	all := slices.Clip(a)
	for _, dir := range b {
		if len(all) >= maxFolders || strings.Contains(dir, argv.Unknown) {
			dir = argv.Unknown
		}
		if !slices.Contains(all, dir) {
			all = append(all, dir)
		}
	}
	return all
}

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
	variables  map[string]*string // each assignment makes a new pointer; one that is missing is unknown
	arguments  []argv.Word        // $0, $1 and so on; empty if unknown
	folders    []string           // it is in one of these
	ifCdFailed []string           // or in one of these, if the last cd failed
	untracked  bool               // after declare -n or the like, an assignment may not mean what it says
	visited    []string           // where each cd so far has led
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
	if n < 0 || n >= len(s.arguments) || s.arguments[n].Pattern != "" || argv.AnySplit(s.arguments[:n+1]) {
		return argv.Unknown
	}
	return s.arguments[n].Text
}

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

// maybe follows body, which may run in part or not at all. So a variable that it sets is unknown afterwards,
// and the shell may be where it was or wherever a cd in body led.
func (s *state) maybe(body func()) {
	before := s.clone()
	body()
	maps.DeleteFunc(s.variables, func(name string, value *string) bool { return before.variables[name] != value })
	if len(s.arguments) != len(before.arguments) {
		s.arguments = nil
	}
	s.folders = union(before.folders, s.visited[len(before.visited):])
}

// loop follows body until a turn teaches nothing new. In x=a; while …; do cat $x; x=b; done, the second turn has x unknown.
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

// afterFailure goes on to a command that runs even if the last one failed: after "cd missing;" the shell may not have moved.
func (s *state) afterFailure() { s.folders, s.ifCdFailed = union(s.folders, s.ifCdFailed), nil }

// moveTo follows a cd. It counts as sure to succeed only if the folders exist and are trusted to stay.
func (s *state) moveTo(folders []string, trusted bool) {
	if !trusted || slices.ContainsFunc(folders, func(dir string) bool { return !isFolder(dir) }) {
		s.ifCdFailed = union(s.ifCdFailed, s.folders)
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

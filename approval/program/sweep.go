package program

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"rein/approval/argv"
)

// Sweep says which files a recursive program comes upon.
type Sweep struct {
	Content      bool     // it prints what they hold, not just their names
	FollowsLinks bool     // to files and to folders
	OpensLinks   bool     // to files only
	SkipsIgnored bool     // it leaves out hidden and ignored files
	Only         []string // patterns for the names of the files that it opens; none means all

	skipFiles, skipFolders []string
}

// Opens reports whether the sweep takes in a file of this name.
func (s *Sweep) Opens(name string) bool {
	inAnyCase := func(pattern string) bool { // as for find -iname
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(strings.ToLower(pattern), strings.ToLower(name))
	}
	return !matchesAny(s.skipFiles, name) && (len(s.Only) == 0 || slices.ContainsFunc(s.Only, inAnyCase))
}

// Enters reports whether the sweep goes into a folder of this name.
func (s *Sweep) Enters(name string) bool { return !matchesAny(s.skipFolders, name) }

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

func nameSweep(argv.Parsed) *Sweep { return &Sweep{} }

func diffSweep(argv.Parsed) *Sweep { return &Sweep{Content: true, FollowsLinks: true} }

func gofmtSweep(argv.Parsed) *Sweep {
	return &Sweep{Content: true, OpensLinks: true, Only: []string{"*.go"}}
}

func lsSweep(parsed argv.Parsed) *Sweep {
	if !parsed.Has("R recursive") {
		return nil
	}
	return &Sweep{}
}

func grepSweep(parsed argv.Parsed) *Sweep {
	if !parsed.Has("r R recursive d directories dereference-recursive") {
		return nil
	}
	s := &Sweep{Content: true, FollowsLinks: parsed.Has("R"), skipFolders: argv.Values(parsed.Values("exclude-dir"))}
	if !parsed.Has("include") || !parsed.Has("exclude") { // together, their order decides
		s.Only, s.skipFiles = argv.Values(parsed.Values("include")), argv.Values(parsed.Values("exclude"))
	}
	return s
}

func rgSweep(parsed argv.Parsed) *Sweep {
	s := &Sweep{Content: !parsed.Has("files")}
	for _, glob := range parsed.Values("g glob") {
		if !strings.HasPrefix(glob.Text, "!") {
			s.Only = append(s.Only, filepath.Base(glob.Text))
		}
	}
	// A glob or a type picks hidden and ignored files too.
	picks := len(s.Only) > 0 || argv.AnyIn(parsed.Values("t type"), "sh all")
	s.SkipsIgnored = !picks && !parsed.Has("u . hidden no-ignore iglob") && parsed.Unlisted == ""

	// The last name of {src/*.go,.env} is no pattern.
	cutInBraces := func(name string) bool { return strings.Contains(name, "}") && !strings.Contains(name, "{") }
	if parsed.Has("iglob") || slices.ContainsFunc(s.Only, cutInBraces) {
		s.Only = nil
	}
	return s
}

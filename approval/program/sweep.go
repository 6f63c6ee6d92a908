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
	Content      bool        // it prints what they hold, not just their names
	FollowsLinks bool        // to files and to folders
	OpensLinks   bool        // to files only
	SkipsIgnored bool        // it leaves out hidden and ignored files
	Only         []argv.Word // patterns for the names of the files that it opens; none means all

	skipFiles, skipFolders []argv.Word
}

// Opens reports whether the sweep takes in a file of this name.
func (s *Sweep) Opens(name string) bool {
	return !matchesAny(s.skipFiles, name) && (len(s.Only) == 0 || matchesAny(s.Only, name))
}

// Enters reports whether the sweep goes into a folder of this name.
func (s *Sweep) Enters(name string) bool { return !matchesAny(s.skipFolders, name) }

func matchesAny(patterns []argv.Word, name string) bool {
	return slices.ContainsFunc(patterns, func(w argv.Word) bool { return doublestar.MatchUnvalidated(w.Text, name) })
}

func nameSweep(argv.Parsed) *Sweep { return &Sweep{} }

func diffSweep(argv.Parsed) *Sweep { return &Sweep{Content: true, FollowsLinks: true} }

func gofmtSweep(argv.Parsed) *Sweep {
	return &Sweep{Content: true, OpensLinks: true, Only: []argv.Word{{Text: "*.go"}}}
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
	s := &Sweep{Content: true, FollowsLinks: parsed.Has("R"), skipFolders: parsed.Values("exclude-dir")}
	if !parsed.Has("include") || !parsed.Has("exclude") { // together, their order decides
		s.Only, s.skipFiles = parsed.Values("include"), parsed.Values("exclude")
	}
	return s
}

func rgSweep(parsed argv.Parsed) *Sweep {
	s := &Sweep{Content: !parsed.Has("files")}
	for _, glob := range parsed.Values("g glob") {
		if !strings.HasPrefix(glob.Text, "!") {
			s.Only = append(s.Only, argv.Word{Text: filepath.Base(glob.Text)})
		}
	}
	// A glob or a type picks hidden and ignored files too.
	picks := len(s.Only) > 0 || argv.AnyIn(parsed.Values("t type"), "sh all")
	s.SkipsIgnored = !picks && !parsed.Has("u . hidden no-ignore iglob") && parsed.Stray == ""

	cutInBraces := func(w argv.Word) bool { return strings.Contains(w.Text, "}") && !strings.Contains(w.Text, "{") }
	if parsed.Has("iglob") || slices.ContainsFunc(s.Only, cutInBraces) {
		s.Only = nil
	}
	return s
}

package checkpoint

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
)

// limits bound what is covered and what is kept.
type limits struct {
	file           int64 // bytes of one file
	entries, bytes int64 // of the workspace
	history        int64 // bytes of contents that only past steps need
	journal        int64 // bytes
}

var defaultLimits = limits{file: 32 << 20, entries: 250_000, bytes: 4 << 30, history: 1 << 30, journal: 2 << 20}

// gaps collects what undo cannot cover, to be told once.
type gaps struct {
	mu             sync.Mutex
	seen           map[string]bool
	folders, files []string
	sentences      []string
}

// add notes an uncovered folder or large file. A folder's name is told once, however many folders have it.
func (g *gaps) add(name string, n *node) {
	list, key := &g.files, name
	if n.opaque {
		list, key = &g.folders, path.Base(name)+"/"
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.seen[key] {
		g.seen[key], *list = true, append(*list, name)
	}
}

func (g *gaps) say(format string, a ...any) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if sentence := fmt.Sprintf(format, a...); !g.seen[sentence] {
		g.seen[sentence], g.sentences = true, append(g.sentences, sentence)
	}
}

// publish puts what a finished scan has added into words.
func (g *gaps) publish(maxFile int64) {
	g.mu.Lock()
	folders, files := g.folders, g.files
	g.folders, g.files = nil, nil
	g.mu.Unlock()
	if i := slices.IndexFunc(folders, func(folder string) bool { return path.Base(folder) == ".git" }); i >= 0 {
		folders = slices.Delete(folders, i, i+1)
		g.say("Undo does not cover what commands do inside .git, such as commits.")
	}
	if len(folders) > 0 {
		g.say("Undo does not cover what commands do inside ignored folders (%s), even to files that git tracks there.", some(folders))
	}
	if len(files) > 0 {
		g.say("Undo does not cover what commands do to files over %d MB (%s).", maxFile>>20, some(files))
	}
}

// some names the first few paths.
func some(paths []string) string {
	const few = 3
	slices.Sort(paths)
	if len(paths) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:few], ", "), len(paths)-few)
	}
	return strings.Join(paths, ", ")
}

// Gaps returns what undo cannot cover, a sentence each. It returns each gap once, as soon as it is known, and never waits.
func (s *Store) Gaps() []string {
	s.gaps.mu.Lock()
	defer s.gaps.mu.Unlock()
	sentences := s.gaps.sentences
	s.gaps.sentences = nil
	return sentences
}

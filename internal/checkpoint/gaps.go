package checkpoint

import (
	"fmt"
	"slices"
	"sync"

	"rein/internal/words"
)

// limits bound what is covered and what is kept.
type limits struct {
	file           int64 // bytes of one file
	entries, bytes int64 // of the workspace
	past           int64 // bytes of contents that only past steps need
	journal        int64 // bytes
}

var defaultLimits = limits{file: 32 << 20, entries: 250_000, bytes: 4 << 30, past: 1 << 30, journal: 2 << 20}

// gaps collects what undo cannot cover, to be told once.
type gaps struct {
	mu             sync.Mutex
	seen           map[string]bool
	folders, files []string
	toldOfFolders  bool // the rule, with the first few as examples
	sentences      []string
}

// add notes an uncovered folder or large file.
func (g *gaps) add(name string, n *node) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case n.opaque && !g.toldOfFolders:
		g.folders = append(g.folders, name)
	case !n.opaque && !g.seen[name]:
		g.seen[name], g.files = true, append(g.files, name)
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
	g.folders, g.files, g.toldOfFolders = nil, nil, g.toldOfFolders || len(folders) > 0
	g.mu.Unlock()
	if len(folders) > 0 {
		g.say("Undo does not cover what commands do in .git or ignored folders (here: %s).", some(folders))
	}
	if len(files) > 0 {
		g.say("Undo does not cover what commands do to files over %d MB (%s).", maxFile>>20, some(files))
	}
}

// some names the first few paths.
func some(paths []string) string {
	return words.Some(slices.Sorted(slices.Values(paths)), 3)
}

// Gaps returns what undo cannot cover, a sentence each. It returns each gap once, as soon as it is known, and never waits.
func (s *Store) Gaps() []string {
	s.gaps.mu.Lock()
	defer s.gaps.mu.Unlock()
	sentences := s.gaps.sentences
	s.gaps.sentences = nil
	return sentences
}

package checkpoint

import (
	"fmt"
	"slices"
	"sync"

	"rein/internal/words"
)

// Warnings returns what the user should know before relying on undo, a sentence each.
// It returns each one once, as soon as it is known, and never waits.
func (s *Store) Warnings() []string {
	s.warnings.mu.Lock()
	defer s.warnings.mu.Unlock()
	pending := s.warnings.pending
	s.warnings.pending = nil
	return pending
}

type warnings struct {
	mu      sync.Mutex
	seen    map[string]bool // by topic
	pending []string
}

func (w *warnings) add(sentence string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = append(w.pending, sentence)
}

// isNew is true once for each topic.
func (w *warnings) isNew(topic string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.seen == nil {
		w.seen = map[string]bool{}
	}
	seen := w.seen[topic]
	w.seen[topic] = true
	return !seen
}

// addUncovered gives the rule for folders once, with the first ones as examples, and names each large file once.
func (w *warnings) addUncovered(folders, largeFiles []string, maxSize int64) {
	if len(folders) > 0 && w.isNew("folders") {
		w.add(fmt.Sprintf("Undo does not cover what commands do in .git or ignored folders (here: %s).", firstFew(folders)))
	}
	largeFiles = slices.DeleteFunc(largeFiles, func(rel string) bool { return !w.isNew("file " + rel) })
	if len(largeFiles) > 0 {
		w.add(fmt.Sprintf("Undo does not cover what commands do to files over %d MB (%s).", maxSize>>20, firstFew(largeFiles)))
	}
}

func firstFew(paths []string) string {
	return words.Some(slices.Sorted(slices.Values(paths)), 3)
}

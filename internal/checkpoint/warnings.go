package checkpoint

import (
	"fmt"
	"path"
	"slices"
	"sync"

	"rein/internal/words"
)

// Warnings returns what the user should know before relying on undo, a sentence each.
// It returns each one once, as soon as it is known, and never waits.
func (s *Store) Warnings() []string {
	return append(s.warnings.take(&s.warnings.uncovered), s.EditWarnings()...)
}

// EditWarnings is Warnings, but keeps back the folders and large files that only a real command can change unseen.
func (s *Store) EditWarnings() []string { return s.warnings.take(&s.warnings.pending) }

type warnings struct {
	mu                 sync.Mutex
	seen               map[string]bool // by topic
	pending, uncovered []string
}

func (w *warnings) add(sentence string) { w.put(&w.pending, sentence) }

func (w *warnings) put(queue *[]string, sentence string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	*queue = append(*queue, sentence)
}

func (w *warnings) take(queue *[]string) (sentences []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	sentences, *queue = *queue, nil
	return sentences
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

// addUncovered names each uncovered folder and large file once. After the first folders it passes over
// new build folders, since every __pycache__ would get a line.
func (w *warnings) addUncovered(found *scan) {
	first := len(found.excluded) > 0 && w.isNew("folders")
	folders := slices.DeleteFunc(slices.Clone(found.excluded), func(rel string) bool {
		return !w.isNew("folder "+rel) || !first && IsBuildFolder(path.Base(rel))
	})
	for _, u := range found.updates {
		if u.old.coversContent() && u.now != nil && u.now.excluded && !slices.Contains(folders, u.path) {
			folders = append(folders, u.path) // it was covered until now
		}
	}
	if len(folders) > 0 {
		w.put(&w.uncovered, fmt.Sprintf("Undo does not cover what commands do in .git or ignored folders (here: %s).", firstFew(folders)))
	}
	largeFiles := slices.DeleteFunc(slices.Clone(found.large), func(rel string) bool { return !w.isNew("file " + rel) })
	if len(largeFiles) > 0 {
		w.put(&w.uncovered, fmt.Sprintf("Undo does not cover what commands do to files over %d MB (%s).", found.limits.file>>20, firstFew(largeFiles)))
	}
}

func firstFew(paths []string) string {
	return words.Some(slices.Sorted(slices.Values(paths)), 3)
}

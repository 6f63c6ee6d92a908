package tools

import (
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"sync"
)

var errStale = errors.New("it changed since you read it")

// seenFiles remembers, by content, what a model knows of each file.
type seenFiles struct {
	seed  maphash.Seed
	mu    sync.Mutex
	files map[string]seenFile // by real path
}

type seenFile struct {
	sum uint64
	// unread is the lines of this content that the model has not been shown, in order.
	unread []lineRange
}

// lineRange is the lines from first up to, but without, end.
type lineRange struct{ first, end int }

func newSeenFiles() *seenFiles {
	return &seenFiles{seed: maphash.MakeSeed(), files: map[string]seenFile{}}
}

// read records that the model was shown the lines from first up to next, which is 0 if they reach the end.
func (s *seenFiles) read(path string, content []byte, first, next int) {
	sum := maphash.Bytes(s.seed, content)
	s.mu.Lock()
	defer s.mu.Unlock()
	file, known := s.files[path]
	if !known || file.sum != sum { // a change may be anywhere
		file.unread = []lineRange{{1, math.MaxInt}}
	}
	var left []lineRange
	for _, r := range file.unread {
		if r.first < first {
			left = append(left, lineRange{r.first, min(r.end, first)})
		}
		if next != 0 && next < r.end {
			left = append(left, lineRange{max(r.first, next), r.end})
		}
	}
	s.files[path] = seenFile{sum, left}
}

// wrote records content that the model knows wholly.
func (s *seenFiles) wrote(path string, content []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[path] = seenFile{sum: maphash.Bytes(s.seed, content)}
}

// check fails unless the model has seen the file as it is now.
func (s *seenFiles) check(path string, content []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch file, known := s.files[path]; {
	case !known && len(content) > 0:
		return errors.New("it exists and you have not read it. Read it first, or edit only a part")
	case known && file.sum != maphash.Bytes(s.seed, content):
		return fmt.Errorf("%w. Read all of it again, or edit only a part", errStale)
	case len(file.unread) > 0:
		return fmt.Errorf("you have read only part of it. Read on from offset %d, or edit only a part", file.unread[0].first)
	}
	return nil
}

// Follow notes that the model was shown a file's whole change from before to after, as a formatter made it.
// If the model knew all of the file, it still does, and may replace it without reading it again.
func (r Registry) Follow(realPath string, before, after []byte) {
	at := slices.IndexFunc(r, func(tool Tool) bool { return tool.seen != nil })
	if at >= 0 && r[at].seen.check(realPath, before) == nil {
		r[at].seen.wrote(realPath, after)
	}
}

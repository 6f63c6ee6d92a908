package tools

import (
	"errors"
	"hash/maphash"
	"sync"
)

// seenFiles remembers, by content, what a model knows of each file.
type seenFiles struct {
	seed  maphash.Seed
	mu    sync.Mutex
	files map[string]seenFile // by real path
}

type seenFile struct {
	sum uint64
	// unread is the first line not read since someone else changed the file, or 0. Their change may be anywhere.
	unread int
}

func newSeenFiles() *seenFiles {
	return &seenFiles{seed: maphash.MakeSeed(), files: map[string]seenFile{}}
}

// read records that the model was shown the lines from first up to next, which is 0 if they reach the end.
func (s *seenFiles) read(path string, content []byte, first, next int) {
	sum := maphash.Bytes(s.seed, content)
	s.mu.Lock()
	defer s.mu.Unlock()
	file, known := s.files[path]
	if known && file.sum != sum {
		file.unread = 1
	}
	if first <= file.unread && (next == 0 || next > file.unread) {
		file.unread = next
	}
	s.files[path] = seenFile{sum, file.unread}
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
		return errors.New("it exists and you have not read it. Read it first, or use edit_file")
	case known && (file.unread > 0 || file.sum != maphash.Bytes(s.seed, content)):
		return errors.New("it changed since you read it. Read all of it again, or use edit_file")
	}
	return nil
}

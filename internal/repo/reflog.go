package repo

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Reflog is a place in the log in which git notes each move of HEAD. Reading it starts no process.
type Reflog struct {
	path string // "" outside a repository
	size int64
}

// OpenReflog returns the end of the log of the repository around dir.
func OpenReflog(dir string) (log Reflog) {
	if root := Root(dir); root != "" {
		log.path = filepath.Join(GitDir(root), "logs", "HEAD")
	}
	log.size = sizeOf(log.path)
	return log
}

func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

// Since returns the last few moves that were noted after this place, such as "540062b commit: Fix it".
func (l Reflog) Since() (moves []string) {
	const mostMoves, mostBytes = 5, 1 << 20
	added := sizeOf(l.path) - l.size
	if added <= 0 || added > mostBytes {
		return nil
	}
	file, err := os.Open(l.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.NewSectionReader(file, l.size, added)) // what cannot be read is not told
	for line := range strings.Lines(string(data)) {
		head, message, found := strings.Cut(strings.TrimSpace(line), "\t")
		if _, commit, _ := strings.Cut(head, " "); found {
			moves = append(moves, fmt.Sprintf("%.7s %s", commit, message))
		}
	}
	return moves[max(len(moves)-mostMoves, 0):]
}

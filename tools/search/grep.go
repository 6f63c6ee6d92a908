package search

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"rein/internal/crash"
	"rein/internal/secret"
	"rein/internal/textfile"
)

const (
	batchSize  = 64 // files that a worker takes at a time
	maxWorkers = 8  // past this, the one walker cannot keep them busy
)

// Match is a line that a pattern matches, or one near it.
type Match struct {
	Path    string // absolute
	Line    int
	Text    string // of a long line, the part around the match
	Context bool   // it is only near a match
}

// Found is the outcome of a search.
type Found struct {
	Matches []Match // in order of file and line; the search stops at the query's limit
	Files   int     // how many text files were searched
	Skipped Skipped
}

// Query is a search for lines.
type Query struct {
	Pattern *Pattern
	Codec   textfile.Codec
	Secrets *secret.Keeper
	Limit   int // lines, with those of context

	Before, After int  // lines of context
	FilesOnly     bool // only the first match of each file
}

// batch is a run of files that one worker searches.
type batch struct {
	paths  []string
	walked Skipped // by the walk, up to the last of the paths
	found  Found
	done   chan struct{}
}

// Tree searches the text files of a tree. Files are read side by side, and the result is the same on every run.
func (q Query) Tree(parent context.Context, tree Tree) (Found, error) {
	ctx, stop := context.WithCancel(parent)
	defer stop()
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	// Each batch goes to both: a worker takes it from the one, and its results are collected from the other.
	work, inOrder := make(chan *batch, 4*workers), make(chan *batch, 4*workers)
	var group sync.WaitGroup
	var walkErr error
	group.Go(func() {
		defer crash.Guard()
		defer close(inOrder)
		defer close(work)
		walkErr = walkBatches(ctx, tree, func(next *batch) {
			inOrder <- next
			work <- next
		})
	})
	for range workers {
		group.Go(func() {
			defer crash.Guard()
			searcher := q.searcher(ctx)
			for next := range work {
				searcher.searchBatch(next)
			}
		})
	}
	found := q.collect(inOrder, stop)
	group.Wait()
	if ctx.Err() != nil { // to stop at the limit is no error
		return found, parent.Err()
	}
	return found, walkErr
}

func walkBatches(ctx context.Context, tree Tree, send func(*batch)) error {
	var paths []string
	flush := func(skipped Skipped) {
		send(&batch{paths: paths, walked: skipped, done: make(chan struct{})})
		paths = nil
	}
	skipped, err := tree.Walk(ctx, func(file File, skipped Skipped) bool {
		if file.Regular {
			paths = append(paths, file.Path)
		}
		if len(paths) == batchSize {
			flush(skipped)
		}
		return true
	})
	flush(skipped)
	return err
}

// collect adds up the batches in order. At the limit it calls stop, and waits for the rest without counting them.
func (q Query) collect(batches <-chan *batch, stop func()) (all Found) {
	unreadable := 0
	for next := range batches {
		<-next.done
		if len(all.Matches) >= q.Limit {
			continue
		}
		all.Matches = append(all.Matches, next.found.Matches...)
		all.Files += next.found.Files
		all.Skipped = next.walked
		unreadable += next.found.Skipped.Unreadable
		if len(all.Matches) >= q.Limit {
			all.Matches = all.Matches[:q.Limit]
			stop()
		}
	}
	all.Skipped.Unreadable += unreadable
	return all
}

// File searches one file.
func (q Query) File(ctx context.Context, path string) (Found, error) {
	file, _, err := textfile.Open(path)
	if err != nil {
		return Found{}, err
	}
	defer file.Close()
	var found Found
	err = q.searcher(ctx).search(path, file, &found)
	return found, errors.Join(err, ctx.Err())
}

// searcher is what one goroutine needs to search.
type searcher struct {
	Query
	ctx     context.Context
	scanner textfile.Scanner
	finder  *finder
}

func (q Query) searcher(ctx context.Context) *searcher {
	return &searcher{q, ctx, textfile.Scanner{Codec: q.Codec}, q.Pattern.finder(ctx)}
}

func (s *searcher) searchBatch(b *batch) {
	defer close(b.done)
	for _, path := range b.paths {
		if s.ctx.Err() != nil || len(b.found.Matches) >= s.Limit {
			return
		}
		file, err := openListed(path)
		if err == nil {
			err = s.search(path, file, &b.found)
			_ = file.Close()
		}
		if err != nil && !errors.Is(err, textfile.ErrBinary) {
			b.found.Skipped.Unreadable++
		}
	}
}

func (s *searcher) search(path string, file io.Reader, found *Found) error {
	lines := fileLines{Query: s.Query, path: path, found: found, line: 1}
	err := s.scanner.Scan(file, func(block []byte, last bool) bool {
		lines.block, lines.at = block, 0
		for start, end := range s.finder.lines(block) {
			if lines.match(start, end); s.FilesOnly || len(found.Matches) >= s.Limit {
				return false
			}
		}
		if last {
			lines.finishAfter(len(block))
		} else {
			lines.passTo(len(block))
		}
		return s.ctx.Err() == nil
	})
	if err == nil {
		found.Files++
	}
	return err
}

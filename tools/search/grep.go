package search

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp/syntax"
	"runtime"
	"sync"
	"unicode/utf8"

	"rein/internal/crash"
	"rein/internal/textfile"
)

const (
	batchSize   = 64  // files that a worker takes at a time
	maxWorkers  = 8   // past this, the one walker cannot keep them busy
	excerptSize = 300 // bytes of a matching line
	maxWord     = 200 // bytes by which each end of an excerpt may grow
)

// Match is a line that a pattern matches.
type Match struct {
	Path string // absolute
	Line int
	Text string // of a long line, the part around the match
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
	Limit   int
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
	ctx     context.Context
	limit   int
	scanner textfile.Scanner
	finder  *finder
}

func (q Query) searcher(ctx context.Context) *searcher {
	return &searcher{ctx, q.Limit, textfile.Scanner{Codec: q.Codec}, q.Pattern.finder(ctx)}
}

func (s *searcher) searchBatch(b *batch) {
	defer close(b.done)
	for _, path := range b.paths {
		if s.ctx.Err() != nil || len(b.found.Matches) >= s.limit {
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
	line := 1
	err := s.scanner.Scan(file, func(block []byte, last bool) bool {
		counted := 0
		for start, at := range s.finder.lines(block) {
			line, counted = line+bytes.Count(block[counted:start], newline), start
			found.Matches = append(found.Matches, Match{path, line, excerpt(block[start:nextLine(block, at)], at-start)})
			if len(found.Matches) >= s.limit {
				return false
			}
		}
		if !last {
			line += bytes.Count(block[counted:], newline)
		}
		return s.ctx.Err() == nil
	})
	if err == nil {
		found.Files++
	}
	return err
}

var newline = []byte{'\n'}

// excerpt returns the line or, if it is long, the part around the place where the match ended.
// It avoids cutting a word, because half a key would slip past masking.
func excerpt(line []byte, at int) string {
	line = bytes.TrimSuffix(bytes.TrimSuffix(line, newline), []byte{'\r'})
	start := max(0, min(at-excerptSize/2, len(line)-excerptSize))
	end := min(start+excerptSize, len(line))
	inWord := func(b byte) bool { return !utf8.RuneStart(b) || syntax.IsWordChar(rune(b)) || b == '-' }
	for least := max(0, start-maxWord); start > least && inWord(line[start]); {
		start--
	}
	for most := min(len(line), end+maxWord); end < most && inWord(line[end]); {
		end++
	}
	text := string(line[start:end])
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}

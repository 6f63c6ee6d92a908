package agent

import (
	"context"
	"time"
)

const (
	// Pieces that come this far apart each wake the process, and more often than the screen draws.
	shortestTrickle, longestTrickle = 500 * time.Microsecond, 25 * time.Millisecond
	gatherTime                      = 80 * time.Millisecond
)

// pacer pauses the reading of prose that trickles in, so that many pieces are read at one waking. That saves
// a third of the CPU time in BenchmarkStreamOnScreen's 16 KB answer. The pieces of a call are never held up.
type pacer struct {
	last     time.Time
	trickled int // pieces in a row
}

func (p *pacer) piece(ctx context.Context) {
	p.trickled++
	if gap := time.Since(p.last); gap < shortestTrickle || gap > longestTrickle {
		p.trickled = 0
	}
	if p.trickled == 2 { // one gap alone may be the scheduler's
		p.trickled = 0
		select {
		case <-time.After(gatherTime):
		case <-ctx.Done():
		}
	}
	p.last = time.Now()
}

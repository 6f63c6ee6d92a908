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

// pacer lets prose that trickles in gather in the connection, since waking up for a piece costs far
// more than the piece. Calls are never held up by their own pieces.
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

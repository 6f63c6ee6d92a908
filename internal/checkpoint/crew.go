package checkpoint

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"rein/internal/crash"
)

// crew spreads work over the cores. The goroutine that has the work always does some, so nothing is ever queued.
type crew struct {
	cores   int32
	hurry   <-chan struct{} // until it is closed one core is left free; nil if someone is waiting from the start
	busy    atomic.Int32    // helpers
	helpers sync.WaitGroup
}

func newCrew(hurry <-chan struct{}) *crew {
	const most = 8 // they share one disk and one pack
	return &crew{cores: int32(min(runtime.GOMAXPROCS(0), most)), hurry: hurry}
}

// spare returns how many helpers may work now.
func (c *crew) spare() int32 {
	if c.hurry == nil || closed(c.hurry) {
		return c.cores - 1
	}
	return c.cores - 2
}

// offer hands work to a helper, and reports whether there was a core for one.
func (c *crew) offer(work func()) bool {
	busy := c.busy.Load()
	if busy >= c.spare() || !c.busy.CompareAndSwap(busy, busy+1) {
		return false
	}
	c.helpers.Go(func() {
		defer crash.Guard()
		defer c.busy.Add(-1)
		work()
	})
	return true
}

// each calls do for 0 to count-1 until one fails.
func (c *crew) each(ctx context.Context, count int, do func(int) error) error {
	const worthAHelper = 16 // calls
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var next atomic.Int64
	var work func()
	work = func() {
		for i := int(next.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			if count-i >= worthAHelper {
				c.offer(work)
			}
			if err := do(i); err != nil {
				fail(err)
			}
		}
	}
	work()
	c.helpers.Wait()
	return context.Cause(ctx)
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

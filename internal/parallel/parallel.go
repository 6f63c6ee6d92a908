// Package parallel spreads many small jobs over the cores.
package parallel

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"rein/internal/crash"
)

// Workers returns how many goroutines may work at once. More gain nothing, since they share one disk.
func Workers() int { return min(runtime.GOMAXPROCS(0), 8) }

// Each calls do for 0 to count-1, until one call fails or ctx ends.
func Each(ctx context.Context, count int, do func(i int) error) error {
	// Many calls share goroutines. A few get one each, since a call may be a whole folder or a large file.
	batchSize := min(count/(4*Workers())+1, 32)
	batch := func(ctx context.Context, start int) error {
		for i := start; i < min(start+batchSize, count); i++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := do(i); err != nil {
				return err
			}
		}
		return nil
	}
	if count <= batchSize {
		return batch(ctx, 0)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Workers())
	for start := 0; start < count; start += batchSize {
		group.Go(func() error {
			defer crash.Guard()
			return batch(ctx, start)
		})
	}
	return group.Wait()
}

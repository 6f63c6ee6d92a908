package seal

import (
	"testing"
	"time"

	"rein/internal/testkit"
)

func TestAnIdleCommandIsStuckWithinASecondOfItsTry(t *testing.T) {
	for _, between := range []time.Duration{tick, 5 * tick} { // a busy machine skips ticks
		for _, working := range []bool{false, true} {
			m, tried, stuck := &meter{printed: func() int64 { return 0 }}, time.Unix(1e9, 0), false
			for after := between; after <= time.Second; after += between {
				stuck = stuck || m.stuck(tried.Add(after), tried, working)
			}
			testkit.Equal(t, stuck, !working)
		}
	}
}

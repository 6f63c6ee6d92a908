package parallel

import (
	"errors"
	"sync/atomic"
	"testing"

	"rein/internal/testkit"
)

func TestEachDoesEachJobOnceAndReportsAFailure(t *testing.T) {
	for _, count := range []int{1, 32, 33, 1000} {
		done := make([]atomic.Int32, count)
		testkit.Must(t, Each(t.Context(), count, func(i int) error { done[i].Add(1); return nil }))
		for i := range done {
			testkit.Equal(t, done[i].Load(), 1)
		}
		testkit.Fails(t, Each(t.Context(), count, func(int) error { return errors.New("failure") }), "failure")
	}
}

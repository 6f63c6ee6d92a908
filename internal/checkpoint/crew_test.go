package checkpoint

import (
	"errors"
	"sync/atomic"
	"testing"
)

func TestACrewLeavesACoreFreeUntilItIsHurried(t *testing.T) {
	for _, cores := range []int32{1, 2, 4} {
		hurry, stop := make(chan struct{}), make(chan struct{})
		c, working := &crew{cores: cores, hurry: hurry}, int32(1)
		expect := func(want int32) {
			for c.offer(func() { <-stop }) {
				working++
			}
			if working != want {
				t.Errorf("%d of %d cores are working, want %d", working, cores, want)
			}
		}
		expect(max(1, cores-1))
		close(hurry)
		expect(cores)
		close(stop)
		c.helpers.Wait()
	}
}

func TestACrewDoesEachJobOnceAndReportsAFailure(t *testing.T) {
	c := &crew{cores: 4}
	var done [1000]atomic.Int32
	if err := c.each(t.Context(), len(done), func(i int) error { done[i].Add(1); return nil }); err != nil {
		t.Fatal(err)
	}
	for i := range done {
		if times := done[i].Load(); times != 1 {
			t.Fatalf("job %d was done %d times", i, times)
		}
	}
	failure := errors.New("failure")
	if err := c.each(t.Context(), len(done), func(int) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got the error %v", err)
	}
}

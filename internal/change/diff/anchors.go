package diff

import (
	"slices"
	"sort"
)

// cut is a place in each of two lists.
type cut struct{ a, b int }

// anchors finds the longest chain of items that occur once on each side and in the same order, as patience
// diff does. A large comparison falls apart at them into small ones.
func anchors(a, b []item) (chain []cut) {
	type link struct {
		cut
		previous *link
	}
	inA, inB := places(a), places(b)
	ends := []*link{nil} // ends[n] is the end of the chain of n items that ends earliest in b
	for i, it := range a {
		j, found := inB[it.id]
		if !found || j == repeated || inA[it.id] == repeated {
			continue
		}
		n := sort.Search(len(ends), func(n int) bool { return n > 0 && ends[n].b > j })
		if n == len(ends) {
			ends = append(ends, nil)
		}
		ends[n] = &link{cut{i, j}, ends[n-1]}
	}
	for last := ends[len(ends)-1]; last != nil; last = last.previous {
		chain = append(chain, last.cut)
	}
	slices.Reverse(chain)
	return chain
}

// repeated is the place of an item that occurs more than once.
const repeated = -1

// places maps each id to where it stands.
func places(items []item) map[int32]int {
	at := make(map[int32]int, len(items))
	for i, it := range items {
		if _, twice := at[it.id]; twice {
			i = repeated
		}
		at[it.id] = i
	}
	return at
}

package folders

import "time"

// Stamp changes whenever a file does, or the list of a folder's entries.
type Stamp struct {
	Changed time.Time
	Size    int64
	Inode   uint64
}

// Settled reports whether a further change would give another stamp. File systems keep time in ticks,
// so two changes in one tick look like one.
func (s Stamp) Settled() bool {
	tick := 20 * time.Millisecond
	if s.Changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return time.Since(s.Changed).Abs() > tick
}

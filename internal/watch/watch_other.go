//go:build !linux

package watch

// Add watches nothing on this system.
func (*Watcher) Add(_, _ string) bool { return false }

// Working is false on this system.
func (*Watcher) Working() bool { return false }

// Take is never complete on this system.
func (*Watcher) Take() (events map[Event]bool, complete bool) { return nil, false }

// Close has nothing to give back.
func (*Watcher) Close() {}

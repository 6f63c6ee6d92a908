// Package crash gives the terminal back before a panic in a background goroutine ends the program.
package crash

import "sync/atomic"

var release atomic.Pointer[func()]

// Before makes do run before any guarded goroutine ends the program, until the returned function is called.
func Before(do func()) (forget func()) {
	release.Store(&do)
	return func() { release.Store(nil) }
}

// Guard is deferred at the top of a goroutine. A panic goes on after it, with its trace readable.
func Guard() {
	if cause := recover(); cause != nil {
		if do := release.Swap(nil); do != nil {
			(*do)()
		}
		panic(cause)
	}
}

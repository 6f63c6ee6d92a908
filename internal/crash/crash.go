// Package crash contains panics: as an error, or else by giving the terminal back before one ends the program.
package crash

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"
)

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

// AsError turns a panic in do into an error with its trace, so that it costs one step or turn and not the program.
func AsError(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in rein itself: %v\n%s", cause, debug.Stack())
		}
	}()
	return do()
}

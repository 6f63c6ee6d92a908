// Package seal runs a command that nobody has approved: on a copy-on-write view of the repository, with no network,
// and with nothing else in sight but system folders and toolchains.
//
// A Sealer starts rein itself in new namespaces, as a helper (helper.go) that makes the mounts (mounts.go) and starts
// the command. The namespaces and the mounts are what holds the command. From outside, rein watches its system calls
// (filter.go, observer.go) to learn which walls it met, and what it uses (limits.go).
package seal

import "errors"

// ErrNoSeal is in the error for a command that did not start because it could not be sealed.
var ErrNoSeal = errors.New("commands cannot be rehearsed")

// Limits say how much a sealed command may use. A field that is zero has its default.
type Limits struct {
	Disk      int64 // bytes in the copy
	Memory    int64 // bytes, with the temporary folders
	Processes int   // with their threads
	Caches    int64 // bytes that are kept between commands
}

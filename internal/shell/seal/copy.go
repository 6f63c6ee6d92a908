package seal

import (
	"os"
	"time"
)

// Layer is a real folder, and what a command did to it.
type Layer struct {
	Real  string
	Upper string // an overlay's upper folder, with its marks in user.overlay.* attributes
}

// Copy is what a sealed command left behind.
type Copy struct {
	Layers  []Layer // the repository, then a git folder that lies outside it; none after a Limit wall
	Walls   []Wall
	Started time.Time // a real file that changed since then is the user's doing
	Index   *os.File  // git's index as it then was, since git only ever replaces it; nil if there is none
	// Replaced has the real files with several names that the command removed, renamed or put another in the place of.
	Replaced map[string]bool

	warm    []string
	discard func()
}

// KeepWarm names tools' caches that git ignores, such as "src/__pycache__", relative to the first layer.
// They outlast Discard, and are in the next copy's upper folder from its start.
func (c *Copy) KeepWarm(folders ...string) { c.warm = append(c.warm, folders...) }

// Discard removes the copy in the background. It may be called twice, and on nil.
func (c *Copy) Discard() {
	if c != nil && c.discard != nil {
		c.Index.Close()
		c.discard()
	}
}

package seal

import "time"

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

	discard func()
}

// Discard removes the copy in the background. It may be called twice, and on nil.
func (c *Copy) Discard() {
	if c != nil && c.discard != nil {
		c.discard()
	}
}

package shell

// Confinement says what a command may touch, where the system has a sandbox.
type Confinement int

// From the loosest to the strictest.
const (
	Unconfined  Confinement = iota // as if the user had typed it
	InWorkspace                    // writes only to the workspace, temporary folders and build caches
	ReadOnly                       // writes only to /dev/null, and has no TCP
	Sealed                         // works on a copy of the repository, and reaches nothing else
)

// Package watch tells which paths have changed in a set of folders, so that nobody need walk them to find out.
//
// It works where the kernel reports a change before the call that made it returns: on Linux, with a local file system.
// Anywhere else, and whenever a report may be missing, it says so, and the caller walks.
package watch

// Watcher collects the events in the folders that were added to it. The zero value is ready, and is safe for concurrent use.
type Watcher struct {
	NamesOnly bool // report only the paths that appear or whose permissions change, and no writes or deletions
	Limit     int  // give up past this many folders; 0 leaves the limit to the system

	closed  bool
	folders map[int32]string // labels, by the kernel's number for the watch
	events  map[Event]bool
	missed  bool // events may be incomplete
}

// Event says that something has happened to a path.
type Event struct {
	Path   string // the label of a watched folder, alone or joined with the name of one of its entries
	Folder bool
}

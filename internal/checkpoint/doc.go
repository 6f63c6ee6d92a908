// Package checkpoint records what each step did to the workspace's files, and takes it back.
//
// Paths in this package, named rel, use slashes and are relative to the workspace, which is ".".
// A path is covered if undo can restore what a command does to it; docs/undo.md says which are.
//
// # What is stored
//
// All reins in one workspace share a [Store].
//
//	change.go    a Version is the state of one path, and a Change leads from one to another
//	blobs.go     every content, once, by its hash
//	journal.go   a record of every step and restore, with its changes
//	prune.go     keeps both within their limits
//	store.go     opening, closing and locking
//
// # Recording a step
//
// [Store.Begin] and [Step.End] surround a step. A write looks at its one path before and after. A command may change
// anything, so the workspace is compared with a snapshot before and after. What differs before is the user's doing,
// and what differs after is the command's.
//
//	step.go        Begin and End
//	recorder.go    decides which open step a change belongs to; each process has one recorder
//	overlap.go     allows for other reins that work in the workspace meanwhile
//	workspace.go   reads one path into an entry: its Version, and what stat says of it
//	snapshot.go    the entries of all covered paths; tree.go holds them in memory, and index.go on disk
//	scan.go        walks the workspace to find what differs from the snapshot
//	watch_*.go     tell a scan which paths to visit, where inotify works
//	background.go  scans everything at the start of each turn
//	warnings.go    tells the user what is not covered
//
// # Restoring
//
// A [Restore] needs only the journal, the blobs and the files, so any process can make one.
//
//	restore.go   chooses the steps to undo, redo or rewind
//	check.go     compares what they call for with the files, to find conflicts
//	apply.go     writes the files
//	describe.go  says what was done
//
// # After a kill
//
// A content is stored before anything names it, and an intent is written before the workspace is touched.
// So the next process can clear up.
//
//	recover_steps.go     records the steps that were open
//	recover_restore.go   leaves each path of an unfinished restore whole, old or new
package checkpoint

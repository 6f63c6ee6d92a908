// Package checkpoint records what each step did to the workspace's files, and takes it back.
//
// Paths in this package, named rel, use slashes and are relative to the workspace, which is ".".
// A path is covered if undo can restore what a command does to it; docs/undo.md says which are.
//
// # What is stored
//
// All reins in one workspace share a [Store].
//
//	store.go     opening, closing and locking
//	blobs.go     every content, once, by its hash
//	journal.go   a record of every step and restore, with its changes
//	kept.go      what restores have taken away, for `rein recover`; loose.go holds the large ones
//	moved.go     large files and build output, which are moved there and back and never read
//	prune.go     keeps all that within its limits
//	reserve.go   room set aside for a full disk; fulldisk.go lets a scan go on without room
//
// # Recording a step
//
// A file tool hands its changes to [Store.Land], which writes and records them, and a rehearsal hands its own to
// [Store.LandCopy]. A command that runs for real may change anything, so [Store.Begin] and [Step.End] compare the workspace
// with a snapshot. What differs before is the user's doing, and what differs after is the command's.
//
//	land.go        Land
//	land_copy.go   LandCopy
//	times.go       Touch, for files that only get a new time
//	step.go        Begin and End; job.go goes on recording for a command in the background
//	recorder.go    decides which open step a change belongs to; each process has one recorder
//	overlap.go     allows for other reins that work in the workspace meanwhile
//	coverage.go    which folders are covered, and what deleting a path would lose
//	workspace.go   reads one path into an entry: its Version, and what stat says of it
//	snapshot.go    the entries of all covered paths; tree.go holds them in memory, and index.go on disk
//	scan.go        finds what differs from the snapshot: at the paths that package watch names, or else everywhere
//	background.go  scans everything at the start of each turn
//	uncovered.go   notices what a command does in ignored folders, and git_state.go in git, so that undo can say so
//	warnings.go    tells the user what is not covered
//
// # Restoring
//
// A [Restore] needs only the journal, the blobs and the files, so any process can make one.
//
//	restore.go    chooses the steps to undo, redo, rewind or take back
//	takeback.go   works out what reversing them calls for; only_copy.go spares what must not go
//	check.go      compares that with the files, to find conflicts; preview.go has what it finds
//	groups.go     restores a folder of build output, or git's, whole or not at all
//	apply.go      keeps the old versions and writes the files
//	sqlite.go     keeps a database and its log together
//	describe.go   says what was done, and restored.go what became of each file
//	putback.go    brings kept versions back
//
// # After a kill
//
// A content is stored before anything names it, and an intent is written before the workspace is touched.
// So the next process can clear up.
//
//	recover_steps.go   records the commands that were open
//	write.go           makes every write, and takes back an unfinished one
//	migrate.go         does the same for what format 1 left
package checkpoint

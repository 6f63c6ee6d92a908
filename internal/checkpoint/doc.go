// Package checkpoint records what each step did to the workspace's files, and takes it back.
//
// Recording starts at [Store.Begin] and [Step.End], in step.go. A file tool's step looks at its one path before and
// after. A command may change anything, so the [tree] holds a [node] for every covered path as it last was, the
// [watcher] says where to look, and a [scan] finds what differs there. The [recorder] charges those differences to
// the open step, or to the user if there is none. [Store.Warm] walks everything, in the background, once a turn.
//
// On disk, the [journal] lists every step and restore, and the [blobs] hold each content once; all processes share
// both. Each process also claims a slot (slot.go) for its open steps and its tree's index (index.go), from which
// another can finish those steps after a kill. prune.go keeps the store within its [limits].
//
// A [Restore] needs only the journal and the disk, so any process can make one. restore.go chooses the steps from the
// [ledger], check.go holds their reverse against the disk to find conflicts, and apply.go writes the files.
//
// Two rules make a kill harmless: a content is stored before anything names it, and an intent is written before the
// workspace is touched. Store.mu keeps goroutines apart, and Store.lock, which is taken after it, processes.
package checkpoint

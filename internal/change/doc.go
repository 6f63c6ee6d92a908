// Package change holds the one value for every change to files, whoever makes it, and the one writer that makes it.
//
//	change.go      a Version is the state of one path, and a Change leads from one to another
//	set.go         changes that are yet to be made, with their contents; contents.go names contents
//	load.go        a File is a change as a person reads it, with its texts and its renames; list.go says which are listed
//	describe.go    says in words what happens to a File
//
// A [Writer] makes all of a job's changes or none, for edits and for undo alike.
//
//	writer.go      notes the job, runs it, and has the caller record it
//	run.go         the order of the work: new contents go to temporary files before anything is replaced
//	actions.go     what is done to one path
//	moved.go       files that are moved in and out, and not written from their content
//	tree.go        the folder that a job cannot leave
//	git.go         git's own files, and its locks
//	attributes.go  owners and extended attributes
//	inuse_*.go     whether a program has a file open
//	rollback.go    takes back a job that failed or was killed
//	obstacles.go   finds beforehand the paths that cannot be changed
package change

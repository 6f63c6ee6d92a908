// Package textfile reads and edits text files so that no byte changes but those that were meant to.
//
// An edit goes through these files in order:
//
//	read.go        opens regular files only, and bounds their size
//	codec.go       decodes the bytes into a Document, by what detect.go takes them for; cells.go does so for a notebook
//	replace.go     works out the new text for edit_file; loose.go forgives whitespace, and closest.go and lookalike.go explain a miss
//	hunks.go       does so for a patch; anchors.go finds what its @@ lines name
//	endings.go     gives the new text the old line endings
//	encode.go      turns it into bytes again, or refuses to; transcode.go does so for encodings other than UTF-8
//
// Two readers only show text: scanner.go, for files of any size, and output.go, for a command's output.
package textfile

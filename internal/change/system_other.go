//go:build !linux && !darwin

package change

import (
	"io/fs"
	"os"
)

// canReplace is false for Windows: a new file would lose the ACL and the streams, and an open one cannot be renamed over.
const canReplace = false

func hasOtherNames(fs.FileInfo) bool                   { return false }
func isOwn(fs.FileInfo) bool                           { return true }
func checkWritable(string) error                       { return nil }
func attributesOfPath(string, fs.FileInfo) *attributes { return nil }
func attributesOfFile(*os.File) *attributes            { return nil }
func (*attributes) giveTo(*os.File) error              { return nil }

//go:build !linux && !darwin

package change

import (
	"errors"
	"io/fs"
	"os"
)

// canReplace is false for Windows: a new file would lose the ACL and the streams, and an open one cannot be renamed over.
const canReplace = false

func hasOtherNames(fs.FileInfo) bool                   { return false }
func ownerOf(fs.FileInfo) (user, group int)            { return 0, 0 }
func makeFIFO(string) error                            { return errors.ErrUnsupported }
func isOwn(fs.FileInfo) bool                           { return true }
func checkWritable(string) error                       { return nil }
func attributesOfPath(string, fs.FileInfo) *attributes { return nil }
func attributesOfFile(*os.File) *attributes            { return nil }
func (*attributes) giveTo(*os.File) error              { return nil }

//go:build !linux

package change

import "os"

// Only Linux tells cheaply whether a file is in use.

func mayBeOpen(*os.File) bool      { return true }
func isBeingWritten(*os.File) bool { return false }
func isRunning(*os.File) bool      { return false }

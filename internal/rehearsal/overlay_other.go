//go:build !linux

package rehearsal

import (
	"io/fs"
	"os"
	"time"
)

// Only Linux has a seal, so no copy is ever read here.

func isOpaque(string) bool                        { return false }
func removeMarks(string) error                    { return nil }
func isCopiedUp(string) bool                      { return false }
func openUnnoticed(name string) (*os.File, error) { return os.Open(name) }
func changedSince(fs.FileInfo, time.Time) bool    { return false }
func sharedInode(fs.FileInfo) uint64              { return 0 }

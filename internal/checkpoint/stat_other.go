//go:build !linux && !darwin

package checkpoint

import (
	"io/fs"
	"os"
	"time"
)

const openFlags = 0

func identity(info fs.FileInfo) (inode uint64, linked bool, changed time.Time) {
	return 0, false, info.ModTime()
}

func bornBefore(string, time.Time) bool { return false }

func folderStamp(*os.File) uint64 { return 0 }

func stillHolds(*os.File, string, *entry) bool { return false }

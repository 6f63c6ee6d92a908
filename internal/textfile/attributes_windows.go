package textfile

import (
	"errors"
	"os"
)

// replaceable is never true on Windows: a new file would lose the ACL and the streams, and an open one cannot be renamed over.
func replaceable(*os.File) bool { return false }

func copyAttributes(_, _ *os.File) error { return errors.ErrUnsupported }

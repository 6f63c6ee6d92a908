package search

import (
	"io"
	"os"
)

func openListed(path string) (io.ReadCloser, error) { return os.Open(path) }

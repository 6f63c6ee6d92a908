package change

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io"
	"sync"
)

// HashLength is the number of characters in a hash: 192 bits of SHA-256 in base64, which can be a file's name.
const HashLength = 32

var copyBuffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// Hash names a content.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hashText(sum[:])
}

// CopyHashed is io.Copy that also returns the hash of what it copied.
func CopyHashed(w io.Writer, r io.Reader) (hash string, size int64, err error) {
	buffer := copyBuffers.Get().(*[128 << 10]byte)
	defer copyBuffers.Put(buffer)
	sum := sha256.New()
	size, err = io.CopyBuffer(io.MultiWriter(w, sum), struct{ io.Reader }{r}, buffer[:]) // a file would bring its own buffer
	return hashText(sum.Sum(nil)), size, err
}

func hashText(sum []byte) string { return base64.RawURLEncoding.EncodeToString(sum[:HashLength*3/4]) }

// ErrMissing says that a content is not where it was saved, or no longer matches its hash.
var ErrMissing = errors.New("the saved content is damaged or has been pruned")

// Contents holds the contents that versions name.
type Contents interface {
	Open(hash string) (io.ReadCloser, error)
	// Sync makes the contents outlast a power cut.
	Sync() error
}

// CopyContent writes a content to w, and then fails if it did not match its hash.
func CopyContent(w io.Writer, from Contents, hash string) error {
	content, err := from.Open(hash)
	if err != nil {
		return err
	}
	defer content.Close()
	got, _, err := CopyHashed(w, content)
	if err == nil && got != hash {
		return ErrMissing
	}
	return err
}

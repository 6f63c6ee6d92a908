package tools

import (
	"hash/maphash"
	"slices"
)

// Follow notes that the model was shown a file's whole change from before to after, as a formatter made it.
// If the model knew all of the file, it still does, and may replace it without reading it again.
func (r Registry) Follow(realPath string, before, after []byte) {
	at := slices.IndexFunc(r, func(tool Tool) bool { return tool.seen != nil })
	if at < 0 {
		return
	}
	seen := r[at].seen
	seen.mu.Lock()
	defer seen.mu.Unlock()
	if file := seen.files[realPath]; file.sum == maphash.Bytes(seen.seed, before) && len(file.unread) == 0 {
		seen.files[realPath] = seenFile{sum: maphash.Bytes(seen.seed, after)}
	}
}

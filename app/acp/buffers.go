package acp

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	sdk "github.com/coder/acp-go-sdk"

	"rein/internal/textfile"
)

const (
	editorWait = 5 * time.Second
	maxBuffer  = 4 << 20 // a larger file would not fit in a message
)

type fingerprint [sha256.Size]byte

// buffers tells an unsaved buffer from one that the editor has not yet reloaded. Both differ from the disk, and the
// protocol does not say which it is; but the second holds a text that was on disk earlier.
type buffers struct {
	mu    sync.Mutex
	saved map[string][]fingerprint // by path: what was on disk since the editor last agreed with it
}

// unsaved returns the editor's text for a real path, if the user has changed it and not saved it.
func (s *session) unsaved(path string) (text string, unsaved bool) {
	onDisk, ok := s.readDisk(path)
	if !ok {
		return "", false
	}
	ctx, cancel := context.WithTimeout(s.life, editorWait)
	defer cancel()
	buffer, err := s.editor.ReadTextFile(ctx, sdk.ReadTextFileRequest{SessionId: s.id, Path: s.inEditor(path)})
	if err != nil { // editors refuse what is not open, or not in their project
		return "", false
	}
	text = bare(buffer.Content)
	if s.buffers.wasSaved(path, text, bare(onDisk)) || s.hadAtFirst(path, text) {
		return "", false
	}
	s.app.Secrets().MaskFile(path, text) // learns a key that was just typed into a secret file
	return buffer.Content, true
}

// readDisk returns a file's text, which is empty if it does not exist, and false for what no editor holds as text.
func (s *session) readDisk(path string) (string, bool) {
	data, err := textfile.ReadFile(path, maxBuffer)
	if err != nil {
		return "", errors.Is(err, fs.ErrNotExist)
	}
	return s.app.Settings.Tools.Codec.Text(data)
}

func (b *buffers) wasSaved(path, buffer, onDisk string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.saved == nil {
		b.saved = map[string][]fingerprint{}
	}
	held := fingerprint(sha256.Sum256([]byte(buffer)))
	if sameText(buffer, onDisk) {
		b.saved[path] = []fingerprint{held}
		return true
	}
	b.saved[path] = slices.Compact(append(b.saved[path], sha256.Sum256([]byte(onDisk))))
	return slices.Contains(b.saved[path], held)
}

// hadAtFirst reports whether a file had this text before the conversation changed it, as a command may have done unseen.
func (s *session) hadAtFirst(path, text string) bool {
	rel, _ := s.app.Workspace.Rel(path)
	changes, _ := s.app.Agent.Changes() // without them the buffer counts as unsaved, which is the safe side
	for _, changed := range changes {
		if changed.Path == rel && changed.Before.Hash != "" {
			data, err := s.app.Store.Content(changed.Before)
			first, isText := s.app.Settings.Tools.Codec.Text(data) // not masked, as the buffer is not
			return err == nil && isText && sameText(text, bare(first))
		}
	}
	return false
}

// bare drops what editors keep outside a buffer's text: the byte order mark, the kind of line ending and the last one.
func bare(text string) string {
	return strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"), "\n")
}

// sameText lets a line in an encoding that only the editor knows match anything.
func sameText(buffer, onDisk string) bool {
	return slices.EqualFunc(strings.Split(buffer, "\n"), strings.Split(onDisk, "\n"), func(held, saved string) bool {
		return held == saved || !utf8.ValidString(saved)
	})
}

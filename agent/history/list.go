package history

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/internal/stored"
)

// Entry describes a saved conversation.
type Entry struct {
	ID      string    `json:"id"`
	Path    string    `json:"path"`
	Title   string    `json:"title"`
	Updated time.Time `json:"updated"`
}

var errNotConversation = errors.New("is not a rein conversation")

// readHeader describes a conversation by its first line. For one that is too new or too large it returns both entry and error.
func readHeader(path string) (Entry, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Entry{}, err
	}
	if !info.Mode().IsRegular() {
		return Entry{}, fmt.Errorf("%s %w", path, errNotConversation)
	}
	file, err := os.Open(path)
	if err != nil {
		return Entry{}, err
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, 1<<16)).ReadBytes('\n') // a short read fails to decode
	var head header
	if json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &head) != nil || head.Format != format {
		return Entry{}, fmt.Errorf("%s %w: its first line must be the header that rein wrote, in UTF-8", path, errNotConversation)
	}
	entry := Entry{ID: ID(path), Path: path, Title: head.Title, Updated: info.ModTime()}
	switch {
	case head.Version > version:
		err = stored.OtherFormat(path, head.Version, version)
	case info.Size() > maxSize:
		err = fmt.Errorf("%s is larger than 1 GiB, the most that rein opens: start a new conversation", path)
	}
	return entry, err
}

// List returns the conversations in dir, the most recently used first.
func List(dir string) ([]Entry, error) {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var entries []Entry
	for _, file := range files {
		if filepath.Ext(file.Name()) != extension {
			continue
		}
		// One that cannot be opened is listed too, so that it is refused by name and not passed over.
		if entry, _ := readHeader(filepath.Join(dir, file.Name())); entry.ID != "" {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return b.Updated.Compare(a.Updated) })
	return entries, nil
}

// Find returns the path of the one conversation in dir whose id is, or contains, id.
func Find(dir, id string) (string, error) {
	entries, err := List(dir)
	if err != nil {
		return "", err
	}
	wanted := strings.ToLower(strings.TrimSpace(id))
	entries = slices.DeleteFunc(entries, func(entry Entry) bool { return !strings.Contains(entry.ID, wanted) })
	if len(entries) == 0 {
		return "", fmt.Errorf("this workspace has no conversation %q: `rein log` lists them", id)
	}
	if len(entries) > 1 {
		return "", fmt.Errorf("%q matches %d conversations: give more of the id, as `rein log` lists it", id, len(entries))
	}
	return entries[0].Path, nil
}

package checkpoint

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
)

// A tree's index file is a log of its updates, which lets the next run skip unchanged files and finish a killed step.

// The flags of an index entry.
const (
	entryExists = 1 << iota
	entryUncovered
	entryLinked
	entryOpaque
)

const entryHeader = 33

// appendEntry writes the lengths of the path and of the hash or link, flags, mode, size, stamp, inode, and the two texts.
func appendEntry(log []byte, path string, n *node) []byte {
	var flags byte
	for bit, on := range []bool{n != nil, n != nil && n.Uncovered, n != nil && n.linked, n != nil && n.opaque} {
		if on {
			flags |= 1 << bit
		}
	}
	if n == nil {
		n = new(node)
	}
	order, text := binary.LittleEndian, n.Hash+n.Link
	log = append(order.AppendUint16(order.AppendUint16(log, uint16(len(path))), uint16(len(text))), flags)
	log = order.AppendUint64(order.AppendUint32(log, uint32(n.Mode)), uint64(n.Size))
	log = order.AppendUint64(order.AppendUint64(log, n.stamp), n.inode)
	return append(append(log, path...), text...)
}

// commit saves updates, which are sorted by path, and applies them. If it fails the tree is as it was.
func (t *tree) commit(updates []update) error {
	end := t.end
	var log []byte
	for batch := range slices.Chunk(updates, 2048) {
		log = log[:0]
		for _, u := range batch {
			log = appendEntry(log, u.path, u.now)
		}
		if _, err := t.index.WriteAt(log, end); err != nil {
			return errors.Join(err, t.index.Truncate(t.end))
		}
		end += int64(len(log))
	}
	t.end, t.logged = end, t.logged+len(updates)
	for _, u := range updates {
		t.set(u.path, u.now)
	}
	return nil
}

// load reads the index up to its last whole entry.
func (t *tree) load(ctx context.Context, name string, blobs *blobs) (err error) {
	t.close()
	*t = tree{folders: map[string]map[string]*node{".": {}}}
	if t.index, err = openPrivate(name); err != nil {
		return err
	}
	order, log := binary.LittleEndian, bufio.NewReaderSize(t.index, 256<<10)
	for ctx.Err() == nil {
		entry, err := log.Peek(entryHeader)
		if err == nil {
			entry, err = log.Peek(entryHeader + int(order.Uint16(entry)) + int(order.Uint16(entry[2:])))
		}
		if err == io.EOF || err == nil && order.Uint16(entry) == 0 {
			return t.index.Truncate(t.end)
		} else if err != nil {
			return err
		}
		var n *node
		flags, pathEnd := entry[4], entryHeader+int(order.Uint16(entry))
		if flags&entryExists != 0 {
			n = &node{stamp: order.Uint64(entry[17:]), inode: order.Uint64(entry[25:]), linked: flags&entryLinked != 0, opaque: flags&entryOpaque != 0}
			n.Mode, n.Size, n.Uncovered = fs.FileMode(order.Uint32(entry[5:])), int64(order.Uint64(entry[9:])), flags&entryUncovered != 0
			if n.Mode.IsRegular() {
				n.Hash = string(entry[pathEnd:])
			} else {
				n.Link = string(entry[pathEnd:])
			}
			if n.stored() && !blobs.has(n.Hash) {
				n.stamp = 0 // so that it is saved again
			}
		}
		t.set(string(entry[entryHeader:pathEnd]), n)
		t.end, t.logged = t.end+int64(len(entry)), t.logged+1
		_, _ = log.Discard(len(entry)) // it has been peeked at
	}
	return ctx.Err()
}

// compact rewrites an index that is mostly out of date. No step is open, so a kill costs only a slower start.
func (t *tree) compact() error {
	if t.logged < 2*t.entries+1000 {
		return nil
	}
	var log []byte
	for _, folder := range slices.SortedFunc(maps.Keys(t.folders), func(a, b string) int { return len(join(a, "")) - len(join(b, "")) }) {
		for name, n := range t.folders[folder] {
			log = appendEntry(log, join(folder, name), n)
		}
	}
	if err := t.index.Truncate(0); err != nil {
		return err
	}
	_, err := t.index.WriteAt(log, 0)
	t.end, t.logged = int64(len(log)), t.entries
	return err
}

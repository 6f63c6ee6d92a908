package checkpoint

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"rein/internal/change"
)

const (
	hashLength = change.HashLength
	keyLength  = hashLength + 16 // a hash, then an offset and a size as little-endian uint64s
	bufferSize = 1 << 20
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// blobs is the content store. NAME.pack holds contents end to end, and NAME.keys says where each is.
// A process appends only to its own pack and reads them all.
type blobs struct {
	dir     string
	loose   looseFiles
	reserve reserve

	appendMu sync.Mutex // guards end, and is held while a content is written there; taken before mu
	end      int64      // of the own pack

	mu        sync.Mutex
	own       *pack
	packs     map[string]*pack    // by name
	locations map[string]location // by hash
	newKeys   []byte              // not yet in the own keys file
}

type pack struct {
	data, keys *os.File
	keysRead   int64 // bytes
}

type location struct {
	pack         *pack
	offset, size int64
}

func (at location) reader() *io.SectionReader {
	return io.NewSectionReader(at.pack.data, at.offset, at.size)
}

// open reads the keys of every pack, and makes one the own.
func (b *blobs) open(own string) error {
	if err := b.openOwn(own); err != nil {
		return err
	}
	if err := b.readNewKeys(); err != nil {
		return err
	}
	for _, at := range b.locations {
		if at.pack == b.own {
			b.end = max(b.end, at.offset+at.size)
		}
	}
	// What a kill left beyond the last key is of no use.
	return errors.Join(b.own.data.Truncate(b.end), b.own.keys.Truncate(b.own.keysRead))
}

func (b *blobs) openOwn(name string) (err error) {
	b.packs, b.locations, b.newKeys, b.end = map[string]*pack{}, map[string]location{}, nil, 0
	b.own, err = b.openPack(name)
	return err
}

func (b *blobs) openPack(name string) (*pack, error) {
	if p := b.packs[name]; p != nil {
		return p, nil
	}
	data, err := openPrivate(filepath.Join(b.dir, name+".pack"))
	if err != nil {
		return nil, err
	}
	keys, err := openPrivate(filepath.Join(b.dir, name+".keys"))
	if err != nil {
		return nil, errors.Join(err, data.Close())
	}
	b.packs[name] = &pack{data: data, keys: keys}
	return b.packs[name], nil
}

func (b *blobs) close() {
	_ = b.flush() // only saves the next run some copying
	for _, p := range b.packs {
		p.data.Close()
		p.keys.Close()
	}
}

// readNewKeys reads the keys that it has not seen yet, in every pack.
func (b *blobs) readNewKeys() error {
	names, err := namesWith(b.dir, ".keys")
	if err != nil {
		return err
	}
	for _, name := range names {
		p, err := b.openPack(name)
		if err != nil {
			return err
		}
		keys := make([]byte, max(0, sizeOf(p.keys)-p.keysRead))
		if _, err := p.keys.ReadAt(keys, p.keysRead); err != nil && err != io.EOF {
			return err
		}
		for packSize := sizeOf(p.data); len(keys) >= keyLength; keys = keys[keyLength:] {
			hash := string(keys[:hashLength])
			at := location{p, int64(byteOrder.Uint64(keys[hashLength:])), int64(byteOrder.Uint64(keys[hashLength+8:]))}
			if at.offset+at.size > packSize { // the content did not reach the disk before a power cut
				break
			}
			// Of two copies the own one counts, or open would cut it off the end of the pack.
			if _, known := b.locations[hash]; !known || p == b.own {
				b.locations[hash] = at
			}
			p.keysRead += keyLength
		}
	}
	return nil
}

// has goes by the keys that have been read.
func (b *blobs) has(hash string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, ok := b.locations[hash]
	return ok
}

// find looks in what other processes have added, too.
func (b *blobs) find(hash string) (location, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if at, ok := b.locations[hash]; ok {
		return at, nil
	}
	if err := b.readNewKeys(); err != nil {
		return location{}, err
	}
	if at, ok := b.locations[hash]; ok {
		return at, nil
	}
	return location{}, change.ErrMissing
}

// putFile is put for a file in the workspace.
func (b *blobs) putFile(ctx context.Context, name string, size int64) (string, int64, error) {
	file, err := os.OpenFile(name, openFlags, 0)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	return b.put(ctx, file, size)
}

// putBytes stores rein's own data or an edit's, which may use the room of the reserve.
func (b *blobs) putBytes(data []byte) (string, error) {
	hash, size := change.Hash(data), int64(len(data))
	if b.has(hash) { // without waiting for a content that is being added
		return hash, nil
	}
	_, _, err := b.add(hash, size, func(w io.Writer) (string, int64, error) {
		_, err := w.Write(data)
		return hash, size, err
	})
	if err != nil {
		return "", err
	}
	return hash, nil
}

// put stores the first size bytes of src, unless they are there already. It returns their hash and how many there were.
func (b *blobs) put(ctx context.Context, src io.ReaderAt, size int64) (string, int64, error) {
	if size > bufferSize {
		return b.putLarge(ctx, src, size)
	}
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	n, err := src.ReadAt(buffer[:size], 0)
	if err != nil && err != io.EOF {
		return "", 0, err
	}
	hash := change.Hash(buffer[:n])
	return b.add(hash, int64(n), func(w io.Writer) (string, int64, error) {
		err := b.reserve.admit(size)
		if err == nil {
			_, err = w.Write(buffer[:n])
		}
		return hash, int64(n), err
	})
}

// putLarge reads src once to see whether it is new. The copy is hashed again, because the file may be changing.
func (b *blobs) putLarge(ctx context.Context, src io.ReaderAt, size int64) (string, int64, error) {
	hash, size, err := copyHashed(ctx, io.Discard, io.NewSectionReader(src, 0, size))
	if err != nil {
		return "", 0, err
	}
	return b.add(hash, size, func(w io.Writer) (string, int64, error) {
		if err := b.reserve.admit(size); err != nil {
			return "", 0, err
		}
		return copyHashed(ctx, w, io.NewSectionReader(src, 0, size))
	})
}

// add appends a content to the own pack if its hash is new. Write returns the hash and size of what it really wrote.
func (b *blobs) add(hash string, size int64, write func(io.Writer) (string, int64, error)) (string, int64, error) {
	b.appendMu.Lock()
	defer b.appendMu.Unlock()
	if b.has(hash) {
		return hash, size, nil
	}
	hash, size, err := write(io.NewOffsetWriter(b.own.data, b.end))
	if err != nil {
		return "", 0, errors.Join(err, b.own.data.Truncate(b.end))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.locations[hash] = location{b.own, b.end, size}
	b.newKeys = append(b.newKeys, hash...)
	b.newKeys = byteOrder.AppendUint64(b.newKeys, uint64(b.end))
	b.newKeys = byteOrder.AppendUint64(b.newKeys, uint64(size))
	b.end += size
	return hash, size, nil
}

// flush lets other processes find the new contents. It comes before any write that names them.
func (b *blobs) flush() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.newKeys) == 0 {
		return nil
	}
	if _, err := b.own.keys.WriteAt(b.newKeys, b.own.keysRead); err != nil {
		return err
	}
	b.own.keysRead += int64(len(b.newKeys))
	b.newKeys = nil
	return nil
}

// Open returns a content, which has yet to be checked against its hash.
func (b *blobs) Open(hash string) (io.ReadCloser, error) {
	at, err := b.find(hash)
	if err != nil {
		return b.loose.open(hash)
	}
	return io.NopCloser(at.reader()), nil
}

// holds reports whether Open would find a content.
func (b *blobs) holds(hash string) bool {
	content, err := b.Open(hash)
	return err == nil && content.Close() == nil
}

// Sync makes the contents outlast a power cut.
func (b *blobs) Sync() error {
	err := b.flush()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.packs {
		err = errors.Join(err, p.data.Sync(), p.keys.Sync())
	}
	return err
}

func (b *blobs) read(hash string) ([]byte, error) {
	var content bytes.Buffer
	if err := change.CopyContent(&content, b, hash); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}

func (b *blobs) size() (total int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.packs {
		total += sizeOf(p.data)
	}
	return total
}

// repack copies the contents to keep into a new pack, and deletes the others only when that is safely on disk.
// It leaves b closed. No other process may have the store open.
func (b *blobs) repack(ctx context.Context, keep map[string]bool) error {
	name := "kept-" + rand.Text()[:8]
	err := b.copyToNewPack(ctx, name, keep)
	b.close()
	if err != nil {
		return errors.Join(err, b.deletePacks(func(other string) bool { return other == name }))
	}
	return b.deletePacks(func(other string) bool { return other != name })
}

func (b *blobs) copyToNewPack(ctx context.Context, name string, keep map[string]bool) error {
	fresh := &blobs{dir: b.dir}
	defer fresh.close()
	if err := fresh.openOwn(name); err != nil {
		return err
	}
	for hash := range keep {
		at, err := b.find(hash)
		if err == nil {
			_, _, err = fresh.put(ctx, at.reader(), at.size)
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return fresh.Sync()
}

func (b *blobs) deletePacks(chosen func(name string) bool) error {
	files, err := os.ReadDir(b.dir) // sorted, so a pack's keys go before it
	for _, file := range files {
		name, extension, _ := strings.Cut(file.Name(), ".")
		if (extension == "keys" || extension == "pack") && chosen(name) {
			err = errors.Join(err, os.Remove(filepath.Join(b.dir, file.Name())))
		}
	}
	return err
}

// copyHashed is io.Copy that stops when ctx ends, and returns the hash of what it copied.
func copyHashed(ctx context.Context, w io.Writer, r io.Reader) (hash string, size int64, err error) {
	return change.CopyHashed(w, contextReader{ctx, r})
}

type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}

// sizeOf moves the file's offset, which no reader or writer here relies on.
func sizeOf(f *os.File) int64 {
	size, _ := f.Seek(0, io.SeekEnd)
	return size
}

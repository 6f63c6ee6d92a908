package checkpoint

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const (
	hashLength = 32              // characters: 192 bits of SHA-256 in base64
	keyLength  = hashLength + 16 // a hash, an offset and a size
	chunkSize  = 1 << 20         // a smaller file is read once, a larger one is hashed and then copied
)

var errMissing = errors.New("the saved content is damaged or has been pruned")

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// blobs is the content store. NAME.pack holds contents end to end, and NAME.keys says where each is.
// A process appends only to its own pack and reads them all.
type blobs struct {
	dir, name string // name is that of the own pack

	mu      sync.Mutex
	extents map[string]extent
	packs   map[string]*pack
	keys    []byte // of own contents, not yet in the keys file

	writing sync.Mutex // of the own pack's end
	end     int64
}

type pack struct {
	data, keys *os.File
	known      int64 // how much of keys has been read
}

// extent is where a content lies.
type extent struct {
	pack         *pack
	offset, size int64
}

func (b *blobs) open() error {
	b.extents, b.packs, b.keys, b.end = map[string]extent{}, map[string]*pack{}, nil, 0
	own, err := b.pack(b.name)
	if err != nil {
		return err
	}
	if err := b.catchUp(); err != nil {
		return err
	}
	for _, at := range b.extents {
		if at.pack == own {
			b.end = max(b.end, at.offset+at.size)
		}
	}
	// What a kill left beyond the last key is of no use.
	return errors.Join(own.data.Truncate(b.end), own.keys.Truncate(own.known))
}

func (b *blobs) pack(name string) (*pack, error) {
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

// catchUp reads the keys that it has not seen yet.
func (b *blobs) catchUp() error {
	files, err := os.ReadDir(b.dir)
	for _, file := range files {
		name, ok := strings.CutSuffix(file.Name(), ".keys")
		if !ok {
			continue
		}
		p, err := b.pack(name)
		if err != nil {
			return err
		}
		keys := make([]byte, max(0, sizeOf(p.keys)-p.known))
		if _, err := p.keys.ReadAt(keys, p.known); err != nil && err != io.EOF {
			return err
		}
		for end := sizeOf(p.data); len(keys) >= keyLength; keys = keys[keyLength:] {
			at := extent{p, int64(binary.LittleEndian.Uint64(keys[hashLength:])), int64(binary.LittleEndian.Uint64(keys[hashLength+8:]))}
			if at.offset+at.size > end { // the content did not reach the disk before a power cut
				break
			}
			if _, twice := b.extents[string(keys[:hashLength])]; !twice || name == b.name {
				b.extents[string(keys[:hashLength])] = at
			}
			p.known += keyLength
		}
	}
	return err
}

func (b *blobs) has(hash string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, ok := b.extents[hash]
	return ok
}

// find looks in what other processes have added, too.
func (b *blobs) find(hash string) (extent, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if at, ok := b.extents[hash]; ok {
		return at, nil
	}
	if err := b.catchUp(); err != nil {
		return extent{}, err
	}
	if at, ok := b.extents[hash]; ok {
		return at, nil
	}
	return extent{}, errMissing
}

// put stores the first size bytes of src, unless they are there already. It returns their hash and how many there were.
func (b *blobs) put(ctx context.Context, src io.ReaderAt, size int64) (string, int64, error) {
	if size <= chunkSize {
		chunk := chunks.Get().(*[chunkSize]byte)
		defer chunks.Put(chunk)
		n, err := src.ReadAt(chunk[:size], 0)
		if err != nil && err != io.EOF {
			return "", 0, err
		}
		sum := sha256.Sum256(chunk[:n])
		hash := hashText(sum[:])
		return b.add(hash, int64(n), func(w io.Writer) (string, int64, error) {
			_, err := w.Write(chunk[:n])
			return hash, int64(n), err
		})
	}
	hash, size, err := copyHashed(ctx, io.Discard, io.NewSectionReader(src, 0, size))
	if err != nil {
		return "", 0, err
	}
	// It is hashed again, because the file may be changing.
	return b.add(hash, size, func(w io.Writer) (string, int64, error) {
		return copyHashed(ctx, w, io.NewSectionReader(src, 0, size))
	})
}

func (b *blobs) add(hash string, size int64, write func(io.Writer) (string, int64, error)) (string, int64, error) {
	b.writing.Lock()
	defer b.writing.Unlock()
	b.mu.Lock()
	_, known := b.extents[hash]
	own := b.packs[b.name]
	b.mu.Unlock()
	if known {
		return hash, size, nil
	}
	hash, size, err := write(io.NewOffsetWriter(own.data, b.end))
	if err != nil {
		return "", 0, errors.Join(err, own.data.Truncate(b.end))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.extents[hash] = extent{own, b.end, size}
	b.keys = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(append(b.keys, hash...), uint64(b.end)), uint64(size))
	b.end += size
	return hash, size, nil
}

// flush lets other processes find the new contents. It comes before any write that names them.
func (b *blobs) flush() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.keys) == 0 {
		return nil
	}
	own := b.packs[b.name]
	if _, err := own.keys.WriteAt(b.keys, own.known); err != nil {
		return err
	}
	own.known, b.keys = own.known+int64(len(b.keys)), nil
	return nil
}

// copyTo writes a content to w and checks it against its hash.
func (b *blobs) copyTo(w io.Writer, hash string) error {
	at, err := b.find(hash)
	if err != nil {
		return err
	}
	got, _, err := copyHashed(context.Background(), w, io.NewSectionReader(at.pack.data, at.offset, at.size))
	if err == nil && got != hash {
		return errMissing
	}
	return err
}

func (b *blobs) read(hash string) ([]byte, error) {
	var content bytes.Buffer
	if err := b.copyTo(&content, hash); err != nil {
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

func (b *blobs) close() {
	_ = b.flush() // only saves the next run some copying
	for _, p := range b.packs {
		p.data.Close()
		p.keys.Close()
	}
}

func copyHashed(ctx context.Context, w io.Writer, r io.Reader) (hash string, size int64, err error) {
	chunk := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(chunk)
	sum := sha256.New()
	for n := int64(1); n > 0 && err == nil; size += n {
		if n, err = io.CopyBuffer(io.MultiWriter(w, sum), io.LimitReader(r, chunkSize), chunk[:]); err == nil {
			err = ctx.Err()
		}
	}
	return hashText(sum.Sum(nil)), size, err
}

func hashText(sum []byte) string { return base64.RawURLEncoding.EncodeToString(sum[:hashLength*3/4]) }

func openPrivate(name string) (*os.File, error) {
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
}

// sizeOf moves the file's offset, which no reader or writer here relies on.
func sizeOf(f *os.File) int64 {
	size, _ := f.Seek(0, io.SeekEnd)
	return size
}

// replaceFile gives a file of the store a new content, all of it or none. Unlike
// [stored.Replace] it does not sync, since the first step waits for it.
func replaceFile(name string, content []byte) error {
	if err := os.WriteFile(name+".new", content, 0o600); err != nil {
		return errors.Join(err, os.RemoveAll(name+".new"))
	}
	return os.Rename(name+".new", name)
}

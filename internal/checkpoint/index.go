package checkpoint

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"rein/internal/change"
)

// index is a snapshot on disk, as a log of updates. It lets the next run skip unchanged files and record a killed command.
type index struct {
	name    string
	file    *os.File
	size    int64
	entries int64 // those that later ones have replaced too
}

// An entry in the index is a little-endian header, then the path, then a file's hash or a symlink's target,
// and last the hash of its attributes if it has any.
// These are the offsets in the header.
const (
	atPathLength = 0  // uint16
	atTextLength = 2  // uint16
	atFlags      = 4  // byte
	atMode       = 5  // uint32
	atSize       = 9  // uint64
	atStamp      = 17 // uint64
	atInode      = 25 // uint64
	headerSize   = 33
)

const (
	flagExists = 1 << iota
	flagUncovered
	flagLinked
	flagExcluded
	flagAttrs
)

var byteOrder = binary.LittleEndian

// open gives visit each whole entry, oldest first, and drops whatever follows the last.
func (x *index) open(ctx context.Context, visit func(rel string, e *entry)) (err error) {
	if x.file, err = openPrivate(x.name); err != nil {
		return err
	}
	log := bufio.NewReaderSize(x.file, 256<<10) // room for the longest entry
	for ctx.Err() == nil {
		data, err := peekEntry(log)
		if errors.Is(err, io.EOF) {
			return x.file.Truncate(x.size)
		} else if err != nil {
			return err
		}
		visit(decodeEntry(data))
		x.size += int64(len(data))
		x.entries++
		_, _ = log.Discard(len(data)) // it has been peeked at
	}
	return ctx.Err()
}

// append saves updates, which are sorted by path: all of them or none.
func (x *index) append(updates []update) error {
	size := x.size
	var log []byte
	for batch := range slices.Chunk(updates, 2048) {
		log = log[:0]
		for _, u := range batch {
			log = appendEntry(log, u.path, u.now)
		}
		if _, err := x.file.WriteAt(log, size); err != nil {
			return errors.Join(err, x.file.Truncate(x.size))
		}
		size += int64(len(log))
	}
	x.size = size
	x.entries += int64(len(updates))
	return nil
}

func (x *index) rewrite(updates []update) error {
	if err := x.file.Truncate(0); err != nil {
		return err
	}
	x.size, x.entries = 0, 0
	return x.append(updates)
}

func (x *index) close() {
	if x.file != nil {
		x.file.Close()
	}
	*x = index{name: x.name}
}

// peekEntry returns io.EOF at half an entry too, and at the zeros that a power cut can leave.
func peekEntry(log *bufio.Reader) ([]byte, error) {
	header, err := log.Peek(headerSize)
	if err != nil {
		return nil, err
	}
	pathLength, textLength := int(byteOrder.Uint16(header[atPathLength:])), int(byteOrder.Uint16(header[atTextLength:]))
	if pathLength == 0 {
		return nil, io.EOF
	}
	return log.Peek(headerSize + pathLength + textLength)
}

func decodeEntry(data []byte) (rel string, e *entry) {
	pathEnd := headerSize + int(byteOrder.Uint16(data[atPathLength:]))
	rel, flags := string(data[headerSize:pathEnd]), data[atFlags]
	if flags&flagExists == 0 {
		return rel, nil
	}
	e = &entry{
		Version: change.Version{
			Mode:      fs.FileMode(byteOrder.Uint32(data[atMode:])),
			Size:      int64(byteOrder.Uint64(data[atSize:])),
			Uncovered: flags&flagUncovered != 0,
		},
		stamp:    byteOrder.Uint64(data[atStamp:]),
		inode:    byteOrder.Uint64(data[atInode:]),
		linked:   flags&flagLinked != 0,
		excluded: flags&flagExcluded != 0,
	}
	if flags&flagAttrs != 0 {
		at := max(pathEnd, len(data)-hashLength)
		data, e.Attrs = data[:at], string(data[at:])
	}
	if e.Mode.IsRegular() {
		e.Hash = string(data[pathEnd:])
	} else {
		e.Link = string(data[pathEnd:])
	}
	return rel, e
}

func appendEntry(log []byte, rel string, e *entry) []byte {
	var header [headerSize]byte
	byteOrder.PutUint16(header[atPathLength:], uint16(len(rel)))
	var text string
	if e != nil {
		text = e.Hash + e.Link + e.Attrs // at most one of the first two is set
		byteOrder.PutUint16(header[atTextLength:], uint16(len(text)))
		header[atFlags] = flagExists | flagIf(e.Uncovered, flagUncovered) | flagIf(e.linked, flagLinked) | flagIf(e.excluded, flagExcluded) |
			flagIf(e.Attrs != "", flagAttrs)
		byteOrder.PutUint32(header[atMode:], uint32(e.Mode))
		byteOrder.PutUint64(header[atSize:], uint64(e.Size))
		byteOrder.PutUint64(header[atStamp:], e.stamp)
		byteOrder.PutUint64(header[atInode:], e.inode)
	}
	log = append(log, header[:]...)
	log = append(log, rel...)
	return append(log, text...)
}

func flagIf(on bool, flag byte) byte {
	if on {
		return flag
	}
	return 0
}

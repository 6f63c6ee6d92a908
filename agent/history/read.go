package history

import (
	"bytes"
	"context"
	"encoding/json"
	"os"

	fast "github.com/segmentio/encoding/json"

	"rein/internal/parallel"
)

// maxSize bounds what is read into memory; a conversation of 5,000 steps has about 15 MB.
const maxSize = 1 << 30

// Record is one line after the header.
type Record interface {
	// Whole reports whether the line has all that its kind needs.
	Whole() bool
}

// Contents is what a conversation's file holds.
type Contents[R Record] struct {
	Records []R
	// Damaged lists the numbers of lines that could not be read. A torn last line is not among them.
	Damaged []int

	title        string
	intactSize   int64 // the file's size without a torn last line
	unterminated bool  // the last line is whole but for its newline
}

// Read loads the conversation at path.
func Read[R Record](path string) (Contents[R], error) {
	var contents Contents[R]
	entry, err := readHeader(path)
	if err != nil {
		return contents, err
	}
	contents.title = entry.Title
	data, err := os.ReadFile(path)
	if err != nil {
		return contents, err
	}
	if last := data[bytes.LastIndexByte(data, '\n')+1:]; json.Valid(last) {
		contents.unterminated = true
	} else {
		data = data[:len(data)-len(last)]
	}
	contents.intactSize = int64(len(data))

	lines := bytes.Split(data, []byte{'\n'})[1:]
	records, whole := decode[R](lines)
	contents.Records = records[:0]
	for i := range records {
		if whole[i] {
			contents.Records = append(contents.Records, records[i])
		} else if len(bytes.TrimSpace(lines[i])) > 0 {
			contents.Damaged = append(contents.Damaged, i+2)
		}
	}
	return contents, nil
}

// decode uses several cores and the faster library, because decoding is most of the time that a long conversation takes to open.
func decode[R Record](lines [][]byte) (records []R, whole []bool) {
	records, whole = make([]R, len(lines)), make([]bool, len(lines))
	_ = parallel.Each(context.Background(), len(lines), func(i int) error { // a bad line is marked, and is no failure
		whole[i] = unmarshal(lines[i], &records[i]) == nil && records[i].Whole()
		return nil
	})
	return records, whole
}

// unmarshal leaves a line with very many brackets to the standard library, since the faster one sets no limit on nesting.
func unmarshal[R Record](line []byte, into *R) error {
	if bytes.Count(line, []byte("["))+bytes.Count(line, []byte("{")) > 10_000 {
		return json.Unmarshal(line, into)
	}
	return fast.Unmarshal(line, into)
}

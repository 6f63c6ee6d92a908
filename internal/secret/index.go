package secret

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"sync"
)

const (
	filterSize = 14 // the filter has 2^14 words
	// pieceLength is the length of the pieces of a random value that are hidden on their own, so that the value
	// stays hidden when something has cut or wrapped it. One starts every pieceStep bytes.
	pieceLength, pieceStep = randomLength, 4
	// maxPieces bounds their memory. Past it, only whole values are added.
	maxPieces = 200_000
)

// index finds known values in text, at a cost that does not depend on how many there are: at each place it
// looks up the next few bytes, the head. It is safe for concurrent use.
type index struct {
	mu      sync.RWMutex
	filter  []uint64         // two bits for each head, which rule out nearly every place
	lengths map[uint64][]int // of the entries with each head
	entries map[string]bool  // true for a whole value, false for a piece
	sorted  []string         // the whole values
}

// add takes in values, also as JSON and URLs escape them.
func (x *index) add(values []string) {
	if len(values) == 0 {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.filter == nil {
		x.filter, x.lengths, x.entries = make([]uint64, 1<<filterSize), map[uint64][]int{}, map[string]bool{}
	}
	known := len(x.sorted)
	for _, value := range values {
		if x.entries[value] || strings.ContainsAny(value, "\r\n") || strings.Contains(Masked, value) || strings.Contains(value, Masked) {
			continue
		}
		value = strings.Clone(value) // or it would keep all of its file in memory
		for _, form := range spellings(value) {
			if len(form) >= shortest && !x.entries[form] {
				x.put(form, true)
				x.sorted = append(x.sorted, form)
			}
		}
		for at := 0; at < len(value) && len(value) > pieceLength && len(x.entries) < maxPieces; at += pieceStep {
			start := min(at, len(value)-pieceLength)
			if piece := value[start : start+pieceLength]; looksRandom(piece) {
				x.put(piece, false)
			}
		}
	}
	if len(x.sorted) > known {
		slices.Sort(x.sorted)
	}
}

func spellings(value string) []string {
	if runEnd(value, 0, "-_.") == len(value) {
		return []string{value}
	}
	quoted, _ := json.Marshal(value) // a string always encodes
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value)
	return []string{value, escaped, strings.ReplaceAll(escaped, "/", `\/`), string(quoted[1 : len(quoted)-1]), url.QueryEscape(value)}
}

func (x *index) put(entry string, whole bool) {
	x.entries[entry] = x.entries[entry] || whole
	var head uint64
	for i := range shortest {
		head = nextHead(head, entry[i])
	}
	word, bits := inFilter(head)
	x.filter[word] |= bits
	if !slices.Contains(x.lengths[head], len(entry)) {
		x.lengths[head] = append(x.lengths[head], len(entry))
	}
}

// nextHead moves a head on by one byte.
func nextHead(head uint64, b byte) uint64 { return (head<<8 | uint64(b)) & (1<<(8*shortest) - 1) }

// inFilter hashes a head to its place in the filter.
func inFilter(head uint64) (word, bits uint64) {
	hash := head * 0x9E3779B97F4A7C15
	return hash >> (64 - filterSize), 1<<(hash>>44&63) | 1<<(hash>>38&63)
}

// find returns every place at which an entry stands.
func (x *index) find(text string) (found []span) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if x.filter == nil {
		return nil
	}
	var head uint64
	for i := range len(text) {
		head = nextHead(head, text[i])
		start := i + 1 - shortest
		if word, bits := inFilter(head); x.filter[word]&bits != bits || start < 0 {
			continue
		}
		for _, length := range x.lengths[head] {
			end := min(start+length, len(text))
			if _, ok := x.entries[text[start:end]]; ok && (end-start >= MinLength || standsAlone(text, start, end)) {
				found = append(found, span{start, end})
			}
		}
	}
	return found
}

// standsAlone tells a short value from the same few characters inside a hash.
func standsAlone(text string, start, end int) bool {
	return startsWord(text, start) && (end == len(text) || !isAlphanumeric(text[end]))
}

// unfinished returns where a value starts that more text could complete, or the length of text.
// The last letters of a word are not taken for one: too many words end as some value starts.
func (x *index) unfinished(text string) int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for at := strings.LastIndexByte(text, '\n') + 1; at < len(text); at++ {
		next, whole := slices.BinarySearch(x.sorted, text[at:])
		if whole {
			next++
		}
		if next < len(x.sorted) && strings.HasPrefix(x.sorted[next], text[at:]) && (len(text)-at > 3 || startsWord(text, at)) {
			return at
		}
	}
	return len(text)
}

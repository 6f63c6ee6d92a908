package change

import "io/fs"

// Set is changes that are yet to be made, and the contents that they name. The zero value is an empty set.
type Set struct {
	Changes []Change

	contents map[string][]byte // by hash
}

// Add keeps a file's content in the set and returns its Version. In an After, mode 0 is the system's default for a new file.
func (s *Set) Add(data []byte, mode fs.FileMode) Version {
	if s.contents == nil {
		s.contents = map[string][]byte{}
	}
	hash := Hash(data)
	s.contents[hash] = data
	return Version{Mode: mode, Hash: hash, Size: int64(len(data))}
}

// Content returns what Add was given for a version.
func (s *Set) Content(v Version) (data []byte, found bool) {
	data, found = s.contents[v.Hash]
	return data, found
}

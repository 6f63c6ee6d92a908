package checkpoint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rein/internal/change"
)

// A SQLite database in WAL mode is three files: app.db, its log app.db-wal, and the log's index app.db-shm.
// Restoring some of them without the others would corrupt it.
const (
	logSuffix   = "-wal"
	indexSuffix = "-shm"
)

func databaseOf(rel string) string {
	return strings.TrimSuffix(strings.TrimSuffix(rel, logSuffix), indexSuffix)
}

// isLiveIndex reports whether a path is the index of a log. A mere read changes it, so it is never restored, only reset.
func (w workspace) isLiveIndex(rel string) bool {
	isFile := func(rel string) bool {
		e, _ := w.stat(rel, nil, noSize)
		return e.version().Hash != ""
	}
	return strings.HasSuffix(rel, indexSuffix) && isFile(rel) && isFile(databaseOf(rel)+logSuffix)
}

// keepDatabasesWhole makes a conflict in one of a database's files a conflict in all.
func (k *checker) keepDatabasesWhole() {
	for _, rel := range slices.Collect(maps.Keys(k.conflicts)) {
		database := databaseOf(rel)
		for _, part := range []string{database, database + logSuffix, database + indexSuffix} {
			if _, changing := k.todo[part]; changing {
				delete(k.todo, part)
				k.block(part, fmt.Errorf("it is one database with %s", rel))
			}
		}
	}
}

// withIndexesReset adds changes that fill with zeros the index of each database that changes. A program that has the
// database open then builds its index again from the log, as it does after a crash.
func (s *Store) withIndexesReset(changes []change.Change) ([]change.Change, error) {
	var resets []change.Change
	for _, c := range changes {
		index := databaseOf(c.Path) + indexSuffix
		if _, changing := change.Index(changes, index); changing || !c.Before.Stored() || !c.After.Stored() || !s.workspace.isLiveIndex(index) {
			continue
		}
		e, err := s.workspace.read(s.ctx, index)
		if err != nil {
			return nil, err
		}
		reset := change.Change{Path: index, Before: e.version(), After: e.version(), InPlace: true}
		if reset.After.Hash, err = s.blobs.putBytes(make([]byte, reset.After.Size)); err != nil {
			return nil, err
		}
		resets = append(resets, reset)
	}
	return change.Merge(changes, resets), nil
}

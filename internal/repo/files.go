package repo

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/textfile"
)

// FileKind says what a path in a git folder is for.
type FileKind int

// The kinds.
const (
	Setting FileKind = iota // config, a hook, or anything unknown: git may run what it says
	Object                  // named by its content, so it never changes
	Index
	Ref     // HEAD, and all that holds branches, tags and the stash
	Scratch // logs, locks and leftovers, which alone mean nothing
	State   // the rest of git's own bookkeeping, such as a merge that is under way
)

// OwnFolder takes a path within a git folder, which starts with a slash. If the path is in the git folder of a submodule
// or a worktree, it returns that: "/modules/libs/a" for "/modules/libs/a/refs/heads/main". Otherwise it returns "".
func OwnFolder(rel string) string {
	names := strings.Split(rel, "/")
	if len(names) < 4 || names[1] != "modules" && names[1] != "worktrees" {
		return ""
	}
	end := len(names) - 1
	if at := slices.IndexFunc(names[3:], func(name string) bool { return slices.Contains(gitSubfolders, name) }); at >= 0 {
		end = 3 + at
	}
	return strings.Join(names[:end], "/")
}

// KindOf takes a path as OwnFolder does.
func KindOf(rel string) FileKind {
	rel = strings.TrimPrefix(rel, OwnFolder(rel)+"/")
	first, _, _ := strings.Cut(rel, "/")
	switch {
	case first == "hooks", strings.HasSuffix(rel, "alternates") && first == "objects":
		return Setting
	case strings.HasSuffix(rel, ".lock"), rel == "ORIG_HEAD", rel == "AUTO_MERGE", rel == "COMMIT_EDITMSG":
		return Scratch
	case strings.HasPrefix(rel, "objects/info"), strings.HasPrefix(rel, "objects/pack/multi-pack-index"):
		return State
	case first == "objects", first == "lfs", strings.HasPrefix(rel, "sharedindex."):
		return Object
	case rel == "index":
		return Index
	case first == "refs", first == "reftable", rel == "packed-refs", rel == "HEAD", rel == "logs/refs/stash":
		return Ref
	case first == "logs":
		return Scratch
	case first != "info" && slices.Contains(gitSubfolders, first), rel == "info/refs", rel == "shallow", rel == "gc.log":
		return State
	case rel == first && rel != "" && rel == strings.ToUpper(rel): // MERGE_HEAD and its like
		return State
	}
	return Setting
}

var gitSubfolders = []string{"objects", "refs", "reftable", "logs", "hooks", "info", "lfs", "rr-cache", "rebase-merge", "rebase-apply", "sequencer"}

// StagesSame reports whether two contents of an index have the same entries.
func StagesSame(commonDir string, a, b []byte) bool {
	return StagedSum(commonDir, a) == StagedSum(commonDir, b)
}

// StagedSum is a checksum of the mode, object and name of each entry in git's index; see gitformat-index(5).
// It leaves out the times and sizes, which `git status` rewrites without staging anything.
func StagedSum(commonDir string, index []byte) (sum uint32) {
	const headerSize, atMode, atObject, hasMoreFlags = 12, 24, 40, 0x40
	if len(index) < headerSize {
		return 0
	}
	version, count := binary.BigEndian.Uint32(index[4:]), binary.BigEndian.Uint32(index[8:])
	atFlags := atObject + hashSize(commonDir)
	for rest := index[headerSize:]; count > 0 && len(rest) > atFlags+4; count-- {
		atName := atFlags + 2
		if rest[atFlags]&hasMoreFlags != 0 {
			atName += 2
		}
		if version == 4 { // a number comes first: how much of the previous name to drop
			_, length := binary.Uvarint(rest[atName:])
			atName += max(length, 0)
		}
		end := atName + bytes.IndexByte(rest[atName:], 0)
		sum = crc32.Update(sum, crc32.IEEETable, rest[atMode:atMode+4])
		sum = crc32.Update(sum, crc32.IEEETable, rest[atObject:end])
		next := end + 1
		if version < 4 {
			next = (next + 7) &^ 7
		}
		rest = rest[min(next, len(rest)):]
	}
	return sum
}

func hashSize(commonDir string) int {
	if config, _ := textfile.ReadFile(filepath.Join(commonDir, "config"), textfile.MaxSize); bytes.Contains(config, []byte("objectformat = sha256")) {
		return 32
	}
	return 20
}

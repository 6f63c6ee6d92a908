package rehearsal

import (
	"os"
	"path"

	"rein/internal/change"
	"rein/internal/shell/seal"
)

// An overlay parts a file from its other names as soon as a command writes to it, renames it or links to it.
// Landing joins them again.

// isWrittenThroughLink tells `echo >> a`, which changes all of a's names, from `sed -i a`, which gives that name a new file.
// In an ignored folder the other names are some store's, as pnpm's, which must not change.
func (p *pair) isWrittenThroughLink(copied *seal.Copy) bool {
	return p.Group() == "" && !p.bulk && sharedInode(p.realInfo) != 0 && isFile(p.upperInfo) && (!copied.Replaced[p.real] || isCopiedUp(p.upper))
}

// sources returns, by path, the file that each pair's new version is to be a name of.
func (o *Outcome) sources(pairs []*pair) map[string]string {
	type content struct {
		change.Version
		time int64
	}
	byInode, renamed := map[uint64]string{}, map[content]string{}
	for _, p := range o.same { // `ln a b` brings an unchanged a into the copy
		if inode := sharedInode(p.upperInfo); inode != 0 && o.isRealUnchanged(p) {
			byInode[inode] = p.real
		}
	}
	for _, p := range pairs {
		if inode := sharedInode(p.upperInfo); inode != 0 && p.InPlace {
			byInode[inode] = p.real
		}
		if sharedInode(p.realInfo) != 0 && p.Before.Stored() && !p.After.Exists() {
			renamed[content{p.Before, p.realInfo.ModTime().UnixNano()}] = p.real
		}
	}
	sources := map[string]string{}
	for _, p := range pairs {
		if p.upperInfo == nil || p.After.Link != "" {
			continue
		}
		source, inode := p.upper, sharedInode(p.upperInfo)
		switch from := renamed[content{p.After, p.upperInfo.ModTime().UnixNano()}]; {
		case p.InPlace, p.isBelowReplacedFile(pairs): // the real file may be gone by the time that it is needed
		case byInode[inode] != "":
			source = byInode[inode]
		case from != "" && isCopiedUp(p.upper):
			source = from
		}
		if sources[p.Path] = source; inode != 0 && byInode[inode] == "" {
			byInode[inode] = source
		}
	}
	return sources
}

// isRealUnchanged reports whether the real file is still the one that the command saw.
func (o *Outcome) isRealUnchanged(p *pair) bool {
	info, err := os.Lstat(p.real)
	return err == nil && isFile(info) && !changedSince(info, o.started)
}

// inPlaceOnce lets one content be written through the names of one real file. A name that is to hold another is parted from them.
func inPlaceOnce(pairs []*pair) {
	written := map[uint64]change.Version{}
	for _, p := range pairs {
		if inode := sharedInode(p.realInfo); p.InPlace && written[inode].Exists() {
			p.InPlace = written[inode] == p.After
		} else if p.InPlace {
			written[inode] = p.After
		}
	}
}

func (p *pair) isBelowReplacedFile(pairs []*pair) bool {
	for above := find(pairs, path.Dir(p.Path)); above != nil; above = find(pairs, path.Dir(above.Path)) {
		if above.Before.Exists() && !above.Before.Mode.IsDir() {
			return true
		}
	}
	return false
}

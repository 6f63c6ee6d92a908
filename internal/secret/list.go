package secret

import (
	"context"
	"io/fs"
	"slices"

	"rein/internal/folders"
)

func newFolderCache() *folders.Cache {
	return &folders.Cache{Pick: func(path string, entry fs.DirEntry) bool { return !entry.IsDir() && kindOf(path) != ordinary }}
}

// File is a secret file, a masked one, or a link, which may lead to either.
type File struct {
	Path   string
	Link   bool
	Masked bool // see [IsMaskedFile]
}

// Files lists the secret files, the masked ones and the links below a folder as they are now, ignored or not, the nearest first.
// It stays out of the folders for which enter, unless nil, is false. It fails with [folders.ErrTooMany], or when ctx ends.
func (k *Keeper) Files(ctx context.Context, dir string, enter func(dir string) bool) (found []File, err error) {
	cache := newFolderCache()
	if k != nil {
		cache = k.folders
	}
	err = cache.WalkAll(ctx, dir, enter, func(f *folders.Folder) {
		for _, path := range f.Picked {
			if masked := IsMaskedFile(path); !slices.Contains(f.Links, path) && (masked || IsFile(path)) {
				found = append(found, File{Path: path, Masked: masked})
			}
		}
		for _, path := range f.Links {
			found = append(found, File{Path: path, Link: true})
		}
	})
	return found, err
}

package checkpoint

import (
	"context"
	"path"

	"rein/internal/repo"
)

// trackedFolders returns the folders under root that hold files which git tracks. Without git or a repository there are none.
func trackedFolders(ctx context.Context, root string) map[string]bool {
	files, _ := repo.Query(ctx, root, "ls-files", "-z")
	folders := map[string]bool{".": true}
	for _, file := range files {
		for folder := path.Dir(file); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return folders
}

package checkpoint

import (
	"context"
	"os"
	"os/exec"
	"path"
	"strings"
)

// trackedFolders returns the folders under root that hold files which git tracks. Without git or a repository there are none.
func trackedFolders(ctx context.Context, root string) map[string]bool {
	// A folder's own git settings can name programs: a monitor, or a transport to fetch what a partial clone lacks.
	git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=", "ls-files", "-z")
	git.Dir, git.Env = root, append(os.Environ(), "GIT_ALLOW_PROTOCOL=")
	files, _ := git.Output()
	folders := map[string]bool{".": true}
	for file := range strings.SplitSeq(string(files), "\x00") {
		for folder := path.Dir(file); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return folders
}

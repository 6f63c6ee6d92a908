package repo

import (
	"context"
	"os"
	"os/exec"
	"strings"
)

// Query runs a reading command of git's in dir, and splits its output at each NUL.
func Query(ctx context.Context, dir string, args ...string) ([]string, error) {
	out, err := Command(ctx, dir, args...).Output()
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 }), err
}

// Command lets git start no monitor, and no transport for what a partial clone lacks: a folder's own settings can name programs.
// It loads no translations, which takes time and would change what rein reads.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	settings := []string{"-c", "core.fsmonitor=", "-c", "diff.autoRefreshIndex=false"}
	git := exec.CommandContext(ctx, "git", append(settings, args...)...)
	git.Dir, git.Env = dir, append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "LC_ALL=C")
	return git
}

package repo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/textfile"
)

// Change is one line of git's short status.
type Change struct {
	Code string // two letters, such as " M" or "??"
	Path string
	Dir  bool // a whole folder that is untracked
}

// Status lists what differs from HEAD in dir, a folder of the repository at root.
// It takes no lock, and runs no program that the repository's settings name.
func Status(ctx context.Context, root, dir string) ([]Change, error) {
	var args []string
	if mayNamePrograms(root) {
		var err error
		if args, err = withoutFilters(ctx, dir); err != nil {
			return nil, err
		}
	}
	args = append(args,
		"-c", "core.hooksPath="+os.DevNull,
		"--no-optional-locks",
		"--work-tree="+root, // core.worktree could have git list any other folder
		"status", "--porcelain", "-z", "--no-renames",
		"--ignore-submodules=dirty", // a look inside one would follow its settings
		"--", ".",
	)
	lines, err := Query(ctx, dir, args...)
	if err != nil {
		return nil, err
	}
	changes := make([]Change, 0, len(lines))
	for _, line := range lines {
		if len(line) > 3 {
			changes = append(changes, Change{Code: line[:2], Path: filepath.Join(root, line[3:]), Dir: strings.HasSuffix(line, "/")})
		}
	}
	return changes, nil
}

// mayNamePrograms reports whether a repository's own settings could have git run a filter. Few do, and asking git costs a process.
func mayNamePrograms(root string) bool {
	data, err := textfile.ReadFile(filepath.Join(CommonDir(root), "config"), 1<<20)
	settings := strings.ToLower(string(data))
	return err != nil || slices.ContainsFunc([]string{"[filter", "[include", "[lfs", "worktreeconfig"}, func(word string) bool {
		return strings.Contains(settings, word)
	})
}

// withoutFilters returns the options that switch off every filter in git's settings.
// To see whether a touched file has changed, git would otherwise run it through its filter.
func withoutFilters(ctx context.Context, dir string) (options []string, err error) {
	keys, err := Query(ctx, dir, "config", "--list", "--name-only", "-z")
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if !strings.HasPrefix(key, "filter.") {
			continue
		}
		if strings.Contains(key, "=") { // -c would end the key there
			return nil, fmt.Errorf("the setting %q cannot be switched off", key)
		}
		options = append(options, "-c", key+"=")
	}
	return options, nil
}

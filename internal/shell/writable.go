package shell

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/paths"
	"rein/internal/repo"
	"rein/internal/textfile"
)

// folder is a place that a command confined to the workspace may write to.
type folder struct {
	path   string
	create bool // rein makes it if it is missing, since the command could not
}

// caches are the folders that build tools fill, by the programs that use them and the variable that moves them.
// Never a tool's whole home: that also holds its settings and the programs it installs.
var caches = []struct{ programs, variable, path string }{
	{"go", "GOCACHE", "$XDG_CACHE_HOME/go-build"},
	{"go", "GOMODCACHE", "$GOPATH/pkg/mod"},
	{"go", "", "$GOPATH/pkg/sumdb"},
	{"golangci-lint", "GOLANGCI_LINT_CACHE", "$XDG_CACHE_HOME/golangci-lint"},
	{"staticcheck", "STATICCHECK_CACHE", "$XDG_CACHE_HOME/staticcheck"},
	{"npm", "npm_config_cache", "$HOME/.npm"},
	{"npm", "", "$XDG_CACHE_HOME/node-gyp"},
	{"corepack", "COREPACK_HOME", "$XDG_CACHE_HOME/node/corepack"},
	{"pnpm", "", "$XDG_DATA_HOME/pnpm/store"},
	{"pnpm", "", "$XDG_CACHE_HOME/pnpm"},
	{"yarn", "YARN_CACHE_FOLDER", "$XDG_CACHE_HOME/yarn"},
	{"yarn", "", "$HOME/.yarn/berry"},
	{"bun", "BUN_INSTALL_CACHE_DIR", "$HOME/.bun/install/cache"},
	{"deno", "DENO_DIR", "$XDG_CACHE_HOME/deno"},
	{"pip pip3", "PIP_CACHE_DIR", "$XDG_CACHE_HOME/pip"},
	{"uv", "UV_CACHE_DIR", "$XDG_CACHE_HOME/uv"},
	{"poetry", "POETRY_CACHE_DIR", "$XDG_CACHE_HOME/pypoetry"},
	{"cargo", "", "$CARGO_HOME/registry"},
	{"cargo", "", "$CARGO_HOME/git"},
	{"mvn", "", "$HOME/.m2/repository"},
	{"gradle", "", "$HOME/.gradle/caches"},
	{"gradle", "", "$HOME/.gradle/wrapper"},
	{"gradle", "", "$HOME/.gradle/daemon"},
	{"gradle", "", "$HOME/.gradle/native"},
	{"gradle", "", "$HOME/.gradle/.tmp"},
	{"dotnet", "NUGET_PACKAGES", "$HOME/.nuget/packages"},
	{"composer", "COMPOSER_CACHE_DIR", "$XDG_CACHE_HOME/composer"},
	{"ccache", "CCACHE_DIR", "$XDG_CACHE_HOME/ccache"},
	{"zig", "ZIG_GLOBAL_CACHE_DIR", "$XDG_CACHE_HOME/zig"},
}

func writableFolders(options Options) []folder { return outermost(wantedFolders(options)) }

// outermost returns the folders without those that lie inside another, which covers them already.
// A command could replace such an inner folder by a link, and the next command could then write where that leads.
func outermost(all []folder) []folder {
	return slices.DeleteFunc(slices.Clone(all), func(f folder) bool {
		return slices.ContainsFunc(all, func(other folder) bool {
			return paths.Contains(other.path, f.path) && !paths.Contains(f.path, other.path)
		})
	})
}

// wantedFolders lists the workspace, its repository, the temporary folders and the build caches.
func wantedFolders(options Options) []folder {
	home := lookup(options.Env, "HOME")
	temp := cmp.Or(lookup(options.Env, "TMPDIR"), "/tmp")
	folders := []folder{{path: options.Dir}, {path: temp}}
	if git := gitFolder(options.Dir); git != "" {
		folders = append(folders, folder{path: git})
	}
	for _, path := range paths.Temporary() {
		if path != temp && !paths.Contains(path, home) {
			folders = append(folders, folder{path: path})
		}
	}
	if home == "" {
		return folders
	}
	return append(folders, cacheFolders(options.Env, home)...)
}

// cacheFolders returns the caches of the build tools that are in use. It leaves out one that is set to contain
// the home folder or a folder on PATH, since a command could plant a program there.
func cacheFolders(env []string, home string) (folders []folder) {
	programs := filepath.SplitList(lookup(env, "PATH"))
	defaults := map[string]string{"XDG_CACHE_HOME": ".cache", "XDG_DATA_HOME": ".local/share", "GOPATH": "go", "CARGO_HOME": ".cargo"}
	// `go env -w` keeps its settings in a file.
	settings := cmp.Or(lookup(env, "XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	goEnvFile, _ := filepath.EvalSymlinks(filepath.Join(settings, "go", "env"))
	goEnv, _ := textfile.ReadFile(goEnvFile, 1<<20)
	env = append(strings.Split(string(goEnv), "\n"), env...)
	base := func(name string) string {
		first, _, _ := strings.Cut(lookup(env, name), string(filepath.ListSeparator))
		return cmp.Or(first, filepath.Join(home, defaults[name]))
	}
	for _, cache := range caches {
		path := cmp.Or(lookup(env, cache.variable), lookup(env, strings.ToUpper(cache.variable)), os.Expand(cache.path, base))
		_, err := os.Stat(path)
		if !filepath.IsAbs(path) || err != nil && !installed(cache.programs, programs) {
			continue
		}
		if !paths.Contains(path, home) && !slices.ContainsFunc(programs, func(dir string) bool { return paths.Contains(path, dir) }) {
			folders = append(folders, folder{path: path, create: true})
		}
	}
	return folders
}

func installed(names string, dirs []string) bool {
	for name := range strings.FieldsSeq(names) {
		for _, dir := range dirs {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				return true
			}
		}
	}
	return false
}

// gitFolder returns the git folder that a commit in dir writes to, or "".
// A .git file may point anywhere, so it counts only if its target points back. A submodule's does not, and its
// data is then found in the repository above.
func gitFolder(dir string) string {
	for root := repo.Root(dir); root != ""; root = repo.Above(root) {
		git := filepath.Join(root, ".git")
		if info, err := os.Lstat(git); err == nil && info.IsDir() {
			return git
		}
		if own := repo.Pointer(git); filepath.Base(filepath.Dir(own)) == "worktrees" && repo.Pointer(filepath.Join(own, "gitdir")) == git {
			return filepath.Dir(filepath.Dir(own))
		}
	}
	return ""
}

package shell

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/paths"
	"rein/internal/repo"
	"rein/internal/secret"
	"rein/internal/shell/seal"
	"rein/internal/textfile"
)

// systemFolders hold the machine's programs and their settings.
var systemFolders = strings.Fields("/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix/store /gnu/store /var/lib/dpkg /home/linuxbrew/.linuxbrew")

// routinePaths are what the C library and runtimes look for in every program. /etc/resolv.conf may be a link to anywhere.
var routinePaths = strings.Fields(`/sys /.dockerenv /run/.containerenv /dev/log /var/run/nscd /run/systemd /var/lib/sss /var/db
	/var/cache/fontconfig /etc/resolv.conf`)

// toolsTemp are the beginnings of the names under which tools keep their own files in a temporary folder from run to run.
var toolsTemp = strings.Fields(`pytest-of- node-compile-cache v8-compile-cache jest tsx- ts-node- metro- haste-map- playwright-
	hsperfdata_ golangci-lint.lock`)

// toolchains are where version managers and installers keep programs, by the variable that moves them and their usual place.
// Never a folder that also holds a login, as ~/.cargo and ~/.local/share do.
var toolchains = []struct{ variable, path string }{
	{"GOROOT", ""}, {"RUSTUP_HOME", ".rustup"}, {"JAVA_HOME", ".sdkman/candidates"}, {"DOTNET_ROOT", ""}, {"ANDROID_HOME", ""},
	{"PYENV_ROOT", ".pyenv"}, {"VIRTUAL_ENV", ""}, {"CONDA_PREFIX", ""}, {"PYTHONUSERBASE", ".local/lib"},
	{"UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"}, {"UV_TOOL_DIR", ".local/share/uv/tools"},
	{"PIPX_HOME", ".local/share/pipx"}, {"WORKON_HOME", ".local/share/virtualenvs"},
	{"NVM_DIR", ".nvm"}, {"FNM_DIR", ".local/share/fnm"}, {"VOLTA_HOME", ".volta"}, {"PLAYWRIGHT_BROWSERS_PATH", ".cache/ms-playwright"},
	{"RBENV_ROOT", ".rbenv"}, {"GEM_HOME", ""}, {"ASDF_DATA_DIR", ".asdf"}, {"MISE_DATA_DIR", ".local/share/mise"},
}

// searchPaths are the variables that add to the system's libraries, headers, terminals, languages and certificates, so that programs
// look there unasked. Not those such as PYTHONPATH, which often name another project.
const searchPaths = `LD_LIBRARY_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH PKG_CONFIG_PATH TERMINFO TERMINFO_DIRS LOCPATH
	SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE`

// sight is what a sealed command sees, and what that was worked out from.
type sight struct {
	seal.View
	opened      []string
	secretFiles []string // among the toolchains
	options     Options
	sources     map[string]fs.FileInfo // nil for one that was missing
}

func newSight(options Options, opened []string) (*sight, error) {
	home := lookup(options.Env, "HOME")
	if !filepath.IsAbs(home) {
		return nil, errors.New("HOME is not set: set it to your home folder")
	}
	s := &sight{opened: opened, options: options, sources: map[string]fs.FileInfo{}, View: seal.View{
		System: systemFolders, Shown: slices.Clone(opened), Private: options.Seal.Private, Home: home,
		Temp: paths.Temporary(), Texts: map[string]string{},
	}}
	if temp := lookup(options.Env, "TMPDIR"); filepath.IsAbs(temp) && !paths.Contains(temp, home) {
		s.Temp = append(s.Temp, temp)
	}
	if err := s.addRepository(); err != nil {
		return nil, err
	}
	s.addToolchains()
	s.addSettings()
	s.addSettingsAbove()
	s.Empty = []string{s.place("XDG_CACHE_HOME", ".cache")}
	for _, cache := range cacheFolders(options.Env, home) {
		s.Caches = append(s.Caches, cache.path)
	}
	cargo := s.place("CARGO_HOME", ".cargo")
	s.Scratch = []string{cargo + "/.package-cache", cargo + "/.global-cache", s.place("XDG_CONFIG_HOME", ".config") + "/go/telemetry"}
	s.TempScratch = toolsTemp
	s.Routine = append(s.Routine, routinePaths...)
	s.Routine = append(s.Routine, s.place("XDG_CONFIG_HOME", ".config")+"/git")
	s.Common = []string{s.place("XDG_DATA_HOME", ".local/share"), s.place("XDG_STATE_HOME", ".local/state"), "/var/cache"}
	return s, nil
}

// place returns the absolute path that a variable holds, or else the usual one in the home folder.
func (s *sight) place(variable, usual string) string {
	if path := lookup(s.options.Env, variable); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.Home, usual)
}

// stat notes that the sight depends on path.
func (s *sight) stat(path string) fs.FileInfo {
	s.sources[path], _ = os.Stat(path)
	return s.sources[path]
}

// outdated reports whether a source has come, gone or been replaced, or is a file that has changed.
func (s *sight) outdated() bool {
	for path, then := range s.sources {
		now, _ := os.Stat(path)
		if now == nil || then == nil {
			if now != nil || then != nil {
				return true
			}
		} else if !os.SameFile(now, then) || !now.IsDir() && (now.Size() != then.Size() || !now.ModTime().Equal(then.ModTime())) {
			return true
		}
	}
	return false
}

// showsFolder reports whether path is a folder in sight.
func (s *sight) showsFolder(path string) bool {
	info, err := os.Stat(path)
	holds := func(dir string) bool { return paths.Contains(dir, path) }
	isPrivate := slices.ContainsFunc(s.Private, holds)
	return err == nil && info.IsDir() && !isPrivate && slices.ContainsFunc(slices.Concat(s.Layers, s.System, s.Shown), holds)
}

func (s *sight) addRepository() error {
	dir, err := filepath.EvalSymlinks(s.options.Dir)
	if err != nil {
		return err
	}
	root := cmp.Or(repo.Root(dir), dir)
	s.Layers, s.Shown = []string{root}, append(s.Shown, s.options.Dir) // the name by which it was opened may be a link
	if s.stat(filepath.Join(dir, ".git")) != nil && root != dir {
		s.stat(filepath.Join(dir, ".git/HEAD")) // which would make that a repository
	}
	if s.stat(filepath.Join(root, ".git")) == nil {
		return nil
	}
	if git := repo.CommonDir(root); !paths.Contains(root, git) {
		if trusted := gitFolder(dir); trusted == "" || !paths.Contains(trusted, git) {
			return fmt.Errorf("%s keeps its git data elsewhere, and is neither a worktree nor a submodule", root)
		}
		s.Layers = append(s.Layers, git)
	}
	return nil
}

// show adds a file or folder that exists, unless that would show the home folder.
func (s *sight) show(path string) {
	resolved, _ := filepath.EvalSymlinks(path)
	home, _ := filepath.EvalSymlinks(s.Home)
	if filepath.IsAbs(path) && s.stat(path) != nil && !paths.Contains(resolved, cmp.Or(home, s.Home)) && !slices.Contains(s.Temp, resolved) {
		s.Shown = append(s.Shown, path)
	}
}

func (s *sight) addToolchains() {
	for _, toolchain := range toolchains {
		s.show(s.place(toolchain.variable, toolchain.path))
	}
	for variable := range strings.FieldsSeq(searchPaths) {
		for _, path := range filepath.SplitList(lookup(s.options.Env, variable)) {
			resolved, _ := filepath.EvalSymlinks(path)
			if text, _ := textfile.ReadFile(resolved, 4<<20); !bytes.Contains(text, []byte("PRIVATE KEY")) { // which may come with a certificate
				s.show(path)
			}
			if filepath.IsAbs(path) && s.stat(path) == nil {
				s.Routine = append(s.Routine, path)
			}
		}
	}
	for _, dir := range filepath.SplitList(lookup(s.options.Env, "PATH")) {
		resolved, err := filepath.EvalSymlinks(dir)
		holds := func(other string) bool { return paths.Contains(other, resolved) }
		// The repository's author chose where its links lead.
		if !filepath.IsAbs(dir) || err == nil && slices.ContainsFunc(s.Layers, holds) {
			continue
		}
		if err != nil { // every search for a program looks there
			s.Routine = append(s.Routine, dir)
		}
		s.showPrograms(filepath.Clean(dir))
		if slices.ContainsFunc(s.System, holds) {
			continue
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if secret.IsFileName(path) {
				s.secretFiles = append(s.secretFiles, path)
			} else if entry.Type() == fs.ModeSymlink {
				s.showLinkedProgram(path)
			}
		}
	}
}

// showLinkedProgram follows a link such as ~/.local/bin/poetry to the program's own installation.
func (s *sight) showLinkedProgram(link string) {
	target, _ := filepath.EvalSymlinks(link)
	if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return
	}
	s.Shown = append(s.Shown, link)
	if dir := filepath.Dir(target); filepath.Base(dir) == "bin" && !slices.Contains(s.Shown, dir) {
		s.showPrograms(dir)
	}
}

// showPrograms adds a folder of programs, and what they need from beside it.
func (s *sight) showPrograms(dir string) {
	s.show(dir)
	prefix := filepath.Dir(dir)
	if filepath.Base(dir) != "bin" || paths.Contains(prefix, s.Home) || prefix == filepath.Join(s.Home, ".local") {
		return
	}
	for _, name := range []string{"etc/npmrc", ".condarc", "pip.conf"} {
		s.showSettings(filepath.Join(prefix, name))
	}
	isInstallation := slices.ContainsFunc([]string{"go.env", "pyvenv.cfg", "conda-meta", "release"}, func(mark string) bool {
		_, err := os.Lstat(filepath.Join(prefix, mark))
		return err == nil
	})
	if isInstallation {
		s.show(prefix)
		return
	}
	for _, name := range []string{"lib", "lib64", "libexec", "include", "share"} {
		s.show(filepath.Join(prefix, name))
	}
}

package shell

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/paths"
	"rein/internal/repo"
	"rein/internal/secret"
	"rein/internal/textfile"
)

// addSettings adds the settings without which git and build tools would do something else than they do for real.
func (s *sight) addSettings() {
	config, cargo := s.place("XDG_CONFIG_HOME", ".config"), s.place("CARGO_HOME", ".cargo")
	for _, path := range []string{
		s.place("GIT_CONFIG_GLOBAL", ".gitconfig"), config + "/git/config", config + "/git/ignore", config + "/git/attributes", "/etc/gitconfig",
		s.place("NPM_CONFIG_USERCONFIG", ".npmrc"), s.place("npm_config_userconfig", ".npmrc"), // npm reads either spelling
		s.Home + "/.yarnrc", s.Home + "/.yarnrc.yml", "/etc/npmrc",
		config + "/go/env", cargo + "/config.toml", cargo + "/config", config + "/pip/pip.conf", s.Home + "/.pip/pip.conf", "/etc/pip.conf",
		config + "/mise/config.toml",
	} {
		if s.showSettings(path); s.sources[path] == nil { // its folder may exist all the same
			s.Routine = append(s.Routine, path)
		}
	}
	s.Texts[config+"/go/telemetry/mode"] = "off" // no variable turns it off
	s.addGitSettings()
	if s.stat(filepath.Join(s.Layers[0], ".git")) != nil {
		s.addRepositorySettings(repo.CommonDir(s.Layers[0]))
	}
}

// addSettingsAbove adds what tools look for in the folders above a project.
func (s *sight) addSettingsAbove() {
	names := strings.Fields(`go.work go.work.sum Cargo.toml rust-toolchain.toml package.json node_modules .editorconfig .prettierrc
		.tool-versions .nvmrc .node-version .python-version .ruby-version`)
	for dir := filepath.Dir(s.Layers[0]); dir != filepath.Dir(dir) && !slices.Contains(s.Temp, dir); dir = filepath.Dir(dir) {
		for _, name := range names {
			s.show(filepath.Join(dir, name))
		}
		s.showSettings(filepath.Join(dir, ".cargo/config.toml"))
	}
	s.show(s.Home + "/.tool-versions")
}

// addGitSettings adds the files that git's settings come from, and those that they name.
func (s *sight) addGitSettings() {
	git := repo.Command(context.Background(), s.Layers[0], "config", "--list", "--show-origin", "-z")
	git.Env = s.options.Env
	out, _ := git.Output() // an origin, then a key and its value on two lines
	for pair := range slices.Chunk(strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"), 2) {
		file, isFile := strings.CutPrefix(pair[0], "file:")
		if isFile {
			s.showSettings(s.gitPath(file))
		}
		key, value, _ := strings.Cut(pair[len(pair)-1], "\n")
		// The repository's own settings can name any path, so only what is of the right kind is shown.
		switch path := s.gitPath(value); key {
		case "core.hookspath":
			if s.stat(path) != nil && holdsHooks(path) {
				s.show(path)
			}
		case "core.excludesfile", "core.attributesfile", "commit.template":
			isUsers := !slices.ContainsFunc(s.Layers, func(dir string) bool { return paths.Contains(dir, s.gitPath(file)) })
			looksRight := slices.ContainsFunc([]string{"ignore", "exclude", "attributes", "message"}, func(word string) bool {
				return strings.Contains(filepath.Base(path), word)
			})
			if isUsers || looksRight {
				s.showSettings(path)
			}
		}
	}
}

func (s *sight) gitPath(value string) string {
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		return filepath.Join(s.Home, rest)
	}
	if filepath.IsAbs(value) {
		return filepath.Clean(value)
	}
	return filepath.Join(s.Layers[0], value)
}

func holdsHooks(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		name := entry.Name()
		return strings.HasPrefix(name, "pre") || strings.HasPrefix(name, "post-") || strings.HasSuffix(name, "-msg") || name == "reference-transaction"
	})
}

// addRepositorySettings cleans the settings of a git folder, its worktrees and its submodules.
func (s *sight) addRepositorySettings(git string) {
	s.showSettings(filepath.Join(git, "config"))
	s.showSettings(filepath.Join(git, "config.worktree"))
	for _, holder := range []string{"modules", "worktrees"} {
		s.addSettingsBelow(filepath.Join(git, holder))
	}
}

// addSettingsBelow finds git folders at any depth: a submodule's name may have slashes.
func (s *sight) addSettingsBelow(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if _, err := os.Lstat(filepath.Join(path, "HEAD")); err == nil {
			s.addRepositorySettings(path)
		} else if entry.IsDir() {
			s.addSettingsBelow(path)
		}
	}
}

// showSettings adds a file of settings, without the credentials that it may hold.
func (s *sight) showSettings(path string) {
	if _, seen := s.sources[path]; seen {
		return
	}
	if info := s.stat(path); info == nil || !info.Mode().IsRegular() {
		return
	}
	resolved, _ := filepath.EvalSymlinks(path)
	data, err := textfile.ReadFile(resolved, 1<<20)
	if text := withoutCredentials(s.options.Secrets, string(data)); err != nil || text != string(data) {
		s.Texts[path] = text
	} else {
		s.Shown = append(s.Shown, path)
	}
}

// withoutCredentials takes the passwords out of a file's addresses, and drops the settings that are credentials.
func withoutCredentials(secrets *secret.Keeper, text string) string {
	var clean strings.Builder
	for line := range strings.Lines(text) {
		line = withoutPasswords(line)
		name, value, found := strings.Cut(line, "=")
		if !found {
			name, value, _ = strings.Cut(line, ": ")
		}
		name, value = strings.TrimSpace(name[strings.LastIndex(name, ":")+1:]), strings.TrimSpace(value) // //host/:_authToken
		isCredential := strings.EqualFold(name, "extraheader") || name == "helper" || holdsSecret(secrets, name, value)
		// Without its key, git would fail to sign for another reason than the true one; the key's name is no secret.
		if name == "helper" && !strings.Contains(value, "!") || strings.EqualFold(name, "signingkey") || !isCredential {
			clean.WriteString(line)
		}
	}
	return clean.String()
}

// withoutPasswords takes "user:password@" and "token@" out of the web addresses in text, and leaves the git@ of ssh://git@host.
func withoutPasswords(text string) string {
	parts := strings.Split(text, "://")
	for i := 1; i < len(parts); i++ {
		host := parts[i]
		if end := strings.IndexAny(host, "/ \t\n\""); end >= 0 {
			host = host[:end]
		}
		at := strings.LastIndex(host, "@")
		if at >= 0 && (strings.Contains(host[:at], ":") || strings.HasSuffix(strings.TrimSuffix(parts[i-1], "s"), "http")) {
			parts[i] = parts[i][at+1:]
		}
	}
	return strings.Join(parts, "://")
}

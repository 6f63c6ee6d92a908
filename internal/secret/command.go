package secret

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/repo"
	"rein/internal/textfile"
)

// This file skims a command for what should be learnt before its output is shown. It decides nothing:
// a word taken for more than it is costs one look at a file.

// maxPaths is how many of a command's words are tried as paths.
const maxPaths = 256

func wordsOf(command string) []string {
	return strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|<>()'\"`=,@", r) })
}

// pathsAmong returns the folder in which a command starts, and each word as a path from there and from where a cd led.
func (k *Keeper) pathsAmong(words []string, dir string) []string {
	start := cmp.Or(dir, k.options.Workspace)
	resolve := func(dir, word string) string {
		if first, rest, _ := strings.Cut(word, "/"); first == "~" || first == "$HOME" || first == "${HOME}" {
			return filepath.Join(k.options.Home, rest)
		} else if filepath.IsAbs(word) {
			return filepath.Clean(word)
		}
		return filepath.Join(dir, word)
	}
	paths, current := []string{start}, start
	for i, word := range words[:min(len(words), maxPaths)] {
		path := resolve(current, word)
		paths = append(paths, path, resolve(start, word))
		if strings.ContainsAny(filepath.Base(word), "*?") && !strings.ContainsAny(filepath.Dir(path), "*?[") && !strings.HasPrefix(word, "*") {
			matches, _ := filepath.Glob(path) // a word that is no pattern matches nothing
			paths = append(paths, matches[:min(len(matches), maxPaths)]...)
		}
		if i > 0 && words[i-1] == "cd" {
			current = path
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// couldPrintHistory reports whether a command calls git for anything but the work that shows no file's content.
func couldPrintHistory(words []string) bool {
	quiet := strings.Fields("status add rm mv branch tag switch commit push fetch remote config init ls-files rev-parse")
	verb := ""
	for i, word := range words {
		switch program := strings.TrimSuffix(filepath.Base(word), ".exe"); {
		case program == "git":
			if verb = strings.Join(words[i+1:min(i+2, len(words))], ""); !slices.Contains(quiet, verb) {
				return true
			}
		case program == "jj", program == "tig",
			(verb == "status" || verb == "commit" || verb == "add") && hasStart(word, "-v", "--verbose", "-p", "--patch"): // these show a patch
			return true
		}
	}
	return false
}

// hashesAmong returns what could be the hashes of commits in words such as 5d308e1^3 or main..5d308e1.
func hashesAmong(words []string) (hashes []string) {
	for _, word := range words[:min(len(words), maxPaths)] {
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune("^~:.", r) }) {
			if len(part) >= 6 && strings.Trim(part, "0123456789abcdef") == "" {
				hashes = append(hashes, part)
			}
		}
	}
	return hashes
}

// repositoriesOf returns the roots of the repositories that paths lie in, and of their submodules.
func repositoriesOf(paths []string) (roots []string) {
	add := func(path string) {
		if root := repo.Root(path); root != "" && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	for _, path := range paths {
		add(path)
	}
	for i := 0; i < len(roots) && i < maxPaths; i++ {
		modules, _ := textfile.ReadFile(filepath.Join(roots[i], ".gitmodules"), maxFileSize) // most have none
		for line := range strings.Lines(string(modules)) {
			if s := settingsIn(strings.TrimSpace(line)); len(s) == 1 && s[0].name == "path" && filepath.IsLocal(s[0].value) {
				add(filepath.Join(roots[i], s[0].value))
			}
		}
	}
	return roots
}

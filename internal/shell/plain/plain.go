// Package plain tells what bash would start for a command of plain words, such as "go test ./...".
// Starting bash takes as long as a short command, so rein leaves it out for these, as make does.
package plain

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// letters mean nothing to bash, but for = in a first word.
const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _-+.,/:@="

// bashWords are bash's builtins and keywords, as `compgen -b -k` lists them.
const bashWords = ". : alias bg bind break builtin caller case cd command compgen complete compopt continue coproc declare dirs disown " +
	"do done echo elif else enable esac eval exec exit export false fc fg fi for function getopts hash help history if in jobs kill " +
	"let local logout mapfile popd printf pushd pwd read readarray readonly return select set shift shopt source suspend test then " +
	"time times trap true type typeset ulimit umask unalias unset until wait while"

// Program is what to start. Its Path may be relative to the command's folder.
type Program struct {
	Path      string
	Args, Env []string
}

// Words returns the words of a command with which bash would do nothing but start a program, or else nil.
func Words(command string, env []string) []string {
	words := strings.Fields(command)
	if runtime.GOOS != "linux" || len(words) == 0 || strings.Trim(command, letters) != "" || strings.Contains(words[0], "=") ||
		slices.Contains(strings.Fields(bashWords), words[0]) || slices.ContainsFunc(env, changesBash) {
		return nil
	}
	return words
}

// Find returns the program that bash would start for the words in dir. If it then cannot be started,
// bash should be: that says why, or runs a script that has no #! line.
func Find(words []string, dir string, env []string) (program Program, found bool) {
	if len(words) == 0 {
		return Program{}, false
	}
	for _, path := range candidates(words[0], env) {
		file := path
		if !filepath.IsAbs(path) {
			file = dir + "/" + path
		}
		if _, err := exec.LookPath(file); err == nil {
			others := slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, "_=") })
			return Program{path, words, append(others, "_="+path)}, true
		}
	}
	return Program{}, false
}

// changesBash is true of BASH_ENV and of an exported function, for example. Only bash expands a ~ in PATH.
func changesBash(entry string) bool {
	name, value, _ := strings.Cut(entry, "=")
	return strings.HasPrefix(name, "BASH") || name == "SHELLOPTS" || name == "EXECIGNORE" || name == "PATH" && strings.Contains(value, "~")
}

// candidates lists where bash looks for a program. Of two values for PATH, the later counts.
func candidates(name string, env []string) (paths []string) {
	if strings.Contains(name, "/") {
		return []string{name}
	}
	for _, entry := range env {
		if folders, ok := strings.CutPrefix(entry, "PATH="); ok {
			paths = nil
			for folder := range strings.SplitSeq(folders, ":") {
				paths = append(paths, strings.TrimSuffix(cmp.Or(folder, "."), "/")+"/"+name)
			}
		}
	}
	return paths
}

package shell

import (
	"slices"
	"strings"
)

// plainLetters mean nothing to bash, but for = in a first word.
const plainLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _-+.,/:@="

// bashWords are bash's builtins and keywords, as `compgen -b -k` lists them.
const bashWords = ". : alias bg bind break builtin caller case cd command compgen complete compopt continue coproc declare dirs disown " +
	"do done echo elif else enable esac eval exec exit export false fc fg fi for function getopts hash help history if in jobs kill " +
	"let local logout mapfile popd printf pushd pwd read readarray readonly return select set shift shopt source suspend test then " +
	"time times trap true type typeset ulimit umask unalias unset until wait while"

// plainWords returns the words of a command that bash would do nothing with but start it, such as "go test ./...", or else nil.
// Starting bash is a third of a short rehearsal, so the seal leaves it out for these, as make does.
func plainWords(text string, env []string) []string {
	words := strings.Fields(text)
	changesBash := func(entry string) bool { // as BASH_ENV and an exported function do; and only bash expands a ~ in PATH
		name, value, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "BASH") || name == "SHELLOPTS" || name == "PATH" && strings.Contains(value, "~")
	}
	if len(words) == 0 || strings.Trim(text, plainLetters) != "" || strings.Contains(words[0], "=") ||
		slices.Contains(strings.Fields(bashWords), words[0]) || slices.ContainsFunc(env, changesBash) {
		return nil
	}
	return words
}

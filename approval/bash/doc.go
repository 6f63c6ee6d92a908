// Package bash follows a command as bash would, without running any of it, and reports [Fact]s: the programs that
// it runs, the files that it touches, and what cannot be known. It gives no verdict. It looks at the file system,
// and asks git what a call would print.
//
// [Read] goes down through these files, and comes back to the first for the code inside a wrapper:
//
//	parse.go      text to syntax
//	statement.go  lists, pipes, conditions and loops, with the shell's state (state.go) kept up to date
//	expand.go     syntax to words: braces, variables, substitutions and globs
//	call.go       one program with its arguments, looked up in package program
//	wrapper.go    the command that it runs, if it runs one
//	files.go      or else the files that it reads and writes
//
// The other files each serve these with one part of bash, such as redirect.go, or one program, such as git.go.
package bash

package seal

import (
	"bytes"
	"encoding/binary"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/textfile"
)

// No system call shows that a program read a withheld variable, or that a file in /tmp was meant for later.
// The text of a script often does, so the project's scripts are kept as they run.

// interpreters run the file that their first operand names, or else that operand itself, as after -c.
const interpreters = "sh bash dash zsh python pytest node tsx ts-node deno bun ruby perl php"

// maxScripts is the most bytes of scripts that are kept.
const maxScripts = 4 << 20

// seeScript keeps the text of a program that is about to run, if that is a script of the project's.
func (o *observer) seeScript(n *notice, program string) {
	if o.awaitsShell.Swap(false) {
		return
	}
	o.programs[filepath.Base(program)] = true
	if text := o.projectFile(program); strings.HasPrefix(text, "#!") {
		o.keepScript(text)
	}
	if !slices.Contains(strings.Fields(interpreters), strings.TrimRight(filepath.Base(program), "0123456789.")) || !exists(o.root+resolveLinks(o.root, program, nil)) {
		return
	}
	arguments := o.arguments(n)
	if i := slices.IndexFunc(arguments, func(a string) bool { return a != "run" && !strings.HasPrefix(a, "-") }); i >= 0 {
		o.keepScript(arguments[i])
		o.keepScript(o.projectFile(absolute(n, 0, arguments[i])))
	}
}

func (o *observer) keepScript(text string) {
	if !o.scripts[text] && o.scriptBytes+len(text) <= maxScripts {
		o.scripts[text] = true
		o.scriptBytes += len(text)
	}
}

// projectFile returns what a small file in the copy holds, and nothing for an installed package's.
func (o *observer) projectFile(path string) string {
	path = resolveLinks(o.root, path, nil)
	if !withinAny(o.Layers, path) || strings.Contains(path, "/node_modules/") {
		return ""
	}
	data, _ := textfile.ReadFile(o.root+path, 256<<10)
	return string(data)
}

// arguments returns the first arguments of a program that is about to run, without its name.
func (o *observer) arguments(n *notice) (arguments []string) {
	const pointerSize, maxArguments, maxLength = 8, 16, 8 << 10
	for pointer := range slices.Chunk(o.read(n, n.arg(2), pointerSize*maxArguments), pointerSize) {
		if len(pointer) < pointerSize || binary.NativeEndian.Uint64(pointer) == 0 {
			break
		}
		argument, _, _ := bytes.Cut(o.read(n, binary.NativeEndian.Uint64(pointer), maxLength), []byte{0})
		arguments = append(arguments, string(argument))
	}
	return arguments[min(1, len(arguments)):]
}

// Ran returns the names of the programs that the command ran, and the text of the project's scripts among them. It is for after Wait.
func (c *Cell) Ran() (programs []string, scripts string) {
	o := c.observer
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Collect(maps.Keys(o.programs)), strings.Join(slices.Collect(maps.Keys(o.scripts)), "\n")
}

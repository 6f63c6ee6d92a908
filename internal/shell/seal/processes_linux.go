package seal

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
)

// listers report on the machine's processes and ports. In the seal they find none, and say so as if it were true.
const listers = "ps pgrep pkill pidof killall pstree top lsof fuser ss netstat"

// seeLister judges a program that is about to run. Test runners list their own children, which they do see.
func (o *observer) seeLister(n *notice, program string) {
	name := filepath.Base(program)
	if !slices.Contains(strings.Fields(listers), name) || withinAny(o.Layers, program) || !exists(program) {
		return
	}
	const pointerSize, maxArguments = 8, 16
	for pointer := range slices.Chunk(o.read(n, n.arg(2), pointerSize*maxArguments), pointerSize) {
		if len(pointer) < pointerSize || binary.NativeEndian.Uint64(pointer) == 0 {
			break
		}
		argument, _, _ := bytes.Cut(o.read(n, binary.NativeEndian.Uint64(pointer), 16), []byte{0})
		if text := string(argument); text == "--ppid" || text == "-P" && (name == "pgrep" || name == "pkill") {
			return
		}
	}
	o.add(Unsupported, "see other programs with "+name)
}

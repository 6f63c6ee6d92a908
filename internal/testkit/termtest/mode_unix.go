//go:build unix

package termtest

import (
	"os"
	"syscall"

	"github.com/charmbracelet/x/term"
)

func isRaw(pty *os.File) (bool, error) {
	const cooked = syscall.ICANON | syscall.ECHO
	state, err := term.GetState(pty.Fd())
	if err != nil {
		return false, err
	}
	return state.Lflag&cooked != cooked, nil
}
